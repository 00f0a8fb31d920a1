import type { KubeObject } from '../../kubernetes/objects';

/** Fixed, because helm's own default is the version that it was built with. */
const DEFAULT_KUBERNETES_VERSION = '1.28';

/** A cluster tells a chart of kinds as well as versions; `helm template` does not. These are served from 1.28 on. */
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

/** `1.33` as a cluster spells it, `v1.33.0`. */
export function fullVersion(version: string = DEFAULT_KUBERNETES_VERSION): string {
  return version.replace(/^v?(\d+\.\d+)(\.\d+)?/, (_all, minor: string, patch = '.0') => `v${minor}${patch}`);
}
