import { runCli } from '../support';
import { startArgo, startCluster, startGitServer, startKubelet, startPrometheus, waitFor } from './support';
import { argoFleet } from './support/argo-fleet';

jest.setTimeout(300_000);

const template = (url: string) => `
import { ApiObject } from 'cdk8s';
import { defineTemplate, prometheus, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

const query = ({ instances, oneOf }) => 'error_ratio{app=~' + oneOf(instances.map(({ name }) => name)) + '}';
const checks = { verify: [prometheus({ url: '${url}', query, max: 0.01 })], onFailure: 'rollback' };

export default defineTemplate({
  name: 'web',
  namespace: 'web',
  values: z.object({ tag: z.string().default('1.0') }),
  waves: [
    { name: 'canary', where: 'tier=canary', follow: 'head', soak: '1h', ...checks },
    { name: 'early', where: 'tier=early', ...checks },
    { name: 'rest', ...checks },
  ],
  render(scope, { values }) {
    new TemplatedDeployment(scope, 'main', { image: 'app:' + values.tag, port: 80 });
    new ApiObject(scope, 'extra', { apiVersion: 'v1', kind: 'ConfigMap' });
  },
});`;

const stops: (() => Promise<void>)[] = [];
function stopLater<T extends { stop(): Promise<void> }>(server: T): T {
  stops.push(server.stop);
  return server;
}
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

test('promote alone takes a good tag through three waves, and rolls a bad one back before the second', async () => {
  const cluster = stopLater(await startCluster({ name: 'eu', controllerManager: true }));
  stopLater(startKubelet(cluster));
  const tags = async (): Promise<Record<string, string>> => {
    const { items } = (await cluster.request('GET', '/apis/apps/v1/namespaces/web/deployments')).body;
    return Object.fromEntries(
      items.map((it) => [it.metadata.name, it.spec.template.spec.containers[0].image.slice(4)]),
    );
  };
  // The app's metrics follow the image that the cluster really runs. 1.0 has none, and 1.2 is ready but fails requests.
  const ratios = { '1.1': 0.001, '1.2': 0.3 };
  let isExporting = false;
  const metrics = async () =>
    Object.entries(isExporting ? await tags() : {}).flatMap(([app, tag]) =>
      tag in ratios ? `error_ratio{app="${app}"} ${ratios[tag]}` : [],
    );
  const prometheus = stopLater(await startPrometheus(metrics));
  const remote = await stopLater(await startGitServer()).create('waves');
  const argo = stopLater(await startArgo(cluster));

  const fleet = argoFleet('waves', cluster.env, remote);
  const { project } = fleet;
  project.write({
    'apps/web/index.ts': template(prometheus.url),
    'apps/templates.ts': "import web from './web';\nexport default [web];",
  });
  fleet.configure({ name: 'waves', delivery: { engine: 'argo', source: { git: { url: remote.url } } } });
  fleet.write('eu/cluster', { context: 'eu' });
  fleet.write('eu/web', [
    { name: 'a', labels: { tier: 'canary' } },
    { name: 'b', labels: { tier: 'early' } },
    { name: 'c' },
  ]);

  async function cli(line: string, now = Date.now()) {
    const env = { KUBECONFIG: cluster.kubeconfig, FLEET_NOW: new Date(now).toISOString() };
    const { code, stdout, stderr } = await runCli([...line.split(' '), '--json'], { cwd: project.root, env });
    if (code !== 0) throw new Error(`${line} gave ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }
  async function deliver() {
    project.commit();
    await fleet.publish();
    await argo.refresh();
  }
  /** Runs promote as a schedule would, until its result is of some kind. Any other change fails the test. */
  async function promoteUntil(pattern: RegExp, now = () => Date.now() + 7_200_000) {
    const result = await waitFor(`promote to give ${pattern}`, async () => {
      const found = await cli('promote', now());
      if (found.files.length === 0) expect(JSON.stringify(found)).toMatch(pattern);
      return found;
    });
    expect(JSON.stringify(result)).toMatch(pattern);
    if (result.files.length > 0) await deliver();
    return result;
  }
  const runs = (expected: object) => waitFor('the tags', async () => expect(await tags()).toEqual(expected) ?? true);

  await cli('release web');
  await deliver();
  await fleet.bootstrap('eu', cluster);
  await runs({ a: '1.0', b: '1.0', c: '1.0' });

  await cli('release web --set tag=1.1');
  await deliver();
  expect((await promoteUntil(/has no data/)).files).toEqual([]);
  isExporting = true;
  await promoteUntil(/"promoted":\[\{"template":"web","wave":"early"/);
  await promoteUntil(/"promoted":\[\{"template":"web","wave":"rest"/);
  await promoteUntil(/"completed":\[\{/);
  await runs({ a: '1.1', b: '1.1', c: '1.1' });

  // The canary's soak starts again with a release that only removes an object.
  const removedAt = Math.floor(Date.now() / 1000) * 1000;
  project.edit('apps/web/index.ts', "new ApiObject(scope, 'extra'", '// ');
  await cli('release web --allow-delete eu/web/a');
  await deliver();
  const { waiting } = await promoteUntil(/has been healthy on v3 since/, Date.now);
  expect(Date.parse(waiting[0].until)).toBeGreaterThanOrEqual(removedAt + 3_600_000);

  await cli('release web --set tag=1.2');
  await deliver();
  await promoteUntil(/"rolledBack":\[\{/, Date.now);
  await runs({ a: '1.1', b: '1.1', c: '1.1' });
  expect(project.git('log', '--format=%h', '-Sapp:1.2', '--', 'dist/eu/web/b.yaml', 'dist/eu/web/c.yaml')).toBe('');
  const notes = (await cli('history')).rollouts.flatMap((one) => one.notes);
  expect(notes).toEqual([
    'back to v2: v4 failed in "canary": prometheus: error_ratio{app=~"a"} is 0.3 (max 0.01)',
    'v2 was verified in rest: prometheus: error_ratio{app=~"c"} is 0.001 (max 0.01)',
    'v2 was verified in early: prometheus: error_ratio{app=~"b"} is 0.001 (max 0.01)',
    'v2 was verified in canary: prometheus: error_ratio{app=~"a"} is 0.001 (max 0.01)',
  ]);
});
