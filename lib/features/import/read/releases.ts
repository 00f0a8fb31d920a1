import * as fs from 'node:fs';
import * as path from 'node:path';
import { customApis, fullVersion, joinApis } from '../../../constructs/helm/capabilities';
import { EXACT_VERSION } from '../../../constructs/helm/helm-chart';
import { isHook, withHooks } from '../../../constructs/helm/hooks';
import { chartRequest } from '../../../constructs/helm/request';
import { helmValues, readValuesFile } from '../../../constructs/helm/values';
import { type DataMap, memoize, valueAt } from '../../../core/data';
import { FleetError, fail } from '../../../core/errors';
import { type Problem, warning } from '../../../core/problem';
import { listSome } from '../../../core/text';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { renderCluster } from '../../../render/render-cluster';
import { RenderRun } from '../../../render/render-run';
import type { ResolvedFleet } from '../../../resolve/model';
import type { ImportOptions, Input, Release } from '../model';
import { substitute } from './variables';

/** The chart that was given: a local one's absolute path, or a remote one. */
function chartOf(folder: string, { chart = '', repo, chartVersion: version }: ImportOptions): Release['chart'] {
  if (repo !== undefined || chart.startsWith('oci://')) {
    if (version === undefined || !EXACT_VERSION.test(version))
      fail('a remote chart needs an exact version', { hint: 'Give --chart-version as "helm list -A" shows it.' });
    return repo?.startsWith('oci://')
      ? { chart: `${repo.replace(/\/$/, '')}/${chart}`, version }
      : { chart, repo, version };
  }
  if (!fs.existsSync(path.resolve(folder, chart))) {
    const hint = "Give a chart's folder or .tgz. For a remote chart, give its name alone, --repo and --chart-version.";
    fail(`the chart ${chart} does not exist`, { hint });
  }
  if (version !== undefined) fail('a local chart takes no version', { hint: 'Leave out --chart-version.' });
  return path.resolve(folder, chart);
}

/** The maps of a values file. Helm would take an encrypted file or a HelmRelease too, and give the wrong objects. */
export function valuesIn(target: string, file: string): DataMap[] {
  if (!fs.statSync(target, { throwIfNoEntry: false })?.isFile())
    fail('there is no such values file', { file, hint: 'Check the path, which must name one file.' });
  const layers = readValuesFile(target, file);
  if (layers.some((layer) => valueAt(layer, ['sops', 'mac']))) {
    const hint = 'Move the secret values to a Secret that SOPS encrypts, and point the chart to that Secret.';
    fail('SOPS encrypted these values, and the chart would get the ciphertext', { file, hint });
  }
  if (layers.some((layer) => layer.apiVersion && layer.kind && valueAt(layer, ['metadata', 'name']))) {
    const hint = `Give the release's values, as "helm get values <release> -o yaml" prints them. To import the object itself, leave out --chart.`;
    fail("this is a Kubernetes object, and not a chart's values", { file, hint });
  }
  return layers;
}

/** Makes the input, whose one target is a values file, a release of the chart that was given. */
export function releaseOfValuesFile(input: Input, folder: string, options: ImportOptions): Input {
  const named = (pattern: string): string => pattern.replaceAll('{name}', input.name);
  const [name, namespace] = [named(options.release ?? '{name}'), named(options.namespace ?? 'default')];
  const chart = chartOf(folder, options);
  const layers = substitute(valuesIn(input.targets[0] as string, input.path), input, options);
  return { ...input, targets: [], namespace, release: { name, chart, layers, settings: [] } };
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
