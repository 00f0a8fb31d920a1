import { JsonPatch, Testing } from 'cdk8s';
import {
  ClusterFleet,
  defineTemplate,
  TemplatedCronJob,
  TemplatedDeployment,
  TemplatedJob,
  TemplatedStatefulSet,
} from 'cdk8s-fleet';
import { podOf } from '../../lib/kubernetes/pod-template';
import { filesOf, fleetOf } from '../build-fleet';
import { image, newChart } from './support';

const WORKLOADS = [
  ['Deployment', TemplatedDeployment, {}],
  ['StatefulSet', TemplatedStatefulSet, {}],
  ['CronJob', TemplatedCronJob, { schedule: '@daily' }],
  ['Job', TemplatedJob, {}],
];

function synth(Workload, props, change = (_construct) => {}) {
  const chart = newChart();
  const construct = new Workload(chart, 'app', { image, ...props });
  change(construct);
  const objects = Testing.synth(chart);
  const main = objects.find(podOf);
  const template = (main.spec.jobTemplate ?? main).spec.template;
  return { construct, objects, main, template, pod: template.spec };
}

function fieldsOfFailure(Workload, props, change?) {
  try {
    synth(Workload, props, change);
  } catch (thrown) {
    return thrown.problems.map(({ field }) => field);
  }
  return [];
}

describe.each(WORKLOADS)('a %s', (kind, Workload, needed) => {
  const props = { ...needed, port: 80, config: { A: 'a' }, files: { '/etc/a': 'a' }, serviceAccount: true };
  const hashOf = (more) =>
    synth(Workload, { ...props, ...more }).template.metadata.annotations?.['cdk8s-fleet/config-hash'];

  test('has the pod of a Deployment, with its safe defaults', () => {
    const { main, pod } = synth(Workload, props);
    const { restartPolicy: _, ...shared } = pod;
    expect(main.kind).toBe(kind);
    expect(shared).toEqual(synth(TemplatedDeployment, { ...props, schedule: undefined }).pod);
    expect(pod.securityContext.runAsNonRoot).toBe(true);
  });

  test('has a hash of its configuration', () => {
    expect(hashOf({})).toMatch(/^[0-9a-f]{16}$/);
    expect(hashOf({ config: { A: 'b' } })).not.toBe(hashOf({}));
    expect(hashOf({ restartOnConfigChange: false })).toBeUndefined();
  });

  test('exposes its port, selector and ServiceAccount', () => {
    const { construct, template } = synth(Workload, props);
    expect([construct.port, construct.serviceAccountName]).toEqual([80, 'app']);
    expect(construct.selector).toEqual({ matchLabels: template.metadata.labels });
  });

  test('refuses a role when it has no ServiceAccount', () => {
    expect(() => synth(Workload, needed).construct.toSubjectConfiguration()).toThrow('has no ServiceAccount');
  });
});

test('workloads of one name and different kinds never select each other', () => {
  const labels = WORKLOADS.flatMap(([, Workload, needed]) =>
    Object.keys(synth(Workload, needed).template.metadata.labels),
  );
  expect(new Set(labels).size).toBe(4);
});

test.each(WORKLOADS.slice(1))("a %s's name leaves room for what is added to it", (_kind, Workload, needed) => {
  expect(fieldsOfFailure(Workload, { ...needed, name: 'a'.repeat(52) })).toEqual([]);
  expect(fieldsOfFailure(Workload, { ...needed, name: 'a'.repeat(53) })).toEqual(['name']);
});

describe('a StatefulSet', () => {
  const data = { storage: '1Gi', mountPath: '/data' };

  test('has a headless Service beside the ordinary one, and mounts its claims', () => {
    const { construct, objects, main, pod } = synth(TemplatedStatefulSet, {
      port: 5432,
      service: { port: 80 },
      volumeClaims: { data },
    });
    const services = objects.filter(({ kind }) => kind === 'Service');
    expect(services.map(({ metadata, spec }) => [metadata.name, spec.clusterIP, spec.ports[0].port])).toEqual([
      ['app-headless', 'None', 5432],
      ['app', undefined, 80],
    ]);
    expect([main.spec.serviceName, construct.headlessServiceName, construct.service.port]).toEqual([
      'app-headless',
      'app-headless',
      80,
    ]);
    expect(main.spec.volumeClaimTemplates).toEqual([
      {
        metadata: { name: 'data' },
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      },
    ]);
    expect(pod.containers[0].volumeMounts).toEqual([{ name: 'data', mountPath: '/data' }]);
  });

  test('can refer to a headless Service that exists', () => {
    const { objects, main } = synth(TemplatedStatefulSet, { headlessService: 'peers' });
    expect([objects.length, main.spec.serviceName]).toEqual([1, 'peers']);
  });

  test.each([
    [{ volumeClaims: { data: { mountPath: '/data' } } }, 'volumeClaims.data.storage'],
    [{ volumeClaims: { data: { storage: '1Gi' } } }, 'volumeClaims.data'],
    [{ volumeClaims: { data: '1Gi' } }, 'volumeClaims.data'],
    [{ volumeClaims: { data: { ...data, size: '1Gi' } } }, 'volumeClaims.data.size'],
    [{ volumeClaims: { data }, volumes: { data: { emptyDir: {} } } }, 'volumeClaims.data'],
    [{ updateStrategy: { type: 'OnDelete', rollingUpdate: {} } }, 'updateStrategy.rollingUpdate'],
    [{ name: '1st' }, 'headlessService'],
    [{ strategy: {} }, 'strategy'],
  ])('refuses %j', (props, field) => {
    expect(fieldsOfFailure(TemplatedStatefulSet, props)).toEqual([field]);
  });
});

