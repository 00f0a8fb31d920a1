import * as path from 'node:path';
import type { RenderContext } from '../config/context';
import { restartsOnConfigChange, stampConfigHash } from '../constructs/deployment/config-hash';
import type { ChartRequest } from '../constructs/helm/request';
import { InstanceChart } from '../constructs/instance-chart';
import { collectApiObjects } from '../constructs/plain-object';
import { displayPath, displaySource } from '../core/call-site';
import { FleetError, fail, problemsOf } from '../core/errors';
import type { Problem, ProblemDetails } from '../core/problem';
import { nodeOf } from '../core/schema-node';
import { quote } from '../core/text';
import { dropIfPromise, problemsOfThrow } from '../core/thrown';
import { INSTANCE_LABEL, type KubeObject, TEMPLATE_LABEL } from '../kubernetes/objects';
import { applyPatches } from '../kubernetes/patches';
import { isClusterScoped } from '../kubernetes/scope';
import { fileResolver } from '../resolve/file-access';
import type { PlacedInstance, ResolvedInstance } from '../resolve/model';
import { RELEASE_ANNOTATION } from '../resolve/releases/names';
import { secretTexts, withoutSecrets } from '../secrets/values';
import type { RenderedInstance } from './model';
import type { RenderRun } from './render-run';

/**
 * Runs the template's `render` for one instance. If that fails, it adds to `problems` and gives nothing.
 * With `missingCharts`, helm is not run: the charts that need it are added to that list, and have no objects.
 */
export function renderInstance(
  instance: ResolvedInstance,
  run: RenderRun,
  problems: Problem[],
  missingCharts?: ChartRequest[],
): RenderedInstance | undefined {
  const { folder } = run.fleet;
  const report = (found: readonly Problem[]): number => problems.push(...withoutSecrets(found, instance));
  const details = (): ProblemDetails => ({
    ...displaySource(folder, instance.template.locate()),
    instance: instance.id,
  });
  try {
    const scope = runTemplate(instance, run, missingCharts);
    const objects = objectsOf(scope, instance);
    if (scope.warnings.length > 0) report(scope.warnings.map((problem) => ({ ...details(), ...problem })));
    return { instance, objects };
  } catch (thrown) {
    report(problemsOfThrow(thrown, 'render', folder, details()));
    return undefined;
  }
}

function runTemplate(instance: ResolvedInstance, run: RenderRun, missingCharts?: ChartRequest[]): InstanceChart {
  const { fleet, includes } = run;
  const { id, name, namespace, labels, values, expiresAt, cluster, template } = instance;
  const scope = new InstanceChart({
    template: template.name,
    name,
    namespace,
    kubernetesVersion: cluster.kubernetesVersion,
    includes,
    missingCharts,
    resolvePath: (target) => frozenPath(instance, fleet.folder, target),
    frozenFolder: instance.stage.frozenFolder,
    hasSecrets: () => secretTexts(nodeOf(template.values), values).length > 0,
  });
  const file = fileResolver(fleet.definition.root, `apps/${template.name}`, instance.stage.frozenFolder);
  const context: RenderContext = { id, name, namespace, labels, values, expiresAt, cluster, fleet: fleet.view, file };
  // Whatever an async `render` made after its first `await` would be silently left out.
  if (dropIfPromise(template.props.render(scope, context as never))) {
    fail('render returned a promise', { hint: 'Make it synchronous, and load what it needs beforehand.' });
  }
  return scope;
}

/** The instance's finished objects: with its metadata, its patches and the hashes of its ConfigMaps. */
function objectsOf(scope: InstanceChart, instance: ResolvedInstance): KubeObject[] {
  const apiObjects = collectApiObjects(scope);
  const rendered = apiObjects.map((apiObject) => apiObject.toJson() as KubeObject);
  for (const object of rendered) addMetadata(object, instance);
  const patched = instance.patches.length === 0 ? rendered : patch(rendered, instance);
  const objects = patched.filter((object) => object !== undefined);
  // After the patches, since one may change a ConfigMap.
  apiObjects.forEach((apiObject, index) => {
    const object = patched[index];
    if (object !== undefined && restartsOnConfigChange(apiObject)) stampConfigHash(object, objects);
  });
  return objects;
}

function patch(objects: KubeObject[], instance: ResolvedInstance): (KubeObject | undefined)[] {
  try {
    const patched = applyPatches(objects, instance.patches);
    for (const object of patched) {
      if (object === undefined) continue;
      requireIdentity(object);
      markOwner(object, instance);
    }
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

/** Makes a pinned instance read charts and manifests from its release, so that later edits do not reach it. */
function frozenPath({ stage, cluster, template }: PlacedInstance, root: string, target: string): string | undefined {
  const { frozenFolder } = stage;
  if (frozenFolder === undefined) return undefined;
  const absolute = path.resolve(root, target);
  const workingCopy = path.join(root, 'apps', template.name);
  const isIn = (folder: string): boolean => absolute === folder || absolute.startsWith(folder + path.sep);
  const isNeverFrozen =
    isIn(cluster.file('.')) || path.relative(root, absolute).split(path.sep).includes('node_modules');
  if (isIn(frozenFolder) || isNeverFrozen) return absolute;
  if (isIn(workingCopy)) return path.join(frozenFolder, path.relative(workingCopy, absolute));
  return fail(`the release ${stage.release} reads ${displayPath(root, absolute)}, which is not part of it`, {
    hint: `Move or link it into apps/${template.name}/, and read it with file().`,
  });
}
