import { deepFreeze, formatPath } from '../../../lib/core/data';
import { Admission } from '../../../lib/kubernetes/admission';
import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';
import {
  ADMITTED,
  claimSpec,
  core,
  enforcing,
  IN_TEAMS,
  limitRange,
  namespace,
  pod,
  policy,
  quota,
  rules,
  WORLD,
  workload,
} from './world';

function report(objects, version = '1.34') {
  const api = new ClusterApi(version, []);
  const admission = new Admission(api, deepFreeze(objects));
  const lines = objects.flatMap((object) =>
    admission
      .check(object)
      .map(({ severity, path, message }) => `${severity} ${object.metadata.name} ${formatPath(path)}: ${message}`),
  );
  return [...lines, ...api.skippedRules.map(({ message }) => message)];
}
const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
const cpu = (amount: string, name = 'a') => pod('n', {}, { resources: { limits: { cpu: amount } } }, name);

test('what the server admits passes', () => {
  for (const object of Object.values(ADMITTED).flat()) expect(report([...WORLD, object])).toEqual([]);
});

test('a saved object that is not valid here is reported, and not just left out', () => {
  const api = new ClusterApi('1.34', []);
  expect(new Admission(api, [], [quota('n', { pods: 0 }, { novel: 1 })]).check(pod('n'))).toEqual([]);
  expect(api.skippedRules).toMatchObject([
    { message: expect.stringMatching(/saved ResourceQuota\/n\/quota .*"novel"/) },
  ]);
});

describe('Pod Security', () => {
  test("a workload is refused at its template's field", () => {
    const privileged = pod('n', {}, { securityContext: { privileged: true } });
    expect(report([enforcing('n', 'baseline'), workload('CronJob', privileged)])).toEqual([
      'error a spec.jobTemplate.spec.template.spec.containers[0].securityContext.privileged: its pods would be refused: the namespace enforces the baseline Pod Security standard, which forbids true',
    ]);
    expect(report([enforcing('other', 'baseline'), namespace('n'), privileged])).toEqual([]);
  });

  test('restricted names each setting that is missing', () => {
    expect(report([enforcing('n', 'restricted'), pod('n')])).toEqual(
      like(/runAsNonRoot/, /seccompProfile/, /Escalation/, /drop/),
    );
  });

  test("the version is the label's, and at most the cluster's", () => {
    const probing = pod('n', {}, { livenessProbe: { tcpSocket: { port: 1, host: 'example.com' } } });
    expect(report([enforcing('n', 'baseline'), probing])).toEqual(like(/tcpSocket.host/));
    expect(report([enforcing('n', 'baseline', 'v1.33'), probing])).toEqual([]);
    expect(report([enforcing('n', 'baseline', 'v1.34'), probing], '1.33')).toEqual([]);
  });

  test('an annotation on the object or its namespace leaves a check out', () => {
    const skipping = (object) => ({
      ...object,
      metadata: { ...object.metadata, annotations: { 'cdk8s-fleet/skip-admission': 'a, PodSecurity' } },
    });
    expect(report([enforcing('n', 'restricted'), skipping(pod('n'))])).toEqual([]);
    expect(report([skipping(enforcing('n', 'restricted')), quota('n', { pods: 0 }), pod('n')])).toEqual(
      like(/ResourceQuota/),
    );
  });
});

