import { append, isMap } from '../../../core/data';
import { groupKindOf, type KubeObject } from '../../../kubernetes/objects';
import type { Original } from '../model';
import { everyCell, firstCell } from './cells';
import { anonymous, type Identity } from './identities';
import { CONTENT_HASH } from './words';

/** The objects that do one job, at most one from each instance. */
export type Role = Map<number, KubeObject>;

/** Keeps the search linear where every instance has objects like no other's. */
const ROLES_COMPARED = 40;

/** Matches objects across instances: by kind and name, and those that are left over by likeness. */
export function matchRoles(originals: readonly Original[], identities: readonly Identity[]): Role[] {
  const byName = new Map<string, Role>();
  const repeatedKinds = new Set<string>();
  originals.forEach(({ objects }, index) => {
    const identity = identities[index] as Identity;
    const kinds = new Set<string>();
    for (const object of objects) {
      const kind = groupKindOf(object);
      (kinds.has(kind) ? repeatedKinds : kinds).add(kind);
      const { name, namespace = identity.namespace } = object.metadata;
      let key = `${kind}/${namespace === identity.namespace ? '' : namespace}/${anonymous(name, identity)}`;
      while (byName.get(key)?.has(index)) key += '+';
      byName.set(key, (byName.get(key) ?? new Map()).set(index, object));
    }
  });

  const byKind = new Map<string, { role: Role; name: string; traits: Set<string> }[]>();
  const absorbed = new Set<Role>();
  for (const group of [...byName.values()].sort((a, b) => b.size - a.size)) {
    const kind = groupKindOf(firstCell(group));
    const traits = traitsOf(firstCell(group));
    const [first = 0] = group.keys();
    const name = anonymous(firstCell(group).metadata.name, identities[first] as Identity);
    let best: Role | undefined;
    let bestLikeness = repeatedKinds.has(kind) ? 0.4 : 0.2;
    for (const other of byKind.get(kind)?.slice(0, ROLES_COMPARED) ?? []) {
      if (!everyCell(group, (_object, index) => !other.role.has(index))) continue;
      const shared = [...traits].filter((trait) => other.traits.has(trait)).length;
      const likeness = shared / (traits.size + other.traits.size - shared) + (other.name === name ? 1 : 0);
      if (likeness > bestLikeness) [best, bestLikeness] = [other.role, likeness];
    }
    if (best === undefined) append(byKind, kind, { role: group, name, traits });
    else {
      for (const [index, object] of group) best.set(index, object);
      absorbed.add(group);
    }
  }
  return [...byName.values()].filter((role) => !absorbed.has(role));
}

/** The words of the name, and each field both with and without its value. */
function traitsOf({ apiVersion: _version, kind, ...fields }: KubeObject): Set<string> {
  const traits = new Set([kind, ...fields.metadata.name.replace(CONTENT_HASH, '').split(/[-.:]/)]);
  const visit = (value: unknown, path: string): void => {
    if (Array.isArray(value)) for (const item of value) visit(item, path);
    else if (isMap(value)) for (const [key, child] of Object.entries(value)) visit(child, `${path}/${key}`);
    else if (path !== '/metadata/name' && path !== '/metadata/namespace') traits.add(path).add(`${path}=${value}`);
  };
  visit(fields, '');
  // A Namespace may have nothing but its name.
  if (Object.keys(fields).length === 1) traits.add('/').add('/metadata');
  return traits;
}
