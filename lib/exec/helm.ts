import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { groupBy } from '../core/data';
import { fail } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { Job, JobResult } from './pool-worker';
import { notingReads } from './read-log';
import { runAll } from './run';

export interface RemoteChart {
  /** A name in `repo`, or an `oci://` address. */
  readonly chart: string;
  readonly repo?: string | undefined;
  readonly version: string;
  readonly plainHttp?: boolean | undefined;
}

export interface HelmRelease {
  readonly releaseName: string;
  readonly namespace: string;
  readonly kubernetesVersion: string;
  readonly apiVersions: readonly string[];
  /** As JSON. */
  readonly values: string;
  /** Each as `--set` takes it. They override `values`. */
  readonly settings: readonly string[];
}

/** What helm gave, or why it failed. */
export type HelmResult = string | Problem;

const INSTALL_HINT =
  'Install Helm 3.13 or newer (https://helm.sh/docs/intro/install/) and put it on the PATH. Only charts that are not in .fleet/helm/ need it.';

/** Whatever tells one version of helm from another. */
export function helmVersion(): string {
  return (helm([{ args: ['version'] }])[0] as JobResult).stdout;
}

/** Downloads each chart's archive into its folder, and gives its path. */
export function pullCharts(pulls: readonly (RemoteChart & { readonly folder: string })[]): HelmResult[] {
  const added = addedRepositories(pulls.flatMap(({ repo }) => repo ?? []));
  const jobs = pulls.map(({ chart, repo, version, plainHttp, folder }) => {
    const alias = added.get(repo ?? '')?.alias;
    const flags = [`--version=${version}`, `--destination=${folder}`, ...(plainHttp ? ['--plain-http'] : [])];
    if (alias !== undefined) return { args: ['pull', ...flags, '--', `${alias}/${chart}`] };
    return { args: ['pull', ...flags, ...(repo === undefined ? [] : [`--repo=${repo}`]), '--', chart] };
  });
  const results = helm(jobs);
  const hint =
    'Check the chart, its repo and its version. If it is private, log in with "helm repo add --username" or "helm registry login".';
  return pulls.map(({ folder, repo }, index) => {
    const { status, stderr } = results[index] as JobResult;
    if (status === 0) return path.join(folder, fs.readdirSync(folder)[0] ?? '');
    return error(`helm cannot fetch the chart: ${added.get(repo ?? '')?.failure ?? reasonIn(stderr)}`, { hint });
  });
}

interface AddedRepository {
  readonly alias: string;
  /** Why its index could not be fetched. */
  readonly failure: string | undefined;
}

/** Those of the addresses that `helm repo add` knows, each with a fresh index. Only a pull by alias uses their logins. */
function addedRepositories(addresses: readonly string[]): Map<string, AddedRepository> {
  if (addresses.length === 0) return new Map();
  const { status, stdout } = helm([{ args: ['repo', 'list', '--output=json'] }])[0] as JobResult;
  // Helm 3 fails when there is none.
  const listed: { name: string; url: string }[] = status === 0 && stdout.startsWith('[') ? JSON.parse(stdout) : [];
  const bare = (url: string): string => url.replace(/\/+$/, '');
  const added = new Map<string, AddedRepository>();
  for (const address of new Set(addresses)) {
    // One address may have been added twice, and only once with a login.
    for (const { name: alias } of listed.filter(({ url }) => bare(url) === bare(address))) {
      const { stdout: report } = helm([{ args: ['repo', 'update', '--', alias] }])[0] as JobResult;
      const failure = /Unable to get an update.*\n(.*)/.exec(report)?.[1];
      added.set(address, { alias, failure: failure && reasonIn(failure) });
      if (failure === undefined) break;
    }
  }
  return added;
}

/** Renders charts that are on disk, and gives their YAML. */
export function templateCharts(releases: readonly (HelmRelease & { readonly path: string })[]): HelmResult[] {
  const jobs = releases.map(
    ({ releaseName, namespace, kubernetesVersion, apiVersions, values, settings, path: chart }) => {
      const cluster = [`--kube-version=${kubernetesVersion}`, ...apiVersions.map((api) => `--api-versions=${api}`)];
      const flags = ['--include-crds', '--values=-', `--namespace=${namespace}`, ...cluster];
      // Helm reads this as YAML, which refuses or folds these characters unless they are escaped.
      const input = values.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escapeCharacter);
      return {
        args: ['template', ...flags, ...settings.map((setting) => `--set=${setting}`), '--', releaseName, chart],
        input,
      };
    },
  );
  const hint = 'Fix the chart, or the values that it is given.';
  return helm(jobs).map(({ status, stdout, stderr }, index) => {
    if (status === 0) return stdout;
    return error(`helm cannot render the release "${releases[index]?.releaseName}": ${reasonIn(stderr)}`, { hint });
  });
}

/** As base64, so that no text is read as YAML on its way in or out. */
const TO_JSON = 'json: [{{ range .Values.texts }}"{{ b64dec . | fromYaml | toJson | b64enc }}",{{ end }}]\n';
const TEXT_PER_RUN = 8_000_000;

/**
 * Has helm itself read YAML documents, with the library that kubectl has too, and gives each as JSON. One that is not
 * a valid map gives `{"Error": …}`. It keeps a small chart in the empty `folder`.
 */
export function yamlToJson(texts: readonly string[], folder: string): string[] {
  fs.mkdirSync(path.join(folder, 'templates'));
  fs.writeFileSync(path.join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: reader\nversion: 1.0.0\n');
  fs.writeFileSync(path.join(folder, 'templates', 'json.yaml'), TO_JSON);
  let size = 0;
  const batches = groupBy(texts, ({ length }) => {
    size += length;
    return String(Math.floor(size / TEXT_PER_RUN));
  });
  const jobs = batches.map((batch) => ({
    args: ['template', '--values=-', '--', 'reader', folder],
    input: JSON.stringify({ texts: batch.map((text) => Buffer.from(text).toString('base64')) }),
  }));
  return helm(jobs).flatMap(({ status, stdout, stderr }) => {
    if (status !== 0) fail(`helm cannot read the chart's output: ${reasonIn(stderr)}`, { hint: INSTALL_HINT });
    const quoted = stdout.split('"').filter((_part, index) => index % 2 === 1);
    return quoted.map((json) => Buffer.from(json, 'base64').toString());
  });
}

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function helm(jobs: readonly Job[]): JobResult[] {
  // Collecting garbage takes a quarter of a short run of helm, so it waits until there is much.
  const { GOGC = 'off', GOMEMLIMIT = '256MiB' } = process.env;
  const env = { KUBECONFIG: os.devNull, HELM_KUBEAPISERVER: '', HELM_DEBUG: 'false', TZ: 'UTC', GOGC, GOMEMLIMIT };
  // Its output follows from a chart's request, whose files are noted.
  return notingReads(undefined, () => runAll('helm', jobs, { env, installHint: INSTALL_HINT }));
}

function reasonIn(stderr: string): string {
  const reason = stderr
    .slice(Math.max(0, stderr.search(/^Error: /m)))
    .replace(/^Error: |Use --debug flag.*/g, '')
    .replace(/(?<=:\/\/)[^\s/]+@/g, '')
    .replace(/\s+/g, ' ');
  return reason.trim() || 'it gave no reason';
}
