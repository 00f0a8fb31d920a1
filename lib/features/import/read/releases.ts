import * as path from 'node:path';
import { customApis, fullVersion, joinApis } from '../../../constructs/helm/capabilities';
import { isHook, withHooks } from '../../../constructs/helm/hooks';
import { chartRequest } from '../../../constructs/helm/request';
import { helmValues, readValuesFile } from '../../../constructs/helm/values';
import { memoize } from '../../../core/data';
import { FleetError, fail } from '../../../core/errors';
import { type Problem, warning } from '../../../core/problem';
import { listSome } from '../../../core/text';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { renderCluster } from '../../../render/render-cluster';
import { RenderRun } from '../../../render/render-run';
import type { ResolvedFleet } from '../../../resolve/model';
import type { ImportOptions, Input } from '../model';
import { substitute } from './variables';

/** Makes the input, whose one target is a values file, a release of the chart that was given. */
export function releaseOfValuesFile(input: Input, folder: string, options: ImportOptions, warnings: Problem[]): Input {
  const { chart = '', repo, chartVersion: version } = options;
  const isRemote = repo !== undefined || chart.startsWith('oci://');
  if (isRemote !== (version !== undefined)) {
    fail(isRemote ? 'a remote chart needs an exact version' : 'a local chart takes no version', {
      hint: 'Give --chart-version with --repo or an oci:// address, and only then.',
    });
  }
  const source = repo?.startsWith('oci://') ? { chart: `${repo.replace(/\/$/, '')}/${chart}` } : { chart, repo };
  const named = (pattern: string): string => pattern.replaceAll('{name}', input.name);
  const [name, namespace] = [named(options.release ?? '{name}'), named(options.namespace ?? 'default')];
  if (options.release === undefined || options.namespace === undefined) {
    const hint =
      'If "helm list -A" shows another name or namespace, undo the import and give --release and --namespace.';
    warnings.push(
      warning(`this was taken for the release "${name}" in the namespace "${namespace}"`, { file: input.path, hint }),
    );
  }
  const layers = substitute(readValuesFile(input.targets[0] as string, input.path), input, options);
  const from = version === undefined ? path.resolve(folder, chart) : { ...source, version };
  return { ...input, targets: [], namespace, release: { name, chart: from, layers, settings: [] } };
}

/** What `helm template` gives for each release on its cluster. Hooks are no part of a release, so they are left out. */
export function renderReleases(
  inputs: readonly Input[],
  fleet: ResolvedFleet,
  warnings: Problem[],
): Map<Input, KubeObject[]> {
  const run = new RenderRun(fleet);
  const { charts, apiVersions } = run.includes;
  const capabilitiesOf = memoize((name: string) => {
    const cluster = fleet.clusters.find((one) => one.name === name);
    const objects = cluster ? renderCluster(cluster, run, []).instances.flatMap((one) => one.objects) : [];
    const kubernetesVersion = fullVersion(cluster?.view.kubernetesVersion);
    return { kubernetesVersion, apiVersions: joinApis(apiVersions(kubernetesVersion), customApis(objects)) };
  });
  const requests = inputs.flatMap((input) => {
    if (input.release === undefined) return [];
    const { name: releaseName, chart, layers, settings } = input.release;
    const source = typeof chart === 'string' ? charts.localChart(chart) : chart;
    const { values } = helmValues(layers);
    const { cluster, namespace = 'default' } = input;
    return {
      input,
      request: chartRequest({ source, releaseName, namespace, ...capabilitiesOf(cluster), values, settings }),
    };
  });
  charts.render(requests.map(({ request }) => request));
  return new Map(
    requests.map(({ input, request }) => {
      const outcome = charts.outcomeOf(request);
      if ('problems' in outcome) throw new FleetError(outcome.problems.map((one) => ({ ...one, file: input.path })));
      const hooks = withHooks(outcome.objects, 'engine', request.namespace).filter(isHook);
      if (hooks.length > 0) {
        const hint = "If they must not, set hooks: 'drop' in the template before you commit it.";
        warnings.push(
          warning(`the chart's hooks will run once more, on the first sync: ${listSome(hooks.map(objectName), 3)}`, {
            file: input.path,
            hint,
          }),
        );
      }
      return [input, outcome.objects.filter((object) => !isHook(object))];
    }),
  );
}
