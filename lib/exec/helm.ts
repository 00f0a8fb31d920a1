import * as os from 'node:os';
import type { Job } from './pool-worker';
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

/** What helm printed, or why it failed. */
export type HelmResult = { readonly output: string } | { readonly failure: string };

const INSTALL_HINT =
  'Install Helm 3.13 or newer (https://helm.sh/docs/intro/install/) and put it on the PATH. Only charts that are not in .fleet/helm/ need it.';

/** Downloads each chart's archive into its folder. */
export function pullCharts(pulls: readonly (RemoteChart & { readonly folder: string })[]): HelmResult[] {
  return helm(
    pulls.map(({ chart, repo, version, plainHttp, folder }) => {
      const source = [...(repo === undefined ? [] : [`--repo=${repo}`]), ...(plainHttp ? ['--plain-http'] : [])];
      return { args: ['pull', `--version=${version}`, `--destination=${folder}`, ...source, '--', chart] };
    }),
  );
}

/** Renders charts that are on disk. */
export function templateCharts(releases: readonly (HelmRelease & { readonly path: string })[]): HelmResult[] {
  return helm(
    releases.map(({ releaseName, namespace, kubernetesVersion, apiVersions, values, path }) => ({
      args: [
        'template',
        '--include-crds',
        '--values=-',
        `--namespace=${namespace}`,
        `--kube-version=${kubernetesVersion}`,
        ...apiVersions.map((api) => `--api-versions=${api}`),
        '--',
        releaseName,
        path,
      ],
      // Helm reads this as YAML, which refuses or folds these characters unless they are escaped.
      input: values.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escapeCharacter),
    })),
  );
}

function escapeCharacter(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function helm(jobs: readonly Job[]): HelmResult[] {
  const env = { KUBECONFIG: os.devNull, HELM_KUBEAPISERVER: '', HELM_DEBUG: 'false', TZ: 'UTC' };
  return runAll('helm', jobs, { env, installHint: INSTALL_HINT }).map(({ status, stdout, stderr }) =>
    status === 0 ? { output: stdout } : { failure: reasonIn(stderr) },
  );
}

function reasonIn(stderr: string): string {
  const reason = stderr
    .slice(Math.max(0, stderr.search(/^Error: /m)))
    .replace(/^Error: |Use --debug flag.*/g, '')
    .replace(/(?<=:\/\/)[^\s/]+@/g, '')
    .replace(/\s+/g, ' ');
  return reason.trim() || 'it gave no reason';
}
