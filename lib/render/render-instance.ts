import type { ApiObject } from 'cdk8s';
import { finishWorkload, stampWorkload } from '../constructs/deployment/config-hash';
import type { ChartPass } from '../constructs/helm/chart-pass';
import type { ChartRequest } from '../constructs/helm/request';
import type { InstanceChart } from '../constructs/instance-chart';
import { displaySource } from '../core/call-site';
import { FleetError, fail, problemsOf } from '../core/errors';
import type { Problem, ProblemDetails } from '../core/problem';
import { quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import { INSTANCE_LABEL, type KubeObject, TEMPLATE_LABEL } from '../kubernetes/objects';
import { applyPatches, type PatchWatcher } from '../kubernetes/patches';
import { isClusterScoped } from '../kubernetes/scope';
import type { ResolvedInstance } from '../resolve/model';
import { RELEASE_ANNOTATION } from '../resolve/releases/names';
import type { StandIns } from '../secrets/stand-ins';
import { withoutSecrets } from '../secrets/values';
import { renderGuarded, renderWith } from './guard-secrets';
import { keepCharts } from './keep-charts';
import type { RenderedInstance } from './model';
import type { RenderRun } from './render-run';
import { runTemplate } from './run-template';

/**
 * Runs the template's `render` for one instance. If that fails, it adds to `problems` and gives nothing.
 * Without a `chartPass`, charts run helm at once and know nothing of the cluster's other instances.
 */
export function renderInstance(
  instance: ResolvedInstance,
  run: RenderRun,
  problems: Problem[],
  chartPass?: ChartPass,
): RenderedInstance | undefined {
  const isWaiting = (): boolean => Boolean(chartPass?.missing.length);
  const held = run.hooks.scopeOf?.(instance);
  const { folder } = run.fleet;
  const details = (): ProblemDetails => ({
    ...displaySource(folder, instance.template.locate()),
    instance: instance.id,
  });
  let own: InstanceChart | undefined;
  let asked: readonly ChartRequest[] = [];
  const render = (
    one: ResolvedInstance,
    found: Problem[],
    isTrial: boolean,
    pass = chartPass,
  ): RenderedInstance | undefined => {
    try {
      const scope = held ?? runTemplate(one, run, pass);
      const watcher = isTrial || one.patches.length === 0 ? undefined : run.hooks.watchPatches?.(one);
      const objects = objectsOf(scope, one, watcher).filter((object) => object !== undefined);
      if (!isTrial) own = scope;
      if (!isTrial && !isWaiting()) run.hooks.onRendered?.(one, scope);
      for (const problem of scope.warnings) found.push({ ...details(), ...problem });
      return { instance: one, objects, chartNamespaces: scope.instance.chartPass?.namespaces };
    } catch (thrown) {
      found.push(...problemsOfThrow(thrown, 'render', folder, details()));
      return undefined;
    } finally {
      if (!isTrial) asked = pass?.asked.slice() ?? asked;
    }
  };
  if (held !== undefined) {
    // Its template was guarded when these constructs were made.
    const found: Problem[] = [];
    const rendered = render(instance, found, false);
    problems.push(...withoutSecrets(found, instance));
    return rendered;
  }

  const { rendered, marked } = renderGuarded(instance, run.fleet, problems, render, isWaiting);
  if (!chartPass?.needed.size || isWaiting()) return rendered;
  const probe = (standIns: StandIns, pass: ChartPass): boolean =>
    renderWith(standIns, instance, run.fleet, (one, found) => render(one, found, true, pass)).objects !== undefined;
  const { allowPlainSecrets } = instance.template.props;
  const charted = { pass: chartPass, asked, marked, allowPlainSecrets, probe: rendered && probe };
  const warnings = keepCharts(run.includes.charts, charted);
  // A `ClusterFleet` reports the warnings of the constructs that it holds.
  own?.warnings.push(...warnings);
  if (rendered) problems.push(...warnings.map((problem) => ({ ...details(), ...problem })));
  return rendered;
}

/**
 * The finished object of each of the instance's `ApiObject`s: with its metadata, its patches and the hashes of its
 * ConfigMaps. One that a patch has deleted is undefined.
 */
export function objectsOf(
  scope: InstanceChart,
  instance: ResolvedInstance,
  watcher?: PatchWatcher,
): (KubeObject | undefined)[] {
  return scope.finish((apiObjects) => {
    const rendered = apiObjects.map((apiObject) => apiObject.toJson() as KubeObject);
    for (const object of rendered) addMetadata(object, instance);
    const patched = instance.patches.length === 0 ? rendered : patch(rendered, instance, watcher);
    // After the patches, since one may change a ConfigMap.
    if (scope.amend === undefined) return forEachObject(apiObjects, patched, finishWorkload);
    // The user's patches see the hash as it is in `dist/`. A Job is named once, after them.
    forEachObject(apiObjects, patched, stampWorkload);
    const amended = apiObjects.map((apiObject, index) => patched[index] && scope.amend?.(apiObject, patched[index]));
    for (const object of amended) if (object !== undefined) addOwnership(object, instance);
    return forEachObject(apiObjects, amended, finishWorkload);
  });
}

function forEachObject(
  apiObjects: readonly ApiObject[],
  finished: (KubeObject | undefined)[],
  step: typeof finishWorkload,
): (KubeObject | undefined)[] {
  const objects = finished.filter((object) => object !== undefined);
  apiObjects.forEach((apiObject, index) => {
    const object = finished[index];
    if (object !== undefined) step(apiObject, object, objects);
  });
  return finished;
}

/** A patch may have removed what the engines and `status` go by. */
function addOwnership(object: KubeObject, instance: ResolvedInstance): void {
  requireIdentity(object);
  markOwner(object, instance);
}

function patch(objects: KubeObject[], instance: ResolvedInstance, watcher?: PatchWatcher): (KubeObject | undefined)[] {
  try {
    const patched = applyPatches(objects, instance.patches, watcher);
    for (const object of patched) if (object !== undefined) addOwnership(object, instance);
    return patched;
  } catch (thrown) {
    const placeOf = ({ field = '' }: Problem): object | undefined => {
      const index = /^patches\[(\d+)\]/.exec(field)?.[1];
      return instance.declared.locate(index === undefined ? ['patches'] : ['patches', Number(index)]);
    };
    throw new FleetError(problemsOf(thrown).map((problem) => ({ ...placeOf(problem), ...problem })));
  }
}

/** Puts the instance's namespace, labels and annotations on an object. Pods get none, so that no label restarts them. */
function addMetadata(object: KubeObject, instance: ResolvedInstance): void {
  requireIdentity(object);
  const { metadata } = object;
  if (isClusterScoped(object)) delete metadata.namespace;
  else metadata.namespace ||= instance.namespace;
  metadata.labels = Object.assign(metadata.labels ?? {}, instance.labels);
  if (Object.keys(instance.annotations).length > 0) {
    metadata.annotations = { ...metadata.annotations, ...instance.annotations };
  }
  markOwner(object, instance);
}

/** Sets the labels by which live objects are traced back to their instance, and its release. */
function markOwner({ metadata }: KubeObject, instance: ResolvedInstance): void {
  metadata.labels ??= {};
  metadata.labels[TEMPLATE_LABEL] = instance.template.name;
  metadata.labels[INSTANCE_LABEL] = instance.name;
  const { release } = instance.stage;
  if (release === undefined) return;
  metadata.annotations = Object.assign({}, metadata.annotations);
  metadata.annotations[RELEASE_ANNOTATION] = release;
}

/** Both engines need these three fields on every object. */
function requireIdentity({ apiVersion, kind, metadata }: KubeObject): void {
  requireText('apiVersion', apiVersion);
  requireText('kind', kind);
  requireText('metadata.name', metadata?.name);
}

function requireText(field: string, value: unknown): void {
  if (typeof value !== 'string' || value === '') {
    fail(`an object has ${quote(value)} here`, { field, hint: 'Give every object an apiVersion, a kind and a name.' });
  }
}