describe('a CronJob', () => {
  test('does not overlap itself unless told to, and has no Service', () => {
    const { objects, main } = synth(TemplatedCronJob, {
      schedule: '@daily',
      port: 80,
      job: { ttlSecondsAfterFinished: 60 },
    });
    expect(objects).toHaveLength(1);
    expect(main.spec).toMatchObject({
      concurrencyPolicy: 'Forbid',
      jobTemplate: { spec: { ttlSecondsAfterFinished: 60 } },
    });
    const allowed = synth(TemplatedCronJob, { schedule: '@daily', spec: { concurrencyPolicy: 'Allow' } });
    expect(allowed.main.spec.concurrencyPolicy).toBe('Allow');
  });

  test('needs a schedule', () => {
    expect(fieldsOfFailure(TemplatedCronJob, {})).toEqual(['schedule']);
  });
});

describe('a Job', () => {
  const nameOf = (props, change?) => synth(TemplatedJob, { config: { A: 'a' }, ...props }, change).main.metadata.name;
  const patch = (path, value) => (job) => job.apiObject.addJsonPatch(JsonPatch.add(path, value));

  test('keeps its name in every version of this library, or it would run again', () => {
    expect(nameOf({})).toBe('app-6a94bb0d');
  });

  test('gets a new name when its spec or its configuration changes', () => {
    const names = [
      nameOf({}),
      nameOf({ image: 'app:2' }),
      nameOf({ config: { A: 'b' } }),
      nameOf({ spec: { completions: 2 } }),
      nameOf({ restartOnConfigChange: false }),
      nameOf({}, patch('/spec/template/spec/hostname', 'a')),
    ];
    expect(new Set(names).size).toBe(names.length);
  });

  test('keeps its name when it is labelled or suspended', () => {
    expect(nameOf({ labels: { a: 'b' }, annotations: { a: 'b' }, spec: { suspend: true } })).toBe(nameOf({}));
  });

  test('refuses a time to live, also from a patch', () => {
    const fields = ['spec.ttlSecondsAfterFinished'];
    expect(fieldsOfFailure(TemplatedJob, { spec: { ttlSecondsAfterFinished: 0 } })).toEqual(fields);
    expect(fieldsOfFailure(TemplatedJob, {}, patch('/spec/ttlSecondsAfterFinished', 60))).toEqual(fields);
  });

  test('ends although it has a sidecar', () => {
    const { pod } = synth(TemplatedJob, {
      sidecars: [{ name: 'proxy', image }],
      initContainers: [{ name: 'setup', image }],
    });
    expect(pod).toMatchObject({ restartPolicy: 'Never', containers: [{ name: 'main' }] });
    expect(pod.initContainers.map(({ name, restartPolicy }) => [name, restartPolicy])).toEqual([
      ['setup', undefined],
      ['proxy', 'Always'],
    ]);
    expect(fieldsOfFailure(TemplatedJob, { pod: { restartPolicy: 'Always' } })).toEqual(['pod.restartPolicy']);
  });
});

test('in a fleet, a Job is named once, after the patches, and a ClusterFleet gives the same name', () => {
  const template = defineTemplate({
    name: 'task',
    render: (scope) => void new TemplatedJob(scope, 'main', { image, config: { A: 'a' } }),
  });
  const fleetWith = (patches) => fleetOf(template, [template.instance('a', { patches })]);
  const jobIn = (objects) => objects.find(({ kind }) => kind === 'Job').metadata.name;
  const names = [
    [],
    [{ target: { kind: 'Job', name: 'a' }, patch: { spec: { backoffLimit: 1 } } }],
    [{ target: { kind: 'ConfigMap' }, patch: { data: { A: 'b' } } }],
  ].map((patches) => jobIn(filesOf(fleetWith(patches))['one/task/a'].objects));
  expect(names).toEqual(Array(3).fill(expect.stringMatching(/^a-[0-9a-f]{8}$/)));
  expect(new Set(names).size).toBe(3);
  expect(jobIn(Testing.synth(new ClusterFleet(Testing.app(), 'fleet', fleetWith([])).chart('one')))).toBe(names[0]);
});
