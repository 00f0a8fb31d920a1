import { readOutputObjects } from '../../../lib/formats/output-reader';
import { fluxStatus, statusProject } from '../../features/status/support';
import { installCrds, startCluster, type TestCluster } from '../support';
import { cli, names, page, text, visit, write } from './browser';

// No controller runs here: the test applies dist/ and writes the status of its objects, under Flux's real CRDs.
let cluster: TestCluster;
const { KUBECONFIG } = process.env;

beforeAll(async () => {
  cluster = await startCluster({ name: 'eu' });
  process.env.KUBECONFIG = cluster.kubeconfig;
  await installCrds(cluster, ['flux']);
  await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'flux-system' } });
});
afterAll(async () => {
  process.env.KUBECONFIG = KUBECONFIG;
  await cluster?.stop();
});

async function setStatus(object, status) {
  const url = `${await cluster.pathOf(object)}/status`;
  expect(await cluster.request('PATCH', url, { status }, 'application/merge-patch+json')).toMatchObject({
    status: 200,
  });
}

test('a cluster shows as healthy, behind and failed, and one that cannot be asked as unknown', async () => {
  const project = statusProject(
    { engine: 'flux', source: { git: { url: 'https://git.invalid/fleet' } } },
    { 'clusters/eu/cluster.yaml': 'labels: { env: prod }\n', 'clusters/eu/app.yaml': '- name: a\n- name: b\n' },
  );
  await cli(project, 'synth');
  const first = project.commit();
  const objects = Object.entries(project.tree('dist/eu')).flatMap(([file, yaml]) => readOutputObjects(yaml, file));
  for (const object of objects) expect((await cluster.apply(object)).status).toBeLessThan(300);
  for (const deployment of objects.filter(({ kind }) => kind === 'Deployment')) {
    const pods = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await setStatus(deployment, { observedGeneration: 1, ...pods });
  }
  const kustomization = objects.find(({ kind }) => kind === 'Kustomization');
  const look = async () => {
    await visit(await write(project, '--status'));
    return page.locator('#status tbody tr').allInnerTexts();
  };
  const short = (commit) => commit.slice(0, 12);

  await setStatus(kustomization, fluxStatus(`main@sha1:${first}`));
  expect(await look()).toEqual([expect.stringMatching(`^eu\thealthy\t2 of 2\t${short(first)}\t.*${short(first)}\t$`)]);
  expect(await text('.verdict.green')).toBe('1 of 1 cluster healthy');

  project.edit('clusters/eu/app.yaml', 'name: b', '{ name: b, values: { text: new } }');
  await cli(project.write({ 'clusters/us/cluster.yaml': 'labels: { env: prod }\n' }), 'synth');
  const second = project.commit();
  expect(await look()).toEqual([
    expect.stringMatching(`^eu\tbehind\t.*\t${short(second)}\t.*${short(first)}\t`),
    expect.stringMatching(/^us\tunknown\t.*context/),
  ]);

  const message = 'Deployment/apps/b dry-run failed: <b>hunter2-x</b> is invalid';
  const refusal = { status: 'False', reason: 'ReconciliationFailed', message };
  await setStatus(kustomization, fluxStatus(`main@sha1:${first}`, refusal));
  expect((await look())[0]).toMatch(/^eu\tfailed\t.*eu\/app\/b: .*<b><secret><\/b> is invalid/s);
  expect([await text('.verdict.red'), await text('.grid th .red')]).toEqual(['0 of 2 clusters healthy', 'failed']);
  await page.selectOption('[name=state]', 'failed');
  expect(await names()).toContain('b');
  await page.click('#status a');
  expect(await text('.panel')).toMatch(/Live\s+failed.*dry-run failed/s);

  await page.setViewportSize({ width: 390, height: 700 });
  expect(await page.locator('#status .scroll').evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
});