describe('a quota', () => {
  test('is summed exactly over replicas and workloads, and reported once', () => {
    const apps = ['a', 'b', 'c'].map((name) => workload('Deployment', cpu('0.1', name), { replicas: 3 }));
    expect(report([quota('n', { cpu: '900m' }), ...apps])).toEqual([]);
    expect(report([quota('n', { cpu: '500m' }), ...apps])).toEqual([
      'error b spec.template: its pods would be refused: with it the namespace needs 600m of cpu, and the ResourceQuota "quota" allows 500m',
    ]);
  });

  test("counts an autoscaler's minimum, and one Job at a time", () => {
    const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' };
    const scaler = {
      ...core('HorizontalPodAutoscaler', 'a', 'n', { spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 9 } }),
      apiVersion: 'autoscaling/v2',
    };
    const objects = [
      workload('Job', cpu('1', 'j')),
      workload('CronJob', cpu('1', 'k')),
      workload('Deployment', cpu('1')),
      scaler,
    ];
    expect(report([quota('n', { pods: 3 }), ...objects])).toEqual([]);
    expect(report([quota('n', { pods: 2 }), ...objects])).toEqual(like(/^error a .*needs 3 of pods/));
  });

  test("counts a StatefulSet's claims, and the ConfigMap that every namespace gets", () => {
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claimSpec('1Gi') }];
    const set = workload('StatefulSet', pod('n'), { replicas: 3, volumeClaimTemplates });
    expect(
      report([quota('n', { 'requests.storage': '2Gi', configmaps: 1 }), set, core('ConfigMap', 'c', 'n')]),
    ).toEqual(like(/volumeClaimTemplates\[0\]: its claims .* 3Gi of requests.storage/, /2 of configmaps/));
  });

  test("needs the resources that it counts, which a LimitRange's defaults can give", () => {
    expect(report([quota('n', { 'limits.cpu': 1 }), pod('n')])).toEqual(like(/resources.limits.cpu: it is not set/));
    const range = (max) => limitRange('n', { type: 'Container', max: { cpu: max } });
    expect(report([quota('n', { 'limits.cpu': 1 }), range(1), pod('n')])).toEqual([]);
    expect(report([quota('n', { 'limits.cpu': 1 }), range(2), pod('n')])).toEqual(like(/needs 2 of limits.cpu/));
  });
});

describe('a policy', () => {
  const never = {
    validations: [{ expression: 'false', message: 'no', messageExpression: "'not ' + object.metadata.name" }],
  };

  test('denies, warns or only audits, as its binding says', () => {
    const withAction = (action) => report([...policy('p', ['pods'], never, { validationActions: [action] }), pod('n')]);
    expect(withAction('Deny')).toEqual(['error a : the ValidatingAdmissionPolicy "p" denies it: not a']);
    expect(withAction('Warn')).toEqual(like(/^warning/));
    expect(withAction('Audit')).toEqual([]);
    expect(report([policy('p', ['pods'], never)[0], pod('n')])).toEqual([]);
  });

  test('on pods sees those of a workload, with their owner', () => {
    const owned = policy('p', ['pods'], rules('has(object.metadata.ownerReferences)'));
    expect(report([...owned, workload('Deployment', pod('n')), pod('n', {}, {}, 'bare')])).toEqual(like(/^error bare/));
    expect(report([...policy('p', ['pods'], never), workload('Job', pod('n'))])).toEqual(
      like(/spec.template: its pods/),
    );
  });

  test('that reads the namespace gives no verdict on a manifest that has none yet', () => {
    const named = policy('p', ['pods'], rules("object.metadata.namespace != 'default'"));
    expect(report([...named, pod(undefined), pod('default')])).toEqual(
      like(/^error/, /not checked.*names no namespace/),
    );
  });

  test("never quotes a Secret's data", () => {
    const telling = {
      validations: [
        { expression: 'false', messageExpression: 'object.data.a' },
        { expression: 'isIP(string(ip(object.data.a)))' },
      ],
    };
    const secret = core('Secret', 'a', 'n', { data: { a: 'aHVudGVyMg==' } });
    expect(report([...policy('p', ['secrets'], telling), secret])).toEqual(
      Array(2).fill(expect.not.stringContaining('aHVudGVy')),
    );
  });

  test.each([
    ['request.userInfo', rules("request.userInfo.username == 'a'"), {}],
    [
      'request.userInfo',
      {
        ...never,
        matchConditions: [{ name: 'a', expression: 'variables.v' }],
        variables: [{ name: 'v', expression: 'has(request.userInfo.uid)' }],
      },
      {},
    ],
    ['unknown function', rules("authorizer.path('/').check('get').allowed()"), {}],
    ['namespaceObject', rules('has(namespaceObject.metadata.labels.a)'), {}],
    ['labels of a namespace', never, IN_TEAMS],
    [
      'parameters',
      { ...never, paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
      { paramRef: { name: 'a', parameterNotFoundAction: 'Deny' } },
    ],
  ])('that needs what only the cluster knows is reported once: %s', (reason, spec, binding) => {
    expect(report([...policy('p', ['pods'], spec, binding), pod('n'), pod('m')])).toEqual(
      like(new RegExp(`^the Val.* not checked.*${reason}`)),
    );
  });
});

describe('what the server and its controllers add', () => {
  const service = (spec = {}) => core('Service', 'a', 'n', { spec: { ports: [{ port: 80 }], ...spec } });
  const claim = core('PersistentVolumeClaim', 'a', 'n', { spec: claimSpec('1Gi') });

  test.each([
    ['clusterIP', service(), "object.spec.clusterIP != 'None'"],
    ['nodePort', service({ type: 'NodePort' }), 'object.spec.ports.all(p, p.nodePort > 1)'],
    ['storageClassName', claim, "object.spec.?storageClassName.orValue('') != ''"],
    ['uid', claim, 'has(object.metadata.uid)'],
    ['status', claim, "namespaceObject.status.phase == 'Active'"],
  ])('a rule that reads %s is reported as not checked', (field, object, rule) => {
    const all = [namespace('n'), ...policy('p', ['services', 'persistentvolumeclaims'], rules(rule)), object];
    expect(report(all)).toEqual(like(new RegExp(`not checked, because it reads ${field}, which the server fills in`)));
  });

  test('such a field is judged where the object sets it', () => {
    const headless = policy('p', ['services'], rules("object.spec.clusterIP != 'None'"));
    expect(report([...headless, service({ clusterIP: 'None' })])).toEqual(like(/^error.*denies/));
  });

  test.each([
    ['Deployment', 'pod-template-hash'],
    ['StatefulSet', 'controller-revision-hash'],
    ['CronJob', 'batch.kubernetes.io/job-name'],
  ])("a %s's pods have the label %s", (kind, label) => {
    const labelled = policy('p', ['pods'], rules(`'${label}' in object.metadata.labels`));
    expect(report([...labelled, workload(kind, pod('n'))])).toEqual([]);
  });

  test("a CronJob's Job and a Deployment's ReplicaSet are admitted too", () => {
    const jobs = policy('p', ['jobs'], rules('object.spec.backoffLimit < 6'));
    expect(report([...jobs, workload('CronJob', pod('n'))])).toEqual(
      like(/spec.jobTemplate: its Jobs would be refused/),
    );
    const none = quota('n', { 'count/replicasets.apps': 0 });
    expect(report([none, workload('Deployment', pod('n'))])).toEqual(like(/its ReplicaSets would be refused/));
  });

  test('a policy that covers a workload and its pods objects once', () => {
    expect(report([...policy('p', ['*'], rules('false')), workload('Deployment', pod('n'))])).toHaveLength(1);
  });
});

test('a rule for updates alone that cannot be run is reported', () => {
  const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['pods'] }];
  const spec = { matchConstraints: { resourceRules }, ...rules("request.userInfo.username == 'a'", 'false') };
  expect(report([...policy('p', [], spec), pod('n')])).toEqual(like(/not checked.*userInfo/));
});

