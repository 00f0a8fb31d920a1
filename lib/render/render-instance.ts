import type { RenderContext } from '../config/context';
import { restartsOnConfigChange, stampConfigHash } from '../constructs/deployment/config-hash';
import { InstanceChart } from '../constructs/instance-chart';
import { displaySource } from '../core/call-site';
import { FleetError, fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { nodeOf } from '../core/schema-node';
import { dropIfPromise, problemsOfThrow } from '../core/thrown';
import type { KubeObject } from '../kubernetes/objects';
import { fileResolver } from '../resolve/file-access';
import type { ResolvedInstance } from '../resolve/model';
import { secretTexts, withoutSecrets } from '../secrets/values';
import { collectApiObjects } from './collect';
import { frozenPathResolver } from './frozen-paths';
import { adoptObject, markOwner, requireIdentity } from './metadata';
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
  const { applyPatches } = require('../kubernetes/patches') as typeof import('../kubernetes/patches');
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
