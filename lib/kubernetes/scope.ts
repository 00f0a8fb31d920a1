import { valueAt } from '../core/data';
import { groupKindOf, isCrd, type KubeObject } from './objects';

const CLUSTER_SCOPED_BY_GROUP: Readonly<Record<string, string>> = {
  '': 'ComponentStatus Namespace Node PersistentVolume',
  'admissionregistration.k8s.io':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  'internal.apiserver.k8s.io': 'StorageVersion',
  'networking.k8s.io': 'IngressClass IPAddress ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass DeviceTaintRule ResourceClass ResourcePoolStatusRequest ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass',
  'storagemigration.k8s.io': 'StorageVersionMigration',
  // Common custom kinds, whose CRDs are seldom in a fleet's own output.
  'cert-manager.io': 'ClusterIssuer',
  'external-secrets.io': 'ClusterExternalSecret ClusterSecretStore',
  'gateway.networking.k8s.io': 'GatewayClass',
  'kyverno.io': 'ClusterPolicy',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
};

const CLUSTER_SCOPED: ReadonlySet<string> = new Set(
  Object.entries(CLUSTER_SCOPED_BY_GROUP).flatMap(([group, kinds]) =>
    kinds.split(' ').map((kind) => (group === '' ? kind : `${kind}.${group}`)),
  ),
);
const CLUSTER_SCOPED_KINDS: ReadonlySet<string> = new Set(Object.values(CLUSTER_SCOPED_BY_GROUP).join(' ').split(' '));

/** Whether an object is of a built-in or well-known kind that has no namespace. */
export function isClusterScoped(object: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return CLUSTER_SCOPED_KINDS.has(object.kind) && CLUSTER_SCOPED.has(groupKindOf(object));
}

/** The cluster-scoped kinds, as `Kind.group`, that the CRDs among some objects define. */
export function clusterScopedKindsIn(objects: readonly KubeObject[]): string[] {
  return objects
    .filter((object) => isCrd(object) && valueAt(object, ['spec', 'scope']) === 'Cluster')
    .map((crd) => `${valueAt(crd, ['spec', 'names', 'kind'])}.${valueAt(crd, ['spec', 'group'])}`);
}