test.each([
  'lists.range(1100).all(a, lists.range(1100).all(b, true)) || true',
  'sets.contains(lists.range(2000), lists.range(2000))',
])('%s stops at the cost limit', (rule) => {
  expect(report([...policy('p', ['pods'], rules(rule, 'lists.range(9).all(a, true)')), pod('n')])).toEqual(
    like(/cost limit/),
  );
});

test('a misspelt Pod Security label is reported', () => {
  expect(report([namespace('n', { 'pod-security.kubernetes.io/enforced': 'baseline' })])).toEqual(like(/no effect/));
});

test('a policy or a binding that the server would refuse is an error', () => {
  const api = new ClusterApi('1.34', []);
  const broken = policy('p', ['pods'], rules('true', "object.kind = 'Pod'"), { validationActions: ['Deny', 'Warn'] });
  expect(broken.flatMap((it) => api.check(it)).map(({ path }) => formatPath(path))).toEqual([
    'spec.validations[1].expression',
    'spec.validationActions',
  ]);
});

test.each([
  ['1.34', ['error']],
  ['1.35', []],
  ['1.37', []],
])('on %s, a misspelt kind is an error, and a toleration that compares gives %j', (version, expected) => {
  const severities = (object) => [...new Set(new ClusterApi(version, []).check(object).map((it) => it.severity))];
  expect(severities(core('Servcie', 'a', 'n'))).toEqual(['error']);
  expect(severities(pod('n', { tolerations: [{ key: 'a', operator: 'Gt', value: '1' }] }))).toEqual(expected);
});
