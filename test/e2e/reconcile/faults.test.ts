import { fleetSource, remoteWith } from '../../features/reconcile/support';
import { GIT_ENV } from '../../support/temp-project';
import { REPO_ROOT, run, startRegistry, waitFor } from '../support';
import { type Reconciler, startReconciler } from '../support/reconciler';

const started: { stop(signal?: NodeJS.Signals): Promise<unknown> }[] = [];
afterAll(() => Promise.all(started.map((one) => one.stop('SIGKILL'))));

const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000)';
const source = (name: string, body: string) => `{ name: '${name}', template: web, from: async () => { ${body} } }`;
const withSources = (...sources: string[]) => fleetSource([], `...{ discovery: [${sources.join(', ')}] }`);
const statusOf = async ({ url }: Reconciler, path: string) => (await fetch(url + path)).status;

test('one pass outlives a source that ends its process, and publishes what it has pushed', async () => {
  const registry = await startRegistry();
  started.push(registry);
  const delivery = `delivery: { engine: 'flux', insecure: true, source: { oci: { repository: '${registry.host}/acme' } } }`;
  const sources = [source('crash', 'process.exit(7)'), source('good', "return [{ cluster: 'eu', name: 'a' }]")];
  const { clone, remote } = remoteWith({
    'clusters/index.ts': fleetSource([], `${delivery}, ...{ discovery: [${sources}] }`),
  });
  const { code, stdout, stderr } = await run(
    process.execPath,
    [`${REPO_ROOT}/bin/cdk8s-fleet.js`, 'reconcile', '--skip=record'],
    { cwd: clone.root, env: { ...GIT_ENV, DOCKER_CONFIG: clone.path('.fleet/docker') }, allowFailure: true },
  );
  expect(stderr).toContain('its process ended with the exit code 7');
  expect({ code, stdout }).toEqual({ code: 1, stdout: 'Pushed 1 commit. Not done: discover crash.\n' });
  const headers = { accept: 'application/vnd.oci.image.manifest.v1+json' };
  const manifest = await (await fetch(`http://${registry.host}/v2/acme/eu/manifests/latest`, { headers })).text();
  expect(manifest).toContain(remote.git('rev-parse', 'main'));
});

test('with --watch, a source that hangs delays no deadline, and a broken commit stops only readiness', async () => {
  const { clone, push, filesIn } = remoteWith({ 'clusters/index.ts': withSources(source('hang', BLOCK)) });
  const reconciler = await startReconciler(clone.root, GIT_ENV, ['--interval=1s']);
  started.push(reconciler);
  const { said } = reconciler;
  await waitFor('readiness', async () => (await statusOf(reconciler, '/readyz')) === 200);
  const soon = new Date(Date.now() + 2000).toISOString();
  push({ 'clusters/eu/web.yaml': `- name: kept\n- name: brief\n  expiresAt: ${soon}\n` });
  await said(/expire: expired eu\/web\/brief/);
  expect(filesIn('dist/eu/web')).toEqual(['dist/eu/web/kept.yaml']);
  expect(reconciler.log()).not.toContain('discover hang');

  push({ 'clusters/index.ts': 'export default (' });
  await said(/fetch: failed, and is tried again in \ds\nerror: .*\n {2}at clusters\/index\.ts:1/);
  expect([await statusOf(reconciler, '/healthz'), await statusOf(reconciler, '/readyz')]).toEqual([200, 503]);
  expect(await reconciler.metrics()).toMatchObject({ commits_total: 1, 'task_failing{task="fetch"}': 1 });
  push({ 'clusters/index.ts': fleetSource() });
  await said(/fetch: works again/);
  // The source is still blocked, and is ended when the grace runs out.
  expect(await reconciler.stop()).toBe(0);
});
