import { deepFreeze, formatPath } from '../../../../lib/core/data';
import type { KubeObject } from '../../../../lib/kubernetes/objects';
import { ClusterApi } from '../../../../lib/kubernetes/validation/cluster-api';
import { BUILT_IN_CASES, CUSTOM_CASES, core, WIDGET_CRD, widget, workload } from './cases';

function report(object, version?: string, crds: KubeObject[] = [WIDGET_CRD]) {
  return new ClusterApi(version, crds)
    .check(deepFreeze(object))
    .map(({ severity, path, message, hint }) => `${severity} ${formatPath(path)}: ${message}. ${hint}`);
}
const api = (apiVersion: string, kind: string) => ({ apiVersion, kind, metadata: { name: 'a' } });
const only = (pattern: RegExp) => [expect.stringMatching(pattern)];

test.each([...BUILT_IN_CASES, ...CUSTOM_CASES].map(([title, object, field]) => ({ title, object, field })))(
  '$title',
  ({ object, field }) => {
    const errors = report(object).filter((line) => line.startsWith('error'));
    if (field === undefined) expect(errors).toEqual([]);
    else expect(errors).toContainEqual(expect.stringContaining(`error ${field}`));
  },
);

test('an unknown field gets a suggestion, and the rules still run', () => {
  const object = core('ConfigMap', { dta: {}, metadata: { name: 'a', labels: { a: 'a b' } } });
  expect(report(object)).toEqual([
    'error dta: unknown field "dta". Did you mean "data"?',
    expect.stringContaining('error metadata.labels.a'),
  ]);
});

test('what the server would misread or drop is a warning', () => {
  expect(report(workload({ spec: { replicas: 2 ** 32 + 1 } }))).toEqual(only(/^warning .*32 bits/));
  const resources = { limits: { memory: 'Mi' } };
  expect(report(workload({ container: { resources } }))).toContainEqual(expect.stringMatching(/^warning .*as 0/));
  expect(report(widget({ spec: { bare: { a: 1 } } }))).toEqual(only(/^warning spec.bare.a.*drops/));
});

test('a field that both a schema and a rule refuse is reported once', () => {
  expect(report(workload({ container: { imagePullPolicy: 'always' } }))).toHaveLength(1);
});

test.each([
  { data: { a: 'hunter2' } },
  { stringData: { a: 20_002 } },
  { data: 'hunter2' },
  { stringData: ['hunter2'] },
])("a Secret's values are not quoted: %j", (fields) => {
  expect(report(core('Secret', fields))).toEqual([expect.not.stringMatching(/hunter2|20002/)]);
});

test('the schema of a CRD is checked at any depth', () => {
  expect(report(WIDGET_CRD)).toEqual([]);
  const crd = JSON.parse(JSON.stringify(WIDGET_CRD));
  crd.spec.versions = [crd.spec.versions[0]];
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.text.maxLenght = 1;
  expect(report(crd)).toEqual(only(/Did you mean "maxLength"/));
});

