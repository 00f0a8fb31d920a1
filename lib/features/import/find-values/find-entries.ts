import { isDeepStrictEqual } from 'node:util';
import type { InstanceProps } from '../../../config/instance';
import { CONFIG_HASH_ANNOTATION } from '../../../constructs/deployment/config-hash';
import { type FieldPath, formatPath, groupBy, valueAt } from '../../../core/data';
import { failOnErrors } from '../../../core/errors';
import { error, hasErrors, type Problem, warning } from '../../../core/problem';
import { nodeOf } from '../../../core/schema-node';
import { listSome } from '../../../core/text';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { patchBetween } from '../../../kubernetes/patches/diff';
import type { Patch, PatchTarget } from '../../../kubernetes/patches/patch';
import { entriesOf } from '../../../project/entries';
import { resolveProject } from '../../../project/resolve-project';
import { renderInstances } from '../../../render/render-cluster';
import { RenderRun } from '../../../render/render-run';
import type { PlacedInstance, ResolvedCluster } from '../../../resolve/model';
import { isEncrypted } from '../../../secrets/objects';
import type { ImportedEntry, ImportRun, Original, PlacedOriginal } from '../model';
import { withoutFleetMetadata, withoutHooks } from '../prove';
import { propsOf } from '../write-sources';
import { difference, type Pairing, pairObjects, sizeOf } from './compare';
import { type ExistingTemplate, entryOf, type Input, type Objects, pathOf, type Settings } from './inputs';
import { type Probe, probeTemplate } from './probe';
import { readValues } from './read-values';
import { ValueSearch } from './search';

type Pair = readonly [original: KubeObject, made: KubeObject | undefined];

const CONFIG_HASH = ['spec', 'template', 'metadata', 'annotations', CONFIG_HASH_ANNOTATION];
const ADD_VALUES = "Add the release's other values to the template's schema";
const NEW_TEMPLATE = 'import it into a new template, with another --template';

/**
 * Finds the entries with which an existing template renders the originals. The template's code may have been edited, so
 * it is treated as a black box: `probe.ts` renders it with made-up values to see where they land, `read-values.ts`
 * reads the originals at those fields, and `search.ts` tests the result by rendering it. Patches cover what is left.
 */
export function findEntries({ draft, template, originals, warnings }: ImportRun): ImportedEntry[] {
  // Place empty entries first, to learn each instance's wave and so its release.
  const project = draft.edited();
  const overlay = new Map(project.overlay);
  for (const { id } of originals) overlay.set(`clusters/${id}.yaml`, 'values: {}\n');
  const fleet = resolveProject({ ...project, overlay }, draft);
  failOnErrors(fleet.problems);
  const run = new RenderRun(fleet);
  const placed = entriesOf(fleet);
  const ids = new Set(originals.map(({ id }) => id));
  const examples = [...placed.values()]
    .filter((one) => one.template.name === template && !ids.has(one.id))
    .flatMap((one) => fleet.resolveInstance(one, []) ?? [])
    .map(({ values }) => values);

  function render(placement: PlacedInstance, entry: ImportedEntry): KubeObject[] | undefined {
    const { name } = entry;
    const declared = { template, name, props: propsOf(entry) as InstanceProps, locate: placement.declared.locate };
    const instance = { ...placement, id: `${placement.cluster.name}/${template}/${name}`, name, declared };
    const cluster = fleet.clusters.find((one) => one.name === placement.cluster.name) as ResolvedCluster;
    const problems: Problem[] = [];
    const [rendered] = renderInstances({ ...cluster, instances: [instance] }, run, problems);
    const wanted = originals.find(({ id }) => id === instance.id)?.objects ?? [];
    const originalOf = ({ kind, metadata }: KubeObject): KubeObject | undefined =>
      wanted.find((one) => one.kind === kind && one.metadata.name === metadata.name);
    if (rendered === undefined || hasErrors(problems)) return undefined;
    const made = originals.some(({ release }) => release) ? withoutHooks(rendered.objects, wanted) : rendered.objects;
    return made.map((one) => withoutFleetMetadata(one, originalOf(one)));
  }

  const groups = groupBy(originals, ({ cluster, id }) => `${cluster}/${placed.get(id)?.stage.release}`);
  const entries = groups.flatMap((group) => {
    const placement = placed.get((group[0] as PlacedOriginal).id) as PlacedInstance;
    const schema = nodeOf(placement.template.values);
    const onGuess = (name: string, path: FieldPath): void => {
      const instance = `${placement.cluster.name}/${template}/${name}`;
      const hint = "It changes nothing today. Put the right one in the instance's entry before the template uses it.";
      const message =
        'the original does not show this required value, so it was made up or copied from another instance';
      warnings.push(warning(message, { instance, field: formatPath(path), hint }));
    };
    return fitEntries(group, { name: template, schema, examples, render: (one) => render(placement, one) }, onGuess);
  });
  const patched = entries.filter(({ patches }) => patches.length > 0).map(({ name }) => name);
  if (patched.length > 0 && originals.some(({ release }) => release)) {
    const message = `patches stand in for values of ${listSome(patched)}, and will override later versions of the chart`;
    warnings.push(warning(message, { hint: `Undo the import. ${ADD_VALUES}, and import again.` }));
  }
  return entries;
}

