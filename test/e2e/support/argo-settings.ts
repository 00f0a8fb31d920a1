// What an installation of Argo CD 3 has in `argocd-cm`. An empty one hides faults: it syncs kinds that a real one skips,
// and compares again on changes that a real one ignores.

const EXCLUDED: Record<string, readonly string[]> = {
  '': ['Endpoints'],
  'discovery.k8s.io': ['EndpointSlice'],
  'coordination.k8s.io': ['Lease'],
  'authentication.k8s.io': ['SelfSubjectReview', 'TokenReview'],
  'authorization.k8s.io': ['LocalSubjectAccess', 'SelfSubjectAccess', 'SelfSubjectRules', 'SubjectAccess'].map(
    (kind) => `${kind}Review`,
  ),
  'certificates.k8s.io': ['CertificateSigningRequest'],
  'cert-manager.io': ['CertificateRequest'],
  'cilium.io': ['CiliumIdentity', 'CiliumEndpoint', 'CiliumEndpointSlice'],
  'wgpolicyk8s.io': ['PolicyReport', 'ClusterPolicyReport'],
  'reports.kyverno.io': ['EphemeralReport', 'ClusterEphemeralReport'],
  'kyverno.io': [
    'UpdateRequest',
    ...['AdmissionReport', 'BackgroundScanReport'].flatMap((kind) => [kind, `Cluster${kind}`]),
  ],
};

const annotations = (prefix: string, ...names: string[]): string[] =>
  names.map((name) => `/metadata/annotations/${(prefix + name).replace('/', '~1')}`);
const NOTIFIED = annotations('', 'notified.notifications.argoproj.io');

/** A change to these alone starts no comparison, unless it changes the object's health. */
const QUIET_FIELDS: Record<string, readonly string[]> = {
  all: ['/status'],
  'argoproj.io_Application': ['/operation', ...NOTIFIED, ...annotations('argocd.argoproj.io/', 'refresh', 'hydrate')],
  'argoproj.io_Rollout': NOTIFIED,
  autoscaling_HorizontalPodAutoscaler: annotations(
    'autoscaling.alpha.kubernetes.io/',
    'behavior',
    'conditions',
    'metrics',
    'current-metrics',
  ),
  ConfigMap: annotations(
    '',
    'cluster-autoscaler.kubernetes.io/last-updated',
    'control-plane.alpha.kubernetes.io/leader',
  ),
  apps_ReplicaSet: [
    ...annotations('deployment.kubernetes.io/', 'desired-replicas', 'max-replicas'),
    ...annotations('rollout.argoproj.io/', 'desired-replicas'),
  ],
  'discovery.k8s.io_EndpointSlice': ['/metadata', '/endpoints', '/ports'],
  Endpoints: ['/metadata', '/subsets'],
};

/** JSON is YAML. */
export const STOCK_SETTINGS: Record<string, string> = Object.fromEntries([
  [
    'resource.exclusions',
    JSON.stringify(Object.entries(EXCLUDED).map(([group, kinds]) => ({ apiGroups: [group], kinds }))),
  ],
  ...Object.entries(QUIET_FIELDS).map(([kind, jsonPointers]) => [
    `resource.customizations.ignoreResourceUpdates.${kind}`,
    JSON.stringify({ jsonPointers }),
  ]),
]);
