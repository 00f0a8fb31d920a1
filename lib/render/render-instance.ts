import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { RenderContext } from '../config/context';
import { restartsOnConfigChange, stampConfigHash } from '../constructs/deployment/config-hash';
import { InstanceChart } from '../constructs/instance-chart';
import { displayPath, displaySource } from '../core/call-site';
import { FleetError, fail } from '../core/errors';
import { error, type Problem } from '../core/problem';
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

/** Runs the template's `render` for one instance. With faults, it adds them to `problems` and gives nothing. */
export function renderInstance(
  instance: ResolvedInstance,
  run: RenderRun,
  problems: Problem[],
): RenderedInstance | undefined {
  try {
    return { instance, objects: renderObjects(instance, run, problems) };
  } catch (thrown) {
    const { fleet } = run;
    const details = { ...displaySource(fleet.folder, instance.template.locate()), instance: instance.id };
    problems.push(...withoutSecrets(problemsOfThrow(thrown, 'render', fleet.folder, details), instance));
    return undefined;
  }
}

function renderObjects(instance: ResolvedInstance, run: RenderRun, problems: Problem[]): KubeObject[] {
  const { id, name, namespace, labels, values, expiresAt, cluster, template } = instance;
  const { fleet } = run;
  const scope = new InstanceChart({
    template: template.name,
    name,
    namespace,
    kubernetesVersion: cluster.kubernetesVersion,
    includes: run.includes,
    resolvePath: frozenPathResolver(instance, fleet.folder),
    hasSecrets: () => secretTexts(nodeOf(template.values), values).length > 0,
  });
  const file = fileResolver(fleet.definition.root, `apps/${template.name}`, instance.stage.frozenFolder);
  const context: RenderContext = { id, name, namespace, labels, values, expiresAt, cluster, fleet: fleet.view, file };
  rejectPromise(template.props.render(scope, context as never));

  const apiObjects = collectApiObjects(scope);
  const rendered = apiObjects.map((apiObject) => apiObject.toJson() as KubeObject);
  for (const object of rendered) adoptObject(object, instance);
  const patched = instance.patches.length === 0 ? rendered : patch(rendered, instance);
  const objects = patched.filter((object) => object !== undefined);
  // After the patches, since one may change a ConfigMap.
  apiObjects.forEach((apiObject, index) => {
    const object = patched[index];
    if (object !== undefined && restartsOnConfigChange(apiObject)) stampConfigHash(object, objects);
  });
  if (scope.warnings.length > 0) {
    const details = { ...displaySource(fleet.folder, template.locate()), instance: id };
    problems.push(...withoutSecrets(scope.warnings, instance).map((problem) => ({ ...details, ...problem })));
  }
  return objects;
}

/** Whatever an async `render` made after its first `await` would be left out without a word. */
function rejectPromise(result: unknown): void {
  if (!dropIfPromise(result)) return;
  fail('render returned a promise', { hint: 'Make it synchronous, and load what it needs beforehand.' });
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
    if (!FleetError.isFleetError(thrown)) throw thrown;
    const placeOf = ({ field = '' }: Problem): object | undefined => {
      const index = /^patches\[(\d+)\]/.exec(field)?.[1];
      return instance.declared.locate(index === undefined ? ['patches'] : ['patches', Number(index)]);
    };
    throw new FleetError(thrown.problems.map((problem) => ({ ...placeOf(problem), ...problem })));
  }
}

/** The API objects under a scope, in the order in which they were made, once every construct's own checks pass. */
export function collectApiObjects(scope: Construct): ApiObject[] {
  const constructs = scope.node.findAll();
  const complaints = constructs.flatMap((construct) =>
    construct.node.validate().map((message) => error(`the construct "${construct.node.id}" is not valid: ${message}`)),
  );
  if (complaints.length > 0) throw new FleetError(complaints);
  return constructs.filter((construct): construct is ApiObject => ApiObject.isApiObject(construct));
}

/** Puts the instance's namespace, labels and annotations on an object. Pods get none, so that no label restarts them. */
function adoptObject(object: KubeObject, instance: ResolvedInstance): void {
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

/** Where a pinned instance finds a chart or manifests, so that no edit outside its release reaches it. */
function frozenPathResolver(
  { stage, cluster, template }: PlacedInstance,
  root: string,
): ((target: string) => string) | undefined {
  const { frozenFolder } = stage;
  if (frozenFolder === undefined) return undefined;
  return (target) => {
    const absolute = path.resolve(root, target);
    const workingCopy = path.join(root, 'apps', template.name);
    const isIn = (folder: string): boolean => absolute === folder || absolute.startsWith(folder + path.sep);
    const isUnstaged =
      isIn(cluster.file('.')) || path.relative(root, absolute).split(path.sep).includes('node_modules');
    if (isIn(frozenFolder) || isUnstaged) return absolute;
    if (isIn(workingCopy)) return path.join(frozenFolder, path.relative(workingCopy, absolute));
    return fail(`the release ${stage.release} reads ${displayPath(root, absolute)}, which is no part of it`, {
      hint: `Move or link it into apps/${template.name}/, and read it with file().`,
    });
  };
}
