import * as fs from 'node:fs';
import * as path from 'node:path';
import { whileRendering } from '../config/rendering';
import type { ChartPass } from '../constructs/helm/chart-pass';
import { InstanceChart } from '../constructs/instance-chart';
import { displayPath } from '../core/call-site';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import type { PlacedInstance, ResolvedInstance } from '../resolve/model';
import { OTHER_APPS } from '../resolve/releases/format';
import { predatesChecks } from '../resolve/rollout/waves';
import { applyAspects } from './aspects';
import { Composition } from './composition';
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
  const { name, namespace, cluster, template } = instance;
  const isLenient = predatesChecks(instance.stage);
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
    isLenient,
  });
  const composition = new Composition(instance, scope, run);
  if (isLenient) composition.render(scope, instance);
  else whileRendering(() => composition.render(scope, instance));
  whileRendering(() => applyAspects(scope, instance, fleet));
  if (!isLenient) scope.close();
  return scope;
}

function constructPathOf({ template, name, labels, values, cluster }: ResolvedInstance): string | undefined {
  const { constructPath } = template.props;
  if (typeof constructPath !== 'function') return constructPath;
  const given = constructPath({ name, labels, values, cluster } as never) as unknown;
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
  // The release also holds the folders of the templates that it includes.
  const [top, app = '', ...below] = path.relative(root, absolute).split(path.sep);
  const included = path.join(frozenFolder, OTHER_APPS, app);
  if (top === 'apps' && app !== '' && fs.existsSync(included)) return path.join(included, ...below);
  return fail(`the release ${stage.release} reads ${displayPath(root, absolute)}, which is not part of it`, {
    hint: `Move or link it into apps/${template.name}/, and read it with file().`,
  });
}
