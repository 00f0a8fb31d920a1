import {
  type GitServer,
  type Kubelet,
  startArgo,
  startClusters,
  startGitServer,
  startKubelet,
  type TestArgo,
  type TestCluster,
  waitFor,
} from './support';
import { type ArgoFleet, argoFleet, liveObjects } from './support/argo-fleet';
import { startRegistry } from './support/registry';

// The tests share the servers and run side by side, each with a fleet of its own. Argo CD polls by itself.
jest.setTimeout(400_000);

const stops: (() => Promise<void>)[] = [];
const crashing = new Set<string>();
let main: TestCluster;
let spoke: TestCluster;
let env: NodeJS.ProcessEnv;
let argo: TestArgo;
let gitServer: GitServer;
let registry: string;

function stopLater<T extends Pick<Kubelet, 'stop'>>(server: T): T {
  stops.push(server.stop);
  return server;
}

beforeAll(async () => {
  const all = stopLater(await startClusters(['main', 'spoke'].map((name) => ({ name, controllerManager: true }))));
  [main, spoke] = all.clusters;
  env = all.env;
  stopLater(startKubelet(main)).crash((pod) => crashing.has(pod.metadata.namespace));
  stopLater(startKubelet(spoke));
  gitServer = stopLater(await startGitServer());
  registry = stopLater(await startRegistry()).host;
  argo = stopLater(await startArgo(main, { pollSeconds: 3 }));
  await argo.addRegistry(registry);
});

afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

/** A fleet with one cluster, both named `id`. */
async function newFleet(id: string, source: 'oci' | 'git') {
  const remote = source === 'git' ? await gitServer.create(id) : undefined;
  const fleet = argoFleet(id, env, remote ?? { repository: `${registry}/${id}` });
  const delivery = remote
    ? { engine: 'argo', source: { git: { url: remote.url } } }
    : { engine: 'argo', source: { oci: { repository: `${registry}/${id}` } }, insecure: true };
  fleet.configure({ name: id, delivery });
  fleet.write(`${id}/cluster`, { context: 'main' });
  return { fleet, delivery };
}

const named = (...names: string[]) => names.map((name) => ({ name }));

async function ship(fleet: ArgoFleet, approved?: string, now?: string) {
  await fleet.commit(approved, now);
  await fleet.publish(now);
}

async function applicationsOf(cluster: string, on = argo) {
  return (await on.applications()).filter((it) => it.metadata.labels?.['cdk8s-fleet/cluster'] === cluster);
}

/** Gives a cluster's Applications an AppProject of their own. While it is paused, they compare but do not sync. */
async function setProject(name: string, { paused }: { paused: boolean }) {
  const spec = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    syncWindows: paused ? [{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] }] : [],
  };
  const object = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name, namespace: 'argocd' },
    spec,
  };
  expect((await main.apply(object)).status).toBeLessThan(300);
}

/** Waits until `check` passes, and otherwise fails with its last error and what Argo CD says. */
async function eventually(cluster: string, check: () => Promise<void>, on = argo) {
  try {
    await waitFor(cluster, () => check().then(() => true), 120_000);
  } catch (error) {
    const states = (await applicationsOf(cluster, on)).map(({ metadata, status }) => ({
      name: metadata.name,
      state: [status?.sync?.status, status?.health?.status, status?.operationState?.message, status?.conditions],
      outOfSync: status?.resources?.filter((it) => it.status !== 'Synced'),
    }));
    throw new Error(`${error}\n${JSON.stringify(states, undefined, 1)}`);
  }
}

async function statusOf(fleet: ArgoFleet, cluster: string, now?: string) {
  const args = ['status', '--json', '--cluster', cluster];
  const { code, stdout, stderr } = await fleet.cli(args, { allowFailure: true, env: { FLEET_NOW: now } });
  const { clusters } = JSON.parse(stdout || '{}');
  if (clusters === undefined) throw new Error(stderr + stdout);
  return { code, ...clusters[0] };
}

/** Waits, by asking Argo CD alone, until the cluster has these many Applications, all at rest on what is published. */
async function settled(fleet: ArgoFleet, cluster: string, count = 1, on = argo) {
  const revision = await fleet.published(cluster);
  await eventually(
    cluster,
    async () => {
      const states = (await applicationsOf(cluster, on)).map(({ status, operation }) => {
        return [status.sync.revision, status.sync.status, status.health.status, operation, status.conditions ?? []];
      });
      expect(states).toEqual(Array(count).fill([revision, 'Synced', 'Healthy', undefined, []]));
    },
    on,
  );
}

async function expectHealthy(fleet: ArgoFleet, cluster: string, count = 1, on = argo) {
  await settled(fleet, cluster, count, on);
  expect(await statusOf(fleet, cluster)).toMatchObject({ code: 0, state: 'healthy' });
}

async function uids(id: string, cluster = main): Promise<Record<string, string>> {
  const objects = Object.entries<{ metadata: { uid: string } }>(await liveObjects(cluster, id));
  return Object.fromEntries(objects.map(([key, it]) => [key, it.metadata.uid]));
}

