import { fail } from '../../../core/errors';
import { listSome, quote } from '../../../core/text';
import type { KubeObject } from '../../../kubernetes/objects';
import { patchBetween } from '../../../kubernetes/patches/diff';
import type { PatchTarget } from '../../../kubernetes/patches/patch';
import type { ImportedEntry, Inference, Original, Part } from '../model';
import { everyCell, firstCell, isSame, mapCells, tally } from './cells';
import type { DraftPart } from './draft';
import { evaluate, evaluatePart } from './evaluate';
import { finishPart, variablesIn } from './expressions';
import { anonymous, type Identity, identityOf, namespaceRule } from './identities';
import { nameVariables } from './naming';
import { Outline } from './outline';
import { settingOf } from './parameters';
import { matchRoles, type Role } from './roles';
import { Variables } from './variables';

/** Works out what the originals share. Each entry's values and patches give exactly that original's objects. */
export function inferTemplate(template: string, originals: readonly Original[]): Inference {
  const identities = originals.map(identityOf);
  const roles = matchRoles(originals, identities).map((role) => withoutOwnNamespace(role, identities));
  requireKinship(template, originals, roles);

  const outline = new Outline(identities);
  const everyone = new Map(identities.entries());
  const drafts = roles.map((role) => {
    const names = [...role].map(([index, { metadata }]) => anonymous(metadata.name, identities[index] as Identity));
    const words = tally(names).value.split(/[^A-Za-z\d]+/);
    const place = {
      object: firstCell(role),
      role: words
        .filter((word) => word !== template)
        .join(' ')
        .trim(),
      path: [],
      items: [],
    };
    return outline.part(role, everyone, place) as DraftPart;
  });
  new Variables(identities).fill(outline.slots);

  const variables = variablesIn(drafts);
  const keys = nameVariables([...variables.keys()]);
  const objects = drafts.map((draft) => finishPart(draft, keys));
  const settings = new Map(
    [...variables].map(([variable, mustBeSet]) => {
      const key = keys.get(variable) as string;
      return [key, settingOf(variable, key, mustBeSet, originals.length)];
    }),
  );
  const namespace = namespaceRule(identities);

  const entries = identities.map((identity, index): ImportedEntry => {
    const bindings = { ...identity, value: (key: string): unknown => settings.get(key)?.resolved(index) };
    const values = [...settings].map(([key, setting]) => [key, setting.written(index)]);
    const patches = roles.flatMap((role, at) => {
      const wanted = role.get(index);
      const made = evaluatePart(objects[at] as Part, bindings) as KubeObject;
      if (wanted === undefined || isSame(made, wanted)) return [];
      return { target: targetOf(wanted, originals[index] as Original, identity), patch: patchBetween(made, wanted) };
    });
    return {
      name: identity.name,
      ...(evaluate(namespace, bindings) !== identity.namespace && { namespace: identity.namespace }),
      values: Object.fromEntries(values.filter(([, value]) => value !== undefined)),
      patches,
    };
  });
  const parameters = [...settings.values()].map(({ parameter }) => parameter);
  // Any other policy would make a Namespace that the originals lack, or annotate one that they hold.
  return { namespace, namespacePolicy: 'external', parameters, objects, entries };
}

/** An object in a fixed namespace keeps it, even for the instance that happens to live there. */
function withoutOwnNamespace(role: Role, identities: readonly Identity[]): Role {
  const isOwn = everyCell(
    role,
    ({ metadata }, index) => !metadata.namespace || metadata.namespace === identities[index]?.namespace,
  );
  return mapCells(role, (object) => {
    const { namespace, ...metadata } = object.metadata;
    return isOwn || !namespace ? { ...object, metadata } : object;
  });
}

function requireKinship(template: string, originals: readonly Original[], roles: readonly Role[]): void {
  const shared = roles.filter(({ size }) => size > 1 || originals.length === 1);
  const strangers = originals.filter((_original, index) => !shared.some((role) => role.has(index)));
  if (shared.length > 0 && strangers.length === 0) return;
  const names = listSome(strangers.map(({ name }) => quote(name)));
  const found =
    roles.length === 0
      ? 'the paths hold no objects'
      : shared.length === 0
        ? `the paths share nothing: no object is alike in any two of ${names}`
        : `some paths share nothing with the others: no object of ${names} is like another path's`;
  const hint = `Give the template ${quote(template)} one path for each instance of the same app, and import other apps into templates of their own.`;
  fail(found, { hint });
}

function targetOf({ apiVersion, kind, metadata }: KubeObject, { objects }: Original, identity: Identity): PatchTarget {
  const { name, namespace = identity.namespace } = metadata;
  const namesakes = objects.filter((other) => other.kind === kind && other.metadata.name === name);
  if (namesakes.length === 1) return { kind, name };
  return { apiVersion, kind, name, ...(namesakes.some((other) => other.metadata.namespace) && { namespace }) };
}
