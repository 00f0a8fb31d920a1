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
import { type Instance, instanceOf, matchObjects, namespaceRule, type ObjectGroup, purposeOf } from './match-objects';
import { DraftBuilder } from './merge-objects';
import { nameVariables } from './name-variables';
import { firstOf } from './per-instance';

/** Works out a new template from what the originals share. Each entry's values and patches give exactly its original. */
export function inferTemplate(
  template: string,
  originals: readonly Original[],
  staysYaml: (object: KubeObject) => boolean = () => false,
): InferredTemplate {
  // Match the objects across the originals, and merge each group into one draft.
  const instances = originals.map((one) => ({
    ...instanceOf(one),
    objects: one.objects.filter((object) => !staysYaml(object)),
  }));
  const groups = matchObjects(instances);
  if (!originals.every(({ objects }) => objects.some(staysYaml))) requireSharedObjects(template, originals, groups);
  const builder = new DraftBuilder(instances);
  const everyone = new Map(instances.entries());
  const drafts = groups.map((group) => {
    const location = { object: firstOf(group), purpose: purposeOf(group, instances, template), path: [], items: [] };
    return builder.part(group, everyone, location) as DraftPart;
  });

  // What differs between the originals becomes parameters.
  new VariableFinder(instances).fill(builder.leaves);
  const variables = variablesIn(drafts);
  nameVariables([...variables.keys()]);
  const objects = drafts.map(finishPart);
  const columns = [...variables].map(([variable, mustBeSet]) => ({
    parameter: toParameter(variable, mustBeSet, originals.length),
    values: variable.values,
  }));
  const shared = { namespace: namespaceRule(instances), parameters: columns.map(({ parameter }) => parameter) };

  // Each entry sets its parameters, and patches whatever still differs.
  const entries = instances.map((instance, index): ImportedEntry => {
    const { name, namespace } = instance;
    const own = columns.map(({ parameter, values }) => [parameter.key, entryValue(parameter, values.get(index))]);
    const values = Object.fromEntries(own.filter(([, value]) => value !== undefined));
    const evaluator = new Evaluator(shared, { name, namespace, values });
    const patches = groups.flatMap((group, at) => {
      const wanted = group.get(index);
      const made = evaluator.part(objects[at] as Part) as KubeObject;
      if (wanted === undefined || isDeepStrictEqual(made, wanted)) return [];
      return { target: targetOf(wanted, instance), patch: patchBetween(made, wanted) };
    });
    const defaultNamespace = new Evaluator(shared, { name, values }).namespace;
    return { name, ...(namespace !== defaultNamespace && { namespace }), values, patches };
  });
  return { ...shared, objects, entries };
}

function requireSharedObjects(template: string, originals: readonly Original[], groups: readonly ObjectGroup[]): void {
  const shared = groups.filter(({ size }) => size > 1 || originals.length === 1);
  const unrelated = originals.filter((_original, index) => !shared.some((group) => group.has(index)));
  if (shared.length > 0 && unrelated.length === 0) return;
  const names = listSome(unrelated.map(({ name }) => quote(name)));
  const hint = `Give the template ${quote(template)} one path for each instance of the same app, and import other apps into templates of their own.`;
  if (groups.length === 0) fail('the paths hold no objects', { hint });
  if (shared.length === 0) fail(`the paths share nothing: no object is alike in any two of ${names}`, { hint });
  fail(`some paths share nothing with the others: no object of ${names} is like another path's`, { hint });
}

function targetOf({ apiVersion, kind, metadata }: KubeObject, instance: Instance): PatchTarget {
  const { name, namespace = instance.namespace } = metadata;
  const sameNamed = instance.objects.filter((other) => other.kind === kind && other.metadata.name === name);
  if (sameNamed.length === 1) return { kind, name };
  return { apiVersion, kind, name, ...(sameNamed.some((other) => other.metadata.namespace) && { namespace }) };
}