function without(objects: Record<string, string>, gone: RegExp) {
  expect(Object.keys(objects)).toContainEqual(expect.stringMatching(gone));
  return Object.fromEntries(Object.entries(objects).filter(([key]) => !gone.test(key)));
}

async function images(id: string, cluster = main) {
  const objects = Object.values(await liveObjects(cluster, id));
  return [...new Set(objects.flatMap((it) => it.spec.template?.spec.containers[0].image ?? []))];
}

function nextImage(fleet: ArgoFleet): string {
  const image = `app:${Number(/app:(\d+)/.exec(fleet.project.read('apps/templates.ts'))?.[1]) + 1}`;
  fleet.project.edit('apps/templates.ts', /app:\d+/, image);
  return image;
}

test.concurrent.each(['oci', 'git'] as const)('a cluster follows its fleet from %s', async (id) => {
  const { fleet, delivery } = await newFleet(id, id);
  fleet.configure({ name: id, delivery: { ...delivery, project: id } });
  await setProject(id, { paused: false });
  const expiring = { name: 'brief', expiresAt: '2999-01-01T00:00:00Z' };
  fleet.write(`${id}/worker`, [...named('a', 'b', 'c'), expiring]);
  fleet.write(`${id}/tenant`, named('acme', 'bolt'));
  fleet.write(`${id}/preview`, named('pr1', 'pr2'));
  await ship(fleet);
  expect(await statusOf(fleet, id)).toMatchObject({ code: 2, state: expect.not.stringMatching(/^healthy/) });

  await fleet.bootstrap(id, main);
  await expectHealthy(fleet, id);
  const first = await uids(id);
  expect(Object.keys(first).filter((key) => key.startsWith('deployments'))).toHaveLength(8);

  // A template change: the cluster is healthy on the old revision until it has been published and synced.
  await setProject(id, { paused: true });
  const image = nextImage(fleet);
  await fleet.commit();
  expect(await statusOf(fleet, id)).toMatchObject({ code: 2, state: 'behind' });
  await fleet.publish();
  expect(await statusOf(fleet, id)).toMatchObject({ code: 2, state: 'behind' });
  const published = await fleet.published(id);
  await eventually(id, async () => expect((await applicationsOf(id))[0].status.sync.revision).toBe(published));
  const seen = await statusOf(fleet, id);
  expect(seen).toMatchObject({ code: 2, state: 'behind', wanted: published });
  expect(seen.applied).not.toBe(published);
  expect(await images(id)).toEqual(['app:1']);

  crashing.add(`${id}-acme`);
  await setProject(id, { paused: false });
  await eventually(id, async () => expect(await images(id)).toEqual([image]));
  await eventually(id, async () => {
    const { code, state, instances } = await statusOf(fleet, id);
    const ailing = instances.filter((it) => it.health !== 'healthy').map((it) => it.id);
    expect({ code, state, ailing }).toEqual({ code: 2, state: 'unhealthy', ailing: [`${id}/tenant/acme`] });
  });
  crashing.delete(`${id}-acme`);
  await expectHealthy(fleet, id);
  expect(await uids(id)).toEqual(first);

  // One instance of each template is removed, and one expires.
  fleet.write(`${id}/worker`, [...named('a', 'c'), expiring]);
  fleet.write(`${id}/tenant`, named('bolt'));
  fleet.write(`${id}/preview`, named('pr2'));
  const later = '2999-01-02T00:00:00Z';
  await ship(fleet, `${id}/preview/pr1`, later);
  await settled(fleet, id);
  const remaining = without(first, / (workers\/(b|brief)|acme\/acme|pr1|pr1\/pr1)$/);
  expect(remaining).toHaveProperty(['namespaces acme']);
  expect(await uids(id)).toEqual(remaining);
  expect(await statusOf(fleet, id, later)).toMatchObject({ code: 0, state: 'healthy' });
});

test.concurrent.each(['oci', 'git'] as const)('renaming and splitting delete no workload, from %s', async (source) => {
  const id = `split${source}`;
  const { fleet, delivery } = await newFleet(id, source);
  fleet.write(`${id}/worker`, named('a', 'b', 'c', 'd', 'e', 'f'));
  fleet.write(`${id}/tenant`, named('acme'));
  await ship(fleet);
  await fleet.bootstrap(id, main);
  await settled(fleet, id);
  let expected = await uids(id);

  /** Changes the sync objects and the template at once. Those in dist/ must then be all that there are. */
  async function reshape(split?: unknown) {
    fleet.configure({ name: `${id}-renamed`, delivery: { ...delivery, split } });
    const image = nextImage(fleet);
    await ship(fleet);
    await expectHealthy(fleet, id, fleet.applications(id).length);
    expect((await applicationsOf(id)).map((it) => it.metadata.name).sort()).toEqual(fleet.applications(id));
    expect({ split, uids: await uids(id), images: await images(id) }).toEqual({
      split,
      uids: expected,
      images: [image],
    });
  }

  await reshape();
  await reshape('template');
  expect(fleet.applications(id)).toHaveLength(4);
  if (source === 'oci') {
    await reshape({ shards: 3 });
    await reshape({ shards: 2 });
  }

  // The last instance of a split template, and one whose objects another Application made.
  fleet.project.remove(`clusters/${id}/tenant.yaml`);
  fleet.write(`${id}/worker`, named('a', 'b', 'c', 'd', 'e'));
  await ship(fleet);
  await settled(fleet, id, fleet.applications(id).length);
  expected = without(expected, / (acme\/acme|workers\/f)$/);
  expect(await uids(id)).toEqual(expected);

  await reshape();
  expect(fleet.applications(id)).toHaveLength(1);
});

