import { isDeepStrictEqual } from 'node:util';
import { fail } from '../../../core/errors';
import { listSome, quote } from '../../../core/text';
import type { KubeObject } from '../../../kubernetes/objects';
import { patchBetween } from '../../../kubernetes/patches/diff';
import type { PatchTarget } from '../../../kubernetes/patches/patch';
import { Evaluator, type InferredTemplate, type Part } from '../inferred-template';
import type { ImportedEntry, Original } from '../model';
import type { DraftPart } from './draft';
import { VariableFinder } from './find-variables';
import { entryValue, finishPart, toParameter, variablesIn } from './finish-draft';
import {
  type Identity,
  identityOf,
  matchObjects,
  namespaceRule,
  type ObjectGroup,
  withoutInstanceName,
} from './match-objects';
import { DraftBuilder } from './merge-objects';
import { nameVariables } from './name-variables';
import { everyInstance, firstOf, mapEach, mostCommon } from './per-instance';

/** Works out a new template from what the originals share. Each entry's values and patches give exactly its original. */
export function inferTemplate(template: string, originals: readonly Original[]): InferredTemplate {
  // Match the objects across the originals, and merge each group into one draft.
  const identities = originals.map(identityOf);
  const groups = matchObjects(originals, identities).map((group) => withoutOwnNamespace(group, identities));
  requireSharedObjects(template, originals, groups);
  const builder = new DraftBuilder(identities);
  const everyone = new Map(identities.entries());
  const drafts = groups.map((group) => {
    const location = { object: firstOf(group), purpose: purposeOf(group, identities, template), path: [], items: [] };
    return builder.part(group, everyone, location) as DraftPart;
  });

  // What differs between the originals becomes parameters.
  new VariableFinder(identities).fill(builder.leaves);
  const variables = variablesIn(drafts);
  const keys = nameVariables([...variables.keys()]);
  const objects = drafts.map((draft) => finishPart(draft, keys));
  const columns = [...variables].map(([variable, mustBeSet]) => ({
    parameter: toParameter(variable, keys.get(variable) as string, mustBeSet, originals.length),
    values: variable.values,
  }));
  const shared = { namespace: namespaceRule(identities), parameters: columns.map(({ parameter }) => parameter) };

  // Each entry sets its parameters, and patches whatever still differs.
  const entries = identities.map((identity, index): ImportedEntry => {
    const { name, namespace } = identity;
    const own = columns.map(({ parameter, values }) => [parameter.key, entryValue(parameter, values.get(index))]);
    const values = Object.fromEntries(own.filter(([, value]) => value !== undefined));
    const evaluator = new Evaluator(shared, { name, namespace, values });
    const patches = groups.flatMap((group, at) => {
      const wanted = group.get(index);
      const made = evaluator.part(objects[at] as Part) as KubeObject;
      if (wanted === undefined || isDeepStrictEqual(made, wanted)) return [];
      return { target: targetOf(wanted, originals[index] as Original, identity), patch: patchBetween(made, wanted) };
    });
    const defaultNamespace = new Evaluator(shared, { name, values }).namespace;
    return { name, ...(namespace !== defaultNamespace && { namespace }), values, patches };
  });
  // Any other policy would make a Namespace that the originals lack, or annotate one that they hold.
  return { ...shared, namespacePolicy: 'external', objects, entries };
}

function purposeOf(group: ObjectGroup, identities: readonly Identity[], template: string): string {
  const names = [...group].map(([index, { metadata }]) =>
    withoutInstanceName(metadata.name, identities[index] as Identity),
  );
  const words = mostCommon(names)
    .value.split(/[^A-Za-z\d]+/)
    .filter((word) => word !== template);
  return words.join(' ').trim();
}

/** Removes `metadata.namespace` if each object is in its own instance's namespace. Otherwise all of them keep it. */
function withoutOwnNamespace(group: ObjectGroup, identities: readonly Identity[]): ObjectGroup {
  const isOwn = everyInstance(
    group,
    ({ metadata }, index) => !metadata.namespace || metadata.namespace === identities[index]?.namespace,
  );
  return mapEach(group, (object) => {
    const { namespace, ...metadata } = object.metadata;
    return isOwn || !namespace ? { ...object, metadata } : object;
  });
}

function requireSharedObjects(template: string, originals: readonly Original[], groups: readonly ObjectGroup[]): void {
  const shared = groups.filter(({ size }) => size > 1 || originals.length === 1);
  const unrelated = originals.filter((_original, index) => !shared.some((group) => group.has(index)));
  if (shared.length > 0 && unrelated.length === 0) return;
  const names = listSome(unrelated.map(({ name }) => quote(name)));
  const found =
    groups.length === 0
      ? 'the paths hold no objects'
      : shared.length === 0
        ? `the paths share nothing: no object is alike in any two of ${names}`
        : `some paths share nothing with the others: no object of ${names} is like another path's`;
  const hint = `Give the template ${quote(template)} one path for each instance of the same app, and import other apps into templates of their own.`;
  fail(found, { hint });
}

function targetOf({ apiVersion, kind, metadata }: KubeObject, { objects }: Original, identity: Identity): PatchTarget {
  const { name, namespace = identity.namespace } = metadata;
  const sameNamed = objects.filter((other) => other.kind === kind && other.metadata.name === name);
  if (sameNamed.length === 1) return { kind, name };
  return { apiVersion, kind, name, ...(sameNamed.some((other) => other.metadata.namespace) && { namespace }) };
}
