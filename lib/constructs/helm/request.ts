import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import type { HelmRelease, RemoteChart } from '../../exec/helm';
import { enterFolder } from '../../formats/bounded-files';
import { withUnixLineEnds } from '../../formats/text';
import type { KubeObject } from '../../kubernetes/objects';

/** Raise it when the same inputs come to give other objects, so that no older cache entry is used. */
const CACHE_FORMAT = 1;

/** Everything that decides what helm renders. */
interface ChartInputs extends HelmRelease {
  readonly source: LocalChart | RemoteChart;
}

export interface ChartRequest extends ChartInputs {
  /** The name of its file in the cache, with a hash of every input. */
  readonly entry: string;
}

export function chartRequest(inputs: ChartInputs): ChartRequest {
  const { source, releaseName, namespace, kubernetesVersion, apiVersions, values } = inputs;
  const hashed = [CACHE_FORMAT, identityOf(source), releaseName, namespace, kubernetesVersion, apiVersions, values];
  return { ...inputs, entry: `${releaseName}-${sha256Hex(JSON.stringify(hashed)).slice(0, 32)}.json` };
}

export function identityOf(source: LocalChart | RemoteChart): string {
  return 'digest' in source ? source.digest : JSON.stringify([source.repo, source.chart, source.version]);
}

export interface LocalChart {
  /** Contents by relative path, sorted. A packaged chart has the one path `''`. */
  readonly files: ReadonlyMap<string, Buffer>;
  readonly digest: string;
}

/** What git and file managers leave in folders on one machine and not on another. */
const IGNORED_FILES = new Set(['.git', '.DS_Store', 'Thumbs.db']);

/** Reads a chart so that it is the same in any folder and with either kind of line end. */
export function readLocalChart(target: string, shown: string): LocalChart {
  const isArchive = target.endsWith('.tgz') && fs.existsSync(target);
  if (!isArchive && !fs.existsSync(path.join(target, 'Chart.yaml'))) {
    fail(`${shown} is not a chart: ${fs.existsSync(target) ? 'it has no Chart.yaml' : 'it does not exist'}`, {
      hint: "Give a chart's folder, such as file('chart'), or a chart's name with its repo and version.",
    });
  }
  const files = new Map<string, Buffer>();
  const add = (relative: string, above: readonly string[]): void => {
    const file = path.join(target, relative);
    if (!fs.statSync(file).isDirectory()) {
      files.set(relative, withUnixLineEnds(fs.readFileSync(file)));
      return;
    }
    const within = enterFolder(file, above, path.posix.join(shown, relative));
    for (const name of fs.readdirSync(file).sort())
      if (!IGNORED_FILES.has(name)) add(path.posix.join(relative, name), within);
  };
  add('', []);
  const digests = [...files].map(([name, bytes]) => [name.normalize(), sha256Hex(bytes)]);
  return { files, digest: sha256Hex(JSON.stringify(digests)) };
}

/** Helm gets this copy, so that it renders exactly what was hashed. */
export function writeLocalChart({ files }: LocalChart, folder: string): string {
  const target = path.join(folder, files.has('') ? 'chart.tgz' : 'chart');
  for (const [name, bytes] of files) {
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.writeFileSync(path.join(target, name), bytes);
  }
  return target;
}

/** Fixed, because helm's own default is the version that it was built with. */
const DEFAULT_KUBERNETES_VERSION = '1.28';

/** `helm install` lists kinds in `.Capabilities`, and `helm template` does not. These are served from 1.28 on. */
const BUILT_IN_KINDS: Readonly<Record<string, string>> = {
  v1: 'ConfigMap Endpoints LimitRange Namespace PersistentVolume PersistentVolumeClaim Pod ResourceQuota Secret Service ServiceAccount',
  'admissionregistration.k8s.io/v1': 'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
  'apiregistration.k8s.io/v1': 'APIService',
  'apps/v1': 'DaemonSet Deployment ReplicaSet StatefulSet',
  'autoscaling/v1': 'HorizontalPodAutoscaler',
  'autoscaling/v2': 'HorizontalPodAutoscaler',
  'batch/v1': 'CronJob Job',
  'coordination.k8s.io/v1': 'Lease',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'networking.k8s.io/v1': 'Ingress IngressClass NetworkPolicy',
  'node.k8s.io/v1': 'RuntimeClass',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'scheduling.k8s.io/v1': 'PriorityClass',
  'storage.k8s.io/v1': 'CSIDriver StorageClass',
};

interface CrdSpec {
  readonly group: string;
  readonly names: { readonly kind: string };
  readonly versions: readonly { readonly name: string; readonly served?: boolean }[];
}

/** What `.Capabilities.APIVersions` must have on a cluster with these CRDs, sorted. */
export function apiVersionsOf(crds: readonly KubeObject[]): string[] {
  const builtIn = Object.entries(BUILT_IN_KINDS).flatMap(([api, kinds]) => withKinds(api, kinds.split(' ')));
  const custom = crds.flatMap((crd) => {
    const { group, names, versions } = crd.spec as CrdSpec;
    const served = versions.filter((version) => version.served !== false);
    return served.flatMap(({ name }) => withKinds(`${group}/${name}`, [names.kind]));
  });
  return [...new Set([...builtIn, ...custom])].sort();
}

function withKinds(api: string, kinds: readonly string[]): string[] {
  return [api, ...kinds.map((kind) => `${api}/${kind}`)];
}

/** Turns `1.33` into `v1.33.0`, as a cluster reports it. */
export function fullVersion(version: string = DEFAULT_KUBERNETES_VERSION): string {
  return version.replace(/^v?(\d+\.\d+)(\.\d+)?/, (_all, minor: string, patch = '.0') => `v${minor}${patch}`);
}
