import { append, isMap } from '../../../core/data';
import { groupKindOf, groupOf, type KubeObject } from '../../../kubernetes/objects';
import { isClusterScoped } from '../../../kubernetes/scope';
import type { Expression } from '../inferred-template';
import type { Original } from '../model';
import { everyInstance, firstOf, mapEach, mostCommon } from './per-instance';
import { CONTENT_HASH, splitAtWord } from './split-text';

/** The objects that become one object of the template, at most one from each instance. */
export type ObjectGroup = Map<number, KubeObject>;

/** An original, with the namespace that its instance gets. */
export interface Instance extends Original {
  readonly namespace: string;
}

/** Keeps the search linear if every instance has objects that match no other's. */
const MAX_GROUPS_COMPARED = 40;

/** Matches objects across instances: first by kind and name, and then the rest by similarity. */
export function matchObjects(instances: readonly Instance[]): ObjectGroup[] {
  const byName = new Map<string, ObjectGroup>();
  const repeatedKinds = new Set<string>();
  instances.forEach((instance, index) => {
    const kinds = new Set<string>();
    for (const object of instance.objects) {
      const kind = groupKindOf(object);
      (kinds.has(kind) ? repeatedKinds : kinds).add(kind);
      const { name, namespace = instance.namespace } = object.metadata;
      let key = `${kind}/${namespace === instance.namespace ? '' : namespace}/${withoutInstanceName(name, instance)}`;
      while (byName.get(key)?.has(index)) key += '+';
      byName.set(key, (byName.get(key) ?? new Map()).set(index, object));
    }
  });

  const byKind = new Map<string, { group: ObjectGroup; name: string; traits: Set<string> }[]>();
  const groups = new Set(byName.values());
  for (const candidate of [...groups].sort((a, b) => b.size - a.size)) {
    const kind = groupKindOf(firstOf(candidate));
    const traits = traitsOf(firstOf(candidate));
    const [first = 0] = candidate.keys();
    const name = withoutInstanceName(firstOf(candidate).metadata.name, instances[first] as Instance);
    let best: ObjectGroup | undefined;
    let bestSimilarity = repeatedKinds.has(kind) ? 0.4 : 0.2;
    for (const other of byKind.get(kind)?.slice(0, MAX_GROUPS_COMPARED) ?? []) {
      if (!everyInstance(candidate, (_object, index) => !other.group.has(index))) continue;
      const shared = [...traits].filter((trait) => other.traits.has(trait)).length;
      const similarity = shared / (traits.size + other.traits.size - shared) + (other.name === name ? 1 : 0);
      if (similarity > bestSimilarity) [best, bestSimilarity] = [other.group, similarity];
    }
    if (best === undefined) append(byKind, kind, { group: candidate, name, traits });
    else {
      for (const [index, object] of candidate) best.set(index, object);
      groups.delete(candidate);
    }
  }
  return [...groups].map((group) => withoutOwnNamespace(group, instances));
}

/** See `FieldLocation.purpose`. */
export function purposeOf(group: ObjectGroup, instances: readonly Instance[], template: string): string {
  const names = [...group].map(([index, { metadata }]) =>
    withoutInstanceName(metadata.name, instances[index] as Instance),
  );
  const words = mostCommon(names).value.match(/[A-Za-z\d]+/g) ?? [];
  return words.filter((word) => word !== template).join(' ');
}

/** Removes `metadata.namespace` if each object is in its own instance's namespace. Otherwise all of them keep it. */
function withoutOwnNamespace(group: ObjectGroup, instances: readonly Instance[]): ObjectGroup {
  const isOwn = everyInstance(
    group,
    ({ metadata }, index) => !metadata.namespace || metadata.namespace === instances[index]?.namespace,
  );
  return mapEach(group, (object) => {
    const { namespace, ...metadata } = object.metadata;
    return isOwn || !namespace ? { ...object, metadata } : object;
  });
}

/** What similarity is measured by: the words of the name, and each field with and without its value. */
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

/** An instance's namespace is the one that most of its objects are in. */
export function instanceOf(original: Original): Instance {
  const namespaced = original.objects.filter((object) => !isClusterScoped(object));
  // An object with no namespace would move if the instance had any but `default`. Custom kinds do not count, since they
  // may be cluster-scoped.
  const lacksNamespace = ({ apiVersion, metadata }: KubeObject): boolean =>
    !metadata.namespace && !groupOf(apiVersion).includes('.');
  if (namespaced.some(lacksNamespace)) return { ...original, namespace: 'default' };
  const used = namespaced.flatMap(({ metadata }) => metadata.namespace || []);
  const ownNamespace = namespaced.length > 0 ? undefined : original.objects.find(({ kind }) => kind === 'Namespace');
  return { ...original, namespace: mostCommon(used).value ?? ownNamespace?.metadata.name ?? 'default' };
}

/** The template's `namespace`: a fixed one or text around the name, whichever is right for more instances. */
export function namespaceRule(instances: readonly Instance[]): Expression {
  const fixed = mostCommon(instances.map(({ namespace }) => namespace));
  const patterns = instances.map(({ name, namespace }) => splitAtWord(namespace, name));
  const pattern = mostCommon(patterns.filter((pieces) => pieces.length > 1));
  if (pattern.count < fixed.count) return { type: 'literal', value: fixed.value };
  const name = { type: 'name' } as const;
  const pieces = pattern.value.flatMap((piece) => [name, piece]).slice(1);
  const parts = pieces.filter((piece) => piece !== '');
  return parts.length === 1 ? name : { type: 'text', parts };
}

/** Removes the instance's name and any content hash, so that the matching text of other instances is equal. */
export function withoutInstanceName(text: string, { name }: Instance): string {
  return splitAtWord(text.replace(CONTENT_HASH, ''), name).join('*');
}
