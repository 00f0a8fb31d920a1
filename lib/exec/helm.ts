import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { error, type Problem } from '../core/problem';
import type { Job, JobResult } from './pool-worker';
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
}

/** What helm gave, or why it failed. */
export type HelmResult = string | Problem;

const INSTALL_HINT =
  'Install Helm 3.13 or newer (https://helm.sh/docs/intro/install/) and put it on the PATH. Only charts that are not in .fleet/helm/ need it.';

/** Downloads each chart's archive into its folder, and gives its path. */
export function pullCharts(pulls: readonly (RemoteChart & { readonly folder: string })[]): HelmResult[] {
  const jobs = pulls.map(({ chart, repo, version, plainHttp, folder }) => {
    const source = [...(repo === undefined ? [] : [`--repo=${repo}`]), ...(plainHttp ? ['--plain-http'] : [])];
    return { args: ['pull', `--version=${version}`, `--destination=${folder}`, ...source, '--', chart] };
  });
  const results = helm(jobs);
  const hint = 'Check the chart, its repo and its version, and that you are logged in if it is private.';
  return pulls.map(({ folder }, index) => {
    const { status, stderr } = results[index] as JobResult;
    if (status !== 0) return error(`helm cannot fetch the chart: ${reasonIn(stderr)}`, { hint });
    return path.join(folder, fs.readdirSync(folder)[0] ?? '');
  });
}

/** Renders charts that are on disk, and gives their YAML. */
export function templateCharts(releases: readonly (HelmRelease & { readonly path: string })[]): HelmResult[] {
  const jobs = releases.map(({ releaseName, namespace, kubernetesVersion, apiVersions, values, path: chart }) => {
    const cluster = [`--kube-version=${kubernetesVersion}`, ...apiVersions.map((api) => `--api-versions=${api}`)];
    const flags = ['--include-crds', '--values=-', `--namespace=${namespace}`, ...cluster];
    // Helm reads this as YAML, which refuses or folds these characters unless they are escaped.
    const input = values.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escapeCharacter);
    return { args: ['template', ...flags, '--', releaseName, chart], input };
  });
  const hint = 'Fix the chart, or the values that it is given.';
  return helm(jobs).map(({ status, stdout, stderr }, index) => {
    if (status === 0) return stdout;
    return error(`helm cannot render the release "${releases[index]?.releaseName}": ${reasonIn(stderr)}`, { hint });
  });
}

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function helm(jobs: readonly Job[]): JobResult[] {
  const env = { KUBECONFIG: os.devNull, HELM_KUBEAPISERVER: '', HELM_DEBUG: 'false', TZ: 'UTC' };
  return runAll('helm', jobs, { env, installHint: INSTALL_HINT });
}

function reasonIn(stderr: string): string {
  const reason = stderr
    .slice(Math.max(0, stderr.search(/^Error: /m)))
    .replace(/^Error: |Use --debug flag.*/g, '')
    .replace(/(?<=:\/\/)[^\s/]+@/g, '')
    .replace(/\s+/g, ' ');
  return reason.trim() || 'it gave no reason';
}
