import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';

const crd = (group: string, kind: string) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: { group, names: { kind } },
});
const api = new ClusterApi('1.33', [
  crd('cert-manager.io', 'Certificate'),
  crd('eks.aws.upbound.io', 'Cluster'),
  crd('gateway.networking.k8s.io', 'TCPRoute'),
]);
const check = (apiVersion: string, kind: string, rest = {}) =>
  api.check({ apiVersion, kind, metadata: { name: 'a' }, ...rest });

test.each([
  ['networking.k8.io/v1', 'Ingress', '"networking.k8s.io/v1"'],
  ['netwroking.k8s.io/v1', 'NetworkPolicy', '"networking.k8s.io/v1"'],
  ['networking.kubernetes.io/v1', 'Ingress', '"networking.k8s.io/v1"'],
  ['rbac.k8s.io/v1', 'Role', '"rbac.authorization.k8s.io/v1"'],
  ['rbac.authorisation.k8s.io/v1', 'Role', '"rbac.authorization.k8s.io/v1"'],
  ['apps.k8s.io/v1', 'Deployment', '"apps/v1"'],
  ['core.k8s.io/v1', 'Service', '"v1"'],
  ['cert-manger.io/v1', 'Certificate', '"cert-manager.io/v1"'],
  ['cert-manager.io/v1', 'certificates', '"Certificate"'],
  ['Example.com/v1', 'Widget', 'lower case'],
  ['example.com/', 'Widget', 'lower case'],
])('%s %s is an error', (apiVersion, kind, hint) => {
  expect(check(apiVersion, kind)).toMatchObject([{ severity: 'error', hint: expect.stringContaining(hint) }]);
});

test.each([
  ['apps.kruise.io/v1beta1', 'StatefulSet'],
  ['batch.volcano.sh/v1alpha1', 'Job'],
  ['serving.knative.dev/v1', 'Service'],
  ['crd.projectcalico.org/v1', 'NetworkPolicy'],
  ['networking.gke.io/v1', 'ManagedCertificate'],
  ['networking.x-k8s.io/v1alpha1', 'Gateway'],
  ['gateway.networking.k8s.io/v1alpha2', 'TLSRoute'],
  ['ecs.aws.upbound.io/v1beta1', 'Cluster'],
])('%s %s is another kind', (apiVersion, kind) => {
  expect(check(apiVersion, kind)).toEqual([]);
});

test('an object that etcd would not store is an error, but escapes in a ConfigMap take no room there', () => {
  const ofSize = (bytes: number) => check('example.com/v1', 'Widget', { spec: 'x'.repeat(bytes) });
  expect(ofSize(1_500_000)).toEqual([]);
  expect(ofSize(2_000_000)).toMatchObject([{ severity: 'error', hint: expect.stringContaining('1.5 MiB') }]);
  expect(check('v1', 'ConfigMap', { data: { a: '"'.repeat(1_000_000) } })).toEqual([]);
});
