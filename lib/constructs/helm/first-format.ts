import { sha256Hex } from '../../core/digest';
import type { KubeObject } from '../../kubernetes/objects';
import { apisOf, customApis, fullVersion, joinApis } from './capabilities';
import { type ChartRequest, identityOf } from './request';

// The same inputs gave other objects in the cache's first format. Its entries stay in use until their inputs change,
// so that an upgrade of the library alone restarts no pod. Nothing here may change, since all of it is hashed.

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

const BUILT_IN_APIS = Object.entries(BUILT_IN_KINDS).flatMap(([api, kinds]) =>
  kinds.split(' ').flatMap((kind) => apisOf(api, kind)),
);

/** The request under the name that its entry had in the first format. `version` is the cluster's, if it has one. */
export function inFirstFormat(
  request: ChartRequest,
  version: string | undefined,
  crds: readonly KubeObject[],
): ChartRequest {
  const { source, releaseName, namespace, values } = request;
  const apis = joinApis(BUILT_IN_APIS, customApis(crds));
  const hashed = [1, identityOf(source), releaseName, namespace, fullVersion(version ?? '1.28'), apis, values];
  return { ...request, entry: `${releaseName}-${sha256Hex(JSON.stringify(hashed)).slice(0, 32)}.json` };
}
