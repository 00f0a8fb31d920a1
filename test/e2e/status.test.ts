import * as fs from 'node:fs';
import { listContexts, listObjects } from '../../lib/exec/kubectl';
import { readOutputObjects } from '../../lib/formats/output-reader';
import { fluxStatus, statusProject } from '../features/status/support';
import { runCli, type TempProject } from '../support';
import {
  installCrds,
  type Kubelet,
  startCluster,
  startKubelet,
  startRegistry,
  type TestCluster,
  type TestRegistry,
  waitFor,
} from './support';

// Flux's controllers do not run here: the test applies dist/ and writes their status, under their real CRDs.
let cluster: TestCluster;
let registry: TestRegistry;
let kubelet: Kubelet;
let project: TempProject;
const { KUBECONFIG } = process.env;

beforeAll(async () => {
  cluster = await startCluster({ name: 'eu', controllerManager: true });
  registry = await startRegistry({ tls: true });
  kubelet = startKubelet(cluster);
  process.env.KUBECONFIG = cluster.kubeconfig;
  project = statusProject(
    { engine: 'flux', source: { oci: { repository: `${registry.host}/acme` } } },
    { 'clusters/eu/cluster.yaml': 'labels: { env: prod }\n', 'clusters/eu/app.yaml': '- name: a\n- name: b\n' },
  );
  fs.copyFileSync(registry.caFile, project.path('ca.pem'));
  await cli('synth');
});
afterAll(async () => {
  process.env.KUBECONFIG = KUBECONFIG;
  await Promise.all([kubelet?.stop(), registry?.stop(), cluster?.stop()]);
});

async function cli(...args) {
  const result = await runCli([...args, '--json'], { cwd: project.root, env: registry.env });
  expect(result).toMatchObject({ code: 0 });
  return JSON.parse(result.stdout);
}

async function look(...args) {
  const options = { cwd: project.root, env: registry.env };
  const { code, stdout } = await runCli(['status', '--json', '--ca-file', 'ca.pem', ...args], options);
  const [eu] = JSON.parse(stdout).clusters;
  expect(code).toBe(eu.state === 'healthy' ? 0 : 2);
  return eu;
}

const objects = () => Object.entries(project.tree('dist/eu')).flatMap(([file, text]) => readOutputObjects(text, file));
const push = async () => (await cli('push', '--force', '--ca-file', 'ca.pem')).clusters[0].digest;

async function patch(kind, body, subresource = '') {
  const url = await cluster.pathOf(objects().find((object) => object.kind === kind));
  expect(await cluster.request('PATCH', url + subresource, body, 'application/merge-patch+json')).toMatchObject({
    status: 200,
  });
}

async function reconcile(digest) {
  for (const object of objects()) expect((await cluster.apply(object)).status).toBeLessThan(300);
  await patch('Kustomization', { status: fluxStatus(`latest@${digest}`) }, '/status');
}

const failureOf = (listing) =>
  listObjects({ context: 'eu', resources: ['pods'], timeoutMs: 30_000, ...listing }).catch(({ reason }) => reason);

test("kubectl's failures are told apart", async () => {
  expect(await listContexts()).toEqual(['eu']);
  expect(await failureOf({})).toEqual([]);
  await expect(listObjects({ context: 'us', resources: ['pods'], timeoutMs: 30_000 })).rejects.toMatchObject({
    reason: 'unknown-context',
    problems: [{ message: 'the context "us" is not in the kubeconfig' }],
  });
  expect(await failureOf({ resources: ['pods', 'topics.example.com'] })).toBe('not-served');
  project.write({
    'nobody.kubeconfig': (await cluster.kubectl(['config', 'view', '--raw', '--flatten'])).stdout.replace(
      /^( +)token:/m,
      '$1as: nobody\n$1token:',
    ),
  });
  process.env.KUBECONFIG = project.path('nobody.kubeconfig');
  const reason = await failureOf({});
  process.env.KUBECONFIG = cluster.kubeconfig;
  expect(reason).toBe('forbidden');
});

test('follows a cluster from nothing to healthy, through a change and through failures', async () => {
  expect(await look()).toMatchObject({ state: 'unknown', reason: expect.stringContaining('does not serve a kind') });
  await installCrds(cluster, ['flux']);
  await cluster.kubectl(['create', 'namespace', 'flux-system']);
  expect(await look()).toMatchObject({ state: 'behind', reason: expect.stringContaining('dist/ is not pushed') });
  const first = await push();
  expect(await look()).toMatchObject({ state: 'behind', wanted: first, reason: expect.stringContaining('bootstrap') });

  await reconcile(first);
  const before = await look('--wait', '--timeout', '60s');
  expect(before).toMatchObject({ state: 'healthy', current: true, wanted: first, applied: first });

  // The server's times are in whole seconds.
  const lastSince = Math.max(...before.instances.map(({ healthySince }) => Date.parse(healthySince)));
  await waitFor('the next second', async () => Date.now() > lastSince + 1000);
  project.edit('clusters/eu/app.yaml', 'name: b', '{ name: b, labels: { team: x } }');
  await cli('synth');
  expect((await look()).reason).toContain('dist/ is not pushed');
  const second = await push();
  expect(await look()).toMatchObject({ state: 'behind', wanted: second, applied: first });
  await reconcile(second);
  const [a, b] = (await look()).instances;
  expect(a.healthySince).toBe(before.instances[0].healthySince);
  expect(Date.parse(b.healthySince)).toBeGreaterThan(lastSince);

  kubelet.crash(({ metadata }) => metadata.name.startsWith('b-'));
  await waitFor('the crash loop', async () => (await look()).instances[1].reason?.includes('CrashLoopBackOff'));
  await cluster.kubectl(['delete', 'configmap', '--namespace=apps', '--selector=cdk8s-fleet/instance=a']);
  expect((await look()).instances).toMatchObject([{ health: 'missing' }, { health: 'unhealthy' }]);

  const refusal = { status: 'False', reason: 'ReconciliationFailed', message: 'Deployment/apps/b dry-run failed: no' };
  await patch('Kustomization', { status: fluxStatus(`latest@${first}`, refusal) }, '/status');
  expect(await look()).toMatchObject({ state: 'failed', current: false, errors: [{ instance: 'eu/app/b' }] });
  const denial = { ...refusal, reason: 'AuthenticationFailed', message: 'denied' };
  await patch('OCIRepository', { status: { conditions: fluxStatus('', denial).conditions } }, '/status');
  expect(await look()).toMatchObject({ state: 'failed', errors: [{ message: 'denied' }] });
  await patch('OCIRepository', { spec: { suspend: true } });
  expect(await look()).toMatchObject({ state: 'unknown', reason: expect.stringContaining('suspended') });
});

test('a registry or a cluster that is down is unknown', async () => {
  await registry.stop();
  expect(await look()).toMatchObject({ state: 'unknown', reason: expect.stringContaining('cannot be read') });
  await cluster.stop();
  process.env.KUBECONFIG = project.path('nobody.kubeconfig');
  expect(await look()).toMatchObject({ state: 'unknown', reason: expect.stringContaining('cannot be reached') });
});
