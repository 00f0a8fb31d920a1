import * as path from 'node:path';
import type { NamespaceContext, RenderContext } from '../config/context';
import { whileRendering } from '../config/rendering';
import type { ChartPass } from '../constructs/helm/chart-pass';
import { InstanceChart } from '../constructs/instance-chart';
import { displayPath } from '../core/call-site';
import { isMap } from '../core/data';
import { fail } from '../core/errors';
import { nodeOf } from '../core/schema-node';
import { quote } from '../core/text';
import { dropIfPromise } from '../core/thrown';
import { fileResolver } from '../resolve/file-access';
import type { PlacedInstance, ResolvedInstance } from '../resolve/model';
import { secretTexts } from '../secrets/values';
import { applyAspects } from './aspects';
import type { RenderRun } from './render-run';
import { refuseHelmWithoutNamespace } from './stock-helm';

/** Makes one instance's constructs: the template's `render`, and then the fleet's aspects. */
export function runTemplate(instance: ResolvedInstance, run: RenderRun, chartPass?: ChartPass): InstanceChart {
  const scope = makeConstructs(instance, run, chartPass);
  // A release cannot be corrected, and must go on giving what it gave.
  if (instance.stage.frozenFolder === undefined && !chartPass?.missing.length) {
    refuseHelmWithoutNamespace(scope, instance.namespace, () => makeConstructs(instance, run, chartPass));
  }
  return scope;
}

function makeConstructs(instance: ResolvedInstance, run: RenderRun, chartPass?: ChartPass): InstanceChart {
  const { fleet, includes } = run;
  const { id, name, namespace, labels, values, expiresAt, cluster, template } = instance;
  const scope = new InstanceChart({
    template: template.name,
    name,
    namespace,
    constructPath: constructPathOf(instance),
    context: fleet.definition.context,
    resolvers: run.hooks.resolvers,
    kubernetesVersion: cluster.kubernetesVersion,
    includes,
    chartPass,
    resolvePath: (target) => frozenPath(instance, fleet.folder, target),
    frozenFolder: instance.stage.frozenFolder,
    hasSecrets: () => secretTexts(nodeOf(template.values), values).length > 0,
  });
  const file = fileResolver(fleet.definition.root, `apps/${template.name}`, instance.stage.frozenFolder);
  const context: RenderContext = { id, name, namespace, labels, values, expiresAt, cluster, fleet: fleet.view, file };
  whileRendering(() => {
    refuseDroppedResult(template.props.render(scope, context as never));
    applyAspects(scope, instance, fleet);
  });
  scope.close();
  return scope;
}

/** Only constructs are written, so what `render` gives back in their place would be silently left out. */
export function refuseDroppedResult(result: unknown): void {
  if (result === undefined) return;
  if (dropIfPromise(result)) {
    fail('render returned a promise', { hint: 'Make it synchronous, and load what it needs beforehand.' });
  }
  const isManifest = (item: unknown): boolean => isMap(item) && 'apiVersion' in item && 'kind' in item;
  if ([result].flat().some(isManifest) || typeof Object(result).next === 'function') {
    fail('render returned its objects, and only constructs are written', {
      hint: 'Make each one in the scope: new ApiObject(scope, id, object).',
    });
  }
}

function constructPathOf({ template, name, labels, values, cluster }: ResolvedInstance): string | undefined {
  const { constructPath } = template.props;
  if (typeof constructPath !== 'function') return constructPath;
  const given = (constructPath as (context: NamespaceContext) => unknown)({ name, labels, values, cluster });
  if (typeof given === 'string') return given;
  return fail(`the template's \`constructPath\` gave ${quote(given)}`, { hint: "Give a path such as 'prod/web'." });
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