/** For each original, the values that bring the template closest to it, and patches for the rest. */
export function fitEntries(
  originals: readonly Original[],
  template: ExistingTemplate,
  onGuess?: (name: string, path: FieldPath) => void,
): ImportedEntry[] {
  const probe = probeTemplate(template);
  const search = new ValueSearch(template, probe);
  const problems: Problem[] = [];
  const entries = originals.flatMap((original) => {
    const { settings, objects } = search.closest(original);
    if (objects === undefined) {
      const hint = `Check that the template and the cluster allow this name, or ${NEW_TEMPLATE}.`;
      problems.push(error(`the template "${template.name}" does not render an instance "${original.name}"`, { hint }));
      return [];
    }
    for (const path of guessedPaths(settings, probe, original)) onGuess?.(original.name, path);
    const pairing = pairObjects(objects, original.objects);
    const pairs = original.objects.map((object, index): Pair => [object, objects[pairing.indexOf(index)]]);
    problems.push(...unpatchableProblems(template.name, original, pairs));
    return { ...entryOf(original.name, settings), patches: patchesBetween(objects, original.objects, pairing) };
  });
  failOnErrors(problems);
  return entries;
}

/** The differences that a patch cannot fix, or should not. */
function unpatchableProblems(
  template: string,
  { name, objects, release }: Original,
  pairs: readonly Pair[],
): Problem[] {
  const changed = pairs.reduce((sum, [object, made]) => sum + Math.min(difference(made, object), sizeOf(object)), 0);
  if (objects.length > 0 && changed > 0.8 * (sizeOf(objects) - 1)) {
    const message = `"${name}" has next to nothing in common with the template "${template}"`;
    const hint = `Check the path that gave ${listSome(objects.map(objectName), 3)}, or ${NEW_TEMPLATE}.`;
    return [error(message, { hint })];
  }
  return pairs.flatMap(([original, made]) => {
    const object = objectName(original);
    if (isEncrypted(original) && !isDeepStrictEqual(original.sops, made?.sops)) {
      const hint = `Copy the file to apps/${template}/instances/${name}/, and import again. A template that reads no such folder must include it with Manifests, behind a boolean value. Or ${NEW_TEMPLATE}.`;
      return error(`the template "${template}" lacks this SOPS file of "${name}", and sops cannot edit a patch`, {
        object,
        hint,
      });
    }
    if (made === undefined) {
      const hint = `${release ? ADD_VALUES : 'Add the object to the template behind a boolean value'}, and import again; or ${NEW_TEMPLATE}.`;
      return error(`"${name}" has this object, which the template "${template}" cannot make`, { object, hint });
    }
    if (valueAt(made, CONFIG_HASH) === undefined || valueAt(original, CONFIG_HASH) !== undefined) return [];
    const message = `the template "${template}" would add ${CONFIG_HASH_ANNOTATION} to the pods of "${name}", and so restart them`;
    const hint = `Give the template a boolean value for restartOnConfigChange, and import again; or ${NEW_TEMPLATE}.`;
    return error(message, { object, hint });
  });
}

/** The paths of the required values that were made up or copied, because the original does not show them. */
function guessedPaths(settings: Settings, probe: Probe, original: Original): string[][] {
  const unchanged = probe.inputs.filter(
    ({ id }) => settings.has(id) && isDeepStrictEqual(settings.get(id), probe.base.get(id)),
  );
  if (unchanged.length === 0) return [];
  const candidates = readValues(probe, original);
  const isShown = (input: Input): boolean => {
    const variants = probe.choices.get(input);
    if (variants)
      return variants.length === 1 || variants.some(([, objects]) => !isDeepStrictEqual(objects, variants[0]?.[1]));
    return (candidates.get(input) ?? []).some((value) => isDeepStrictEqual(value, settings.get(input.id)));
  };
  return unchanged.filter((input) => !isShown(input)).map(({ id }) => pathOf(id));
}

/** Patches that turn rendered objects into their counterparts, and delete those that have none. */
function patchesBetween(rendered: Objects, wanted: Objects, pairing: Pairing): Patch[] {
  const patches: Patch[] = [];
  const current = [...rendered];
  for (const [index, object] of rendered.entries()) {
    const goal = wanted[pairing[index] ?? -1];
    if (goal === undefined) {
      patches.push({ target: targetAt(current, index), patch: { $patch: 'delete' } });
      continue;
    }
    // Only a JSON patch can change the apiVersion and the name. The rest goes first, in a more readable merge patch.
    const { apiVersion, metadata } = object;
    for (const step of [{ ...goal, apiVersion, metadata: { ...goal.metadata, name: metadata.name } }, goal]) {
      const before = current[index] as KubeObject;
      if (isDeepStrictEqual(before, step)) continue;
      patches.push({ target: targetAt(current, index), patch: patchBetween(before, step) });
      current[index] = step;
    }
  }
  return patches;
}

/** The shortest patch target that matches only the object at this index. */
function targetAt(objects: Objects, index: number): PatchTarget {
  const { apiVersion, kind, metadata } = objects[index] as KubeObject;
  const { name, namespace } = metadata;
  const sameKind = objects.filter((other, at) => at !== index && other.kind === kind);
  if (sameKind.length === 0) return { kind };
  if (!sameKind.some((other) => other.metadata.name === name)) return { kind, name };
  return { apiVersion, kind, name, ...(namespace !== undefined && { namespace }) };
}