test.concurrent('a cluster that is taken off its hub keeps its workloads, and is unknown once unreachable', async () => {
  const { fleet, delivery } = await newFleet('hub', 'oci');
  fleet.configure({ name: 'hub', delivery: { ...delivery, hub: 'hub' } });
  fleet.write('spoke/cluster', { context: 'spoke' });
  fleet.write('spoke/worker', named('a', 'b'));
  await argo.addCluster(spoke);
  await ship(fleet);
  await fleet.bootstrap('hub', main);
  await expectHealthy(fleet, 'spoke');
  const first = await uids('hub', spoke);
  expect(Object.keys(first)).toHaveLength(5);
  expect(await uids('hub', main)).toEqual({});

  const own = stopLater(await startArgo(spoke, { pollSeconds: 3 }));
  await own.addRegistry(registry);
  fleet.write('spoke/cluster', { context: 'spoke', delivery: { hub: false } });
  await fleet.cli(['synth', '--allow-hazard', 'spoke/_fleet/*']);
  fleet.project.commit('Leave the hub\n\nAllow-Hazard: spoke/_fleet/*');
  await fleet.publish();
  await expectHealthy(fleet, 'hub');
  await eventually('spoke', async () => expect(await applicationsOf('spoke')).toEqual([]));
  expect(await uids('hub', spoke)).toEqual(first);

  await fleet.bootstrap('spoke', spoke);
  fleet.write('spoke/worker', named('a'));
  const image = nextImage(fleet);
  await ship(fleet);
  await expectHealthy(fleet, 'spoke', 1, own);
  expect(await uids('hub', spoke)).toEqual(without(first, / workers\/b$/));
  expect(await images('hub', spoke)).toEqual([image]);

  await own.stop();
  await spoke.stop();
  expect(await statusOf(fleet, 'spoke')).toMatchObject({ code: 2, state: 'unknown' });
});

test.concurrent('status names the one instance that an admission rule refuses', async () => {
  const id = 'refused';
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const rule = {
    apiGroups: ['apps'],
    apiVersions: ['v1'],
    operations: ['CREATE', 'UPDATE'],
    resources: ['deployments'],
  };
  const expression = "!object.spec.template.spec.containers[0].env.exists(it, it.value == 'reckless')";
  const policy = {
    matchConstraints: { resourceRules: [rule] },
    validations: [{ expression, message: 'too reckless' }],
  };
  for (const [kind, spec] of [
    ['ValidatingAdmissionPolicy', policy],
    ['ValidatingAdmissionPolicyBinding', { policyName: id, validationActions: ['Deny'] }],
  ] as const) {
    const object = { apiVersion, kind, metadata: { name: id }, spec };
    expect((await main.apply(object)).status).toBe(201);
  }
  const { fleet, delivery } = await newFleet(id, 'oci');
  // w1 is a prefix of the refused one's name.
  const workers = named(...Array.from({ length: 12 }, (_, index) => `w${index}`));
  fleet.write(`${id}/worker`, workers);
  await ship(fleet);
  await fleet.bootstrap(id, main);
  await settled(fleet, id);
  const first = await uids(id);
  const shipMode = (mode: string) => {
    fleet.write(`${id}/worker`, [...workers.slice(0, 11), { name: 'w11', values: { mode } }]);
    return ship(fleet);
  };

  await shipMode('reckless');
  await eventually(id, async () => expect(JSON.stringify(await applicationsOf(id))).toContain('too reckless'));
  await eventually(id, async () => {
    const { code, state, errors } = await statusOf(fleet, id);
    expect({ code, state }).toEqual({ code: 2, state: expect.stringMatching(/^(behind|failed)$/) });
    expect(errors.filter((it) => it.instance)).toMatchObject([
      { instance: `${id}/worker/w11`, message: expect.stringContaining('too reckless') },
    ]);
  });

  await shipMode('careful');
  await expectHealthy(fleet, id);
  expect(JSON.stringify((await liveObjects(main, id))['deployments workers/w11'].spec)).toContain('careful');

  // The old Application prunes itself in a sync that fails. The new one must come all the same.
  fleet.configure({ name: 'renamed', delivery });
  await shipMode('reckless');
  await eventually(id, async () => {
    expect((await applicationsOf(id)).map((it) => it.metadata.name)).toEqual(fleet.applications(id));
  });
  await shipMode('normal');
  await expectHealthy(fleet, id);
  expect(await uids(id)).toEqual(first);
});
