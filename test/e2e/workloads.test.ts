import { defineTemplate, TemplatedCronJob, TemplatedJob, TemplatedStatefulSet } from 'cdk8s-fleet';
import { filesOf, fleetOf } from '../build-fleet';
import { startCluster, type TestCluster, waitFor } from './support';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster({ controllerManager: true });
});
afterAll(() => cluster?.stop());

const image = 'registry.example.com/app:1';
const shared = { image, port: 8080, config: { A: 'a' }, serviceAccount: true, sidecars: [{ name: 'proxy', image }] };

/** Applies one instance with the longest name, in a namespace that takes only `restricted` pods. Gives its objects. */
async function deploy(namespace: string, Workload, props, instance = {}) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } });
  const template = defineTemplate({
    name: 'app',
    namespace,
    render: (scope) => void new Workload(scope, 'main', { template: shared, ...props }),
  });
  const name = 'a'.repeat(52);
  const { objects } = filesOf(fleetOf(template, [template.instance(name, instance)]))[`one/app/${name}`];
  const live = {};
  for (const object of objects) {
    const { status, body } = await cluster.apply(object);
    expect(status < 300 ? 'accepted' : body.message).toBe('accepted');
    live[object.kind] = body;
  }
  return live;
}

const list = async (namespace: string, resource: string, group = 'api/v1') =>
  (await cluster.request('GET', `/${group}/namespaces/${namespace}/${resource}`)).body.items;
const firstPod = (namespace: string) => waitFor('a pod', async () => (await list(namespace, 'pods'))[0]);

test('a StatefulSet gets a pod and its claims, and takes changes to everything around them', async () => {
  const data = { storage: '1Gi', mountPath: '/data' };
  const logs = { storage: '1Gi', mountPath: '/logs' };
  const first = await deploy('stateful', TemplatedStatefulSet, { volumeClaims: { data, logs } });
  expect((await firstPod('stateful')).spec.subdomain).toBe(first.StatefulSet.spec.serviceName);
  expect(await list('stateful', 'persistentvolumeclaims')).toHaveLength(2);

  const changes = {
    volumeClaims: { logs, data: { ...data, mountPath: '/var/data' } },
    labels: { team: 'a' },
    config: { A: 'b' },
    service: { type: 'NodePort' },
    ingress: 'db.example.com',
    resources: { requests: { cpu: '1' } },
    autoscaling: { maxReplicas: 3 },
    disruptionBudget: { maxUnavailable: 1 },
  };
  const second = await deploy('stateful', TemplatedStatefulSet, changes, { labels: { tier: 'gold' } });
  expect(second.StatefulSet.metadata).toMatchObject({ uid: first.StatefulSet.metadata.uid, generation: 2 });
});

test("a CronJob's Job gets a pod, and the CronJob takes a change in place", async () => {
  const first = await deploy('cron', TemplatedCronJob, { schedule: '0 3 29 2 *', timeZone: 'Europe/Berlin' });
  await cluster.kubectl(['create', 'job', 'now', `--from=cronjob/${first.CronJob.metadata.name}`, '--namespace=cron']);
  expect((await firstPod('cron')).spec.initContainers).toMatchObject([{ name: 'proxy', restartPolicy: 'Always' }]);
  const second = await deploy('cron', TemplatedCronJob, { schedule: '0 4 29 2 *', config: { A: 'b' } });
  expect(second.CronJob.metadata.uid).toBe(first.CronJob.metadata.uid);
});

test('a Job is the same Job until its spec or its configuration changes, and no change is refused', async () => {
  const uidOf = async (props, instance?) => (await deploy('job', TemplatedJob, props, instance)).Job.metadata.uid;
  const first = await uidOf({});
  expect((await firstPod('job')).metadata.ownerReferences[0].uid).toBe(first);
  expect(await uidOf({}, { labels: { tier: 'gold' }, annotations: { note: 'a' } })).toBe(first);
  expect(await uidOf({ spec: { suspend: true } })).toBe(first);
  expect(await uidOf({})).toBe(first);

  const patches = [{ target: { kind: 'ConfigMap' }, patch: { data: { A: 'patched' } } }];
  const others = [
    await uidOf({ image: 'registry.example.com/app:2' }),
    await uidOf({ config: { A: 'b' } }),
    await uidOf({ podLabels: { a: 'b' } }),
    await uidOf({ spec: { completionMode: 'Indexed', completions: 3 } }),
    await uidOf({}, { patches }),
  ];
  expect(new Set([first, ...others]).size).toBe(6);
});
