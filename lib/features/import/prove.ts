import { HELM_HOOK, HOOK_ANNOTATION } from '../../constructs/helm/annotations';
import { canonicalJson } from '../../core/canonical-json';
import { error, hasErrors, type Problem } from '../../core/problem';
import { quote } from '../../core/text';
import { KEEP_ANNOTATIONS } from '../../delivery';
import { stepAnnotations } from '../../delivery/lifecycle';
import { diffValues } from '../../kubernetes/diff-values';
import { INSTANCE_LABEL, type KubeObject, objectKey, objectName, TEMPLATE_LABEL } from '../../kubernetes/objects';
import { renderInstances } from '../../render/render-cluster';
import { RenderRun } from '../../render/render-run';
import type { ResolvedFleet } from '../../resolve/model';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { isSecret } from '../../secrets/objects';
import type { ImportRun } from './model';

type ObjectsById = ReadonlyMap<string, readonly KubeObject[]>;

const FLEET_KEYS = [TEMPLATE_LABEL, INSTANCE_LABEL, RELEASE_ANNOTATION];

/** What each instance of a template renders, on every cluster. */
export function renderTemplate(fleet: ResolvedFleet, template: string, problems: Problem[]): ObjectsById {
  const run = new RenderRun(fleet);
  const rendered = fleet.clusters.flatMap((cluster) => {
    const instances = cluster.instances.filter((one) => one.template.name === template);
    return instances.length === 0 ? [] : renderInstances({ ...cluster, instances }, run, problems);
  });
  return new Map(rendered.map(({ instance, objects }) => [instance.id, objects]));
}

/**
 * The proof: renders the edited fleet, and reports where the new instances differ from their originals and where the
 * template's `earlier` instances would change. No problem means that the import is exact.
 */
export function findMismatches(run: ImportRun, edited: ResolvedFleet, earlier: ObjectsById): Problem[] {
  const problems = [...edited.problems];
  const rendered = renderTemplate(edited, run.template, problems);
  if (hasErrors(problems)) return problems.filter(({ severity }) => severity === 'error');
  const ofNew = run.originals.flatMap(({ id, path, objects, release }) => {
    const made = rendered.get(id) ?? [];
    const found = differences(objects, release ? withoutHooks(made, objects) : made);
    return found.map((problem) => ({ ...problem, file: path, instance: id }));
  });
  const ofEarlier = [...earlier].flatMap(([instance, objects]) =>
    differences(objects, rendered.get(instance) ?? []).map(({ object, field }) =>
      error('the import would change this instance, which is there already', { instance, object, field }),
    ),
  );
  return [...ofNew, ...ofEarlier];
}

/** Without a chart's hooks, and the annotations that put the other objects before or after them. */
export function withoutHooks(made: readonly KubeObject[], originals: readonly KubeObject[]): KubeObject[] {
  const written = new Map(originals.map((object) => [objectKey(object), object.metadata.annotations ?? {}]));
  return made.flatMap((object) => {
    const annotations = { ...object.metadata.annotations };
    if (HOOK_ANNOTATION in annotations || HELM_HOOK in annotations) return [];
    for (const key of Object.keys(stepAnnotations(1)))
      if (!written.get(objectKey(object))?.[key]) delete annotations[key];
    return { ...object, metadata: { ...object.metadata, annotations } };
  });
}

/**
 * Removes the labels and annotations that the fleet adds. The annotations that protect a Namespace from pruning are
 * removed too, unless `original` has them.
 */
export function withoutFleetMetadata(object: KubeObject, original?: KubeObject): KubeObject {
  const metadata = { ...object.metadata };
  for (const field of ['labels', 'annotations'] as const) {
    const isAddedProtection = (key: string, value: string): boolean =>
      object.kind === 'Namespace' && KEEP_ANNOTATIONS[key] === value && original?.metadata[field]?.[key] === undefined;
    const kept = Object.entries(metadata[field] ?? {}).filter(
      ([key, value]) => !FLEET_KEYS.includes(key) && !isAddedProtection(key, value),
    );
    if (kept.length > 0) metadata[field] = Object.fromEntries(kept);
    else delete metadata[field];
  }
  return { ...object, metadata };
}

/** Where the rendered objects differ from the wanted ones. The order of every list counts. */
export function differences(wanted: readonly KubeObject[], rendered: readonly KubeObject[]): Problem[] {
  const unmatched = new Map(rendered.map((object) => [objectKey(object), object]));
  const problems = wanted.flatMap((original): Problem[] => {
    const object = objectName(original);
    const found = unmatched.get(objectKey(original));
    unmatched.delete(objectKey(original));
    if (found === undefined) return [error('the template does not make this object', { object })];
    const [before, after] = [withoutFleetMetadata(original, original), withoutFleetMetadata(found, original)];
    if (canonicalJson(before) === canonicalJson(after)) return [];
    const show = (value: unknown): string =>
      value === undefined ? 'nothing' : isSecret(original) ? 'a hidden value' : quote(value);
    const fields = diffValues(before, after, original).map(({ path, before, after }) =>
      error(`the original has ${show(before)}, and the template gives ${show(after)}`, { object, field: path }),
    );
    return fields.length > 0 ? fields : [error('the template gives a list in another order', { object })];
  });
  const extra = [...unmatched.values()].map((one) =>
    error('the template adds this object', { object: objectName(one) }),
  );
  return [...problems, ...extra];
}