describe.each([
  ['^(?!b)', /^error spec.text: the CRD's pattern .* is not valid.*RE2/],
  ['[z-a]', /^error spec.text: the CRD's pattern .* is not valid.*RE2/],
  ['(?P<n>a)(?P<n>b)', /^warning spec.text: the CRD's pattern .* cannot be checked/],
  ['\\p{Letter}', /^warning spec.text: the CRD's pattern .* cannot be checked/],
])('the pattern %s, which does not compile', (pattern, expected) => {
  test.each([
    { pattern },
    { not: { pattern } },
    { anyOf: [{ pattern }, { minLength: 1 }] },
    { oneOf: [{ pattern }, { minLength: 1 }] },
  ])('is reported in %j', (keywords) => {
    const crd = JSON.parse(JSON.stringify(WIDGET_CRD));
    crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.text = { type: 'string', ...keywords };
    expect(report(widget({ spec: { text: 'a' } }), undefined, [crd])).toEqual(only(expected));
  });
});

describe('versions', () => {
  const odd = workload({ spec: { novel: 1 } });

  test.each([
    [undefined, 34],
    ['1.30', 30],
    ['v1.33.4-eks-1', 33],
  ])('%p is minor %p', (version, minor) => {
    expect(new ClusterApi(version, []).minor).toBe(minor);
  });

  test('a field of a later version says so', () => {
    const object = workload({ pod: { hostnameOverride: 'a' } });
    expect(report(object, '1.33')).toEqual(only(/^error .*Kubernetes 1.33 has no field .* came with 1.34/));
  });

  test('a newer version may know more', () => {
    expect(report(odd, '1.40')).toEqual(only(/^warning spec.novel.*that of 1.36/));
    expect(report(api('apps/v2', 'Deployment'), '1.40')).toEqual(only(/^warning/));
    expect(report(api('apps/v1', 'Novelty'), '1.40')).toEqual(only(/^warning/));
    expect(report(api('batch/v1beta1', 'CronJob'), '1.40')).toEqual(only(/^error/));
  });

  test('1.28 keeps what 1.29 took away', () => {
    const resources = { requests: { storage: '1Gi' }, claims: [] };
    const claim = core('PersistentVolumeClaim', { spec: { accessModes: ['ReadWriteOnce'], resources } });
    expect(report(claim, '1.28')).toEqual(only(/^warning/));
    expect(report(api('flowcontrol.apiserver.k8s.io/v1beta2', 'FlowSchema'), '1.28')).toEqual(only(/^warning/));
    expect(report(odd, '1.28')).toEqual(only(/^error/));
  });

  test.each([
    ['1.34', 'extensions/v1beta1', 'Ingress', /^error .*removed in Kubernetes 1.22. Use networking.k8s.io\/v1\./],
    ['1.34', 'autoscaling/v2beta2', 'HorizontalPodAutoscaler', /1.26. Use autoscaling\/v2\./],
    ['1.34', 'policy/v1beta1', 'PodSecurityPolicy', /1.25. .*Pod Security Admission/],
    ['1.32', 'flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', /^error .*1.32. Use flowcontrol.*\/v1\./],
    ['1.29', 'admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy', /^error .*came with 1.30.*v1beta1/],
    ['1.33', 'storage.k8s.io/v1beta1', 'VolumeAttributesClass', /^warning .*off by default/],
    ['1.34', 'v1', 'Deployment', /^error apiVersion.*Use apps\/v1\./],
    ['1.34', 'app/v1', 'Deployment', /^error apiVersion.*Use apps\/v1\./],
    ['1.34', 'v1', 'Configmap', /^error kind.*Did you mean "ConfigMap"\?/],
  ])('%s: %s %s', (version, apiVersion, kind, pattern) => {
    expect(report(api(apiVersion, kind), version)[0]).toMatch(pattern);
    expect(new ClusterApi(version, []).knows(api(apiVersion, kind))).toBe(true);
  });
});

describe('custom kinds', () => {
  test.each(['gateway.networking.k8s.io/v1', 'autoscaling.k8s.io/v1', 'example.com/v1'])('%s needs a CRD', (it) => {
    expect(new ClusterApi(undefined, [WIDGET_CRD]).knows(api(it, 'Service'))).toBe(false);
    expect(report(api(it, 'Service'))).toEqual([]);
  });

  test('a version that is unserved or deprecated names the current one', () => {
    expect(report(widget({ apiVersion: 'example.com/v1alpha1' }))).toEqual(only(/^error .*Use example.com\/v1\.$/));
    expect(report(widget({ apiVersion: 'example.com/v1beta1' }))).toEqual(only(/^warning .*Use example.com\/v1\.$/));
  });

  test('the later CRD counts, and a malformed one is named', () => {
    const versions = [{ name: 'v1', schema: { openAPIV3Schema: { required: 1 } } }];
    const later = { ...WIDGET_CRD, spec: { ...WIDGET_CRD.spec, versions } };
    expect(report(widget({}), undefined, [WIDGET_CRD, later])).toEqual(only(/^warning .*malformed/));
  });
});

describe('versions that have no server here', () => {
  const grouped = workload({ pod: { schedulingGroup: { podGroupName: 'a' } } });

  test('1.36 has its own fields and kinds, and 1.35 may have them', () => {
    const policy = api('admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy');
    for (const object of [grouped, policy]) {
      expect(report(object, '1.36')).toEqual([]);
      expect(report(object, '1.35')).toEqual(only(/^warning .*came with Kubernetes 1.35 or 1.36/));
      expect(report(object)).toEqual(only(/^error /));
    }
    expect(report(workload({ pod: { schedulingGroup: { podGroupName: 1 } } }), '1.36')).toEqual(
      only(/^error .*a string/),
    );
    expect(report(workload({ pod: { novel: 1 } }), '1.36')).toEqual(only(/^error /));
  });

  test.each(['1.35', '1.36', '1.40'])('on %s, a near miss of a field is an error', (version) => {
    for (const key of ['runAsNonroot', 'runAsNoRoot', 'runAsUsre']) {
      expect(report(workload({ pod: { securityContext: { [key]: 1 } } }), version)).toEqual(
        only(/^error .*Did you mean/),
      );
    }
  });

  test('on a newer version, a plural or another word may be a new field', () => {
    for (const key of ['nodeNames', 'hostCgroups']) {
      expect(report(workload({ pod: { [key]: 1 } }), '1.40')).toEqual(only(/^warning /));
    }
  });

  test("a Service's name may start with a digit from 1.36", () => {
    const service = core('Service', { metadata: { name: '3scale' }, spec: { ports: [{ port: 80 }] } });
    const spec = { defaultBackend: { service: { name: '3scale', port: { number: 80 } } } };
    for (const object of [service, { ...api('networking.k8s.io/v1', 'Ingress'), spec }]) {
      expect(report(object, '1.35')).toEqual(only(/^error .*starting with a letter/));
      expect(report(object, '1.36')).toEqual([]);
    }
  });
});
