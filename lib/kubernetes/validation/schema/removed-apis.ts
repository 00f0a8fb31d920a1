/** An API that went before the oldest schema. Later removals are read from the schemas. */
export interface Removal {
  /** The first minor version without it. */
  readonly minor: number;
  /** Where the kind's successor is in another group, or is no kind at all. */
  readonly hint?: string;
}

const POD_SECURITY = 'Label the namespace for Pod Security Admission instead: pod-security.kubernetes.io/enforce.';
const NO_SUCCESSOR = 'Remove it: it has no successor.';
const RBAC = 'ClusterRole ClusterRoleBinding Role RoleBinding';
const FLOW_CONTROL = 'FlowSchema PriorityLevelConfiguration';

const TABLE: readonly (readonly [minor: number, apiVersion: string, kinds: string, hint?: string])[] = [
  [16, 'extensions/v1beta1', 'DaemonSet Deployment NetworkPolicy ReplicaSet'],
  [16, 'extensions/v1beta1', 'PodSecurityPolicy', POD_SECURITY],
  [16, 'apps/v1beta1', 'ControllerRevision Deployment StatefulSet'],
  [16, 'apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  [19, 'auditregistration.k8s.io/v1alpha1', 'AuditSink', NO_SUCCESSOR],
  [20, 'settings.k8s.io/v1alpha1', 'PodPreset', NO_SUCCESSOR],
  [21, 'batch/v2alpha1', 'CronJob'],
  [21, 'discovery.k8s.io/v1alpha1', 'EndpointSlice'],
  [22, 'admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  [22, 'apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition'],
  [22, 'apiregistration.k8s.io/v1beta1', 'APIService'],
  [22, 'authentication.k8s.io/v1beta1', 'TokenReview'],
  [22, 'authorization.k8s.io/v1beta1', 'LocalSubjectAccessReview SelfSubjectAccessReview'],
  [22, 'authorization.k8s.io/v1beta1', 'SelfSubjectRulesReview SubjectAccessReview'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'extensions/v1beta1', 'Ingress'],
  [22, 'networking.k8s.io/v1beta1', 'Ingress IngressClass'],
  [22, 'rbac.authorization.k8s.io/v1beta1', RBAC],
  [22, 'scheduling.k8s.io/v1beta1', 'PriorityClass'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  [23, 'rbac.authorization.k8s.io/v1alpha1', RBAC],
  [23, 'scheduling.k8s.io/v1alpha1', 'PriorityClass'],
  [24, 'node.k8s.io/v1alpha1', 'RuntimeClass'],
  [25, 'autoscaling/v2beta1', 'HorizontalPodAutoscaler'],
  [25, 'batch/v1beta1', 'CronJob'],
  [25, 'discovery.k8s.io/v1beta1', 'EndpointSlice'],
  [25, 'events.k8s.io/v1beta1', 'Event'],
  [25, 'node.k8s.io/v1beta1', 'RuntimeClass'],
  [25, 'policy/v1beta1', 'PodDisruptionBudget'],
  [25, 'policy/v1beta1', 'PodSecurityPolicy', POD_SECURITY],
  [26, 'autoscaling/v2beta2', 'HorizontalPodAutoscaler'],
  [26, 'flowcontrol.apiserver.k8s.io/v1beta1', FLOW_CONTROL],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2', FLOW_CONTROL],
  [29, 'networking.k8s.io/v1alpha1', 'ClusterCIDR', NO_SUCCESSOR],
];

/** By `apiVersion Kind`. */
export const EARLY_REMOVALS: ReadonlyMap<string, Removal> = new Map(
  TABLE.flatMap(([minor, apiVersion, kinds, hint]) =>
    kinds.split(' ').map((kind): [string, Removal] => [`${apiVersion} ${kind}`, { minor, hint }]),
  ),
);
