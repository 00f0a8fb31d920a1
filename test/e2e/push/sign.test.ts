import { runTool, startRegistry, type TestRegistry } from '../support';
import { CLUSTERS, digests, fleetOn, statuses } from './fixture';

jest.setTimeout(180_000);

let registry: TestRegistry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => registry?.stop());

const env = { COSIGN_PASSWORD: 'open sesame' };

test('a cluster that verifies gets only signed artifacts, until it has heard that it need not', async () => {
  const fleet = await fleetOn(registry);
  const { project } = fleet;
  project.write({ '.gitignore': '.fleet\nnode_modules\ncosign.*\n' });
  await runTool('cosign', ['generate-key-pair'], { cwd: project.root, env });
  const sign = ['--sign', '--key', project.path('cosign.key')];
  const verify = (reference: string) => {
    const flags = ['--key=cosign.pub', '--insecure-ignore-tlog', '--new-bundle-format=false', '--allow-http-registry'];
    return runTool('cosign', ['verify', ...flags, reference], { cwd: project.root, env: registry.env });
  };
  const deliver = (delivery: object) => {
    project.write({ 'clusters/a/cluster.yaml': JSON.stringify({ delivery }) });
    return fleet.resize({});
  };

  await deliver({ verify: { secretRef: 'cosign' } });
  const refusal = { code: 3, stderr: expect.stringContaining('accept only what is signed with a key: a') };
  expect(await fleet.cli(['push'])).toMatchObject(refusal);
  expect(await fleet.cli(['push', '--sign', '--dry-run'])).toMatchObject(refusal);
  expect(await fleet.cli(['push', '--sign', '--key', '', '--dry-run'])).toMatchObject({ code: 1 });
  expect(await fleet.cli(['push', ...sign], { COSIGN_PASSWORD: 'wrong' })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cosign failed, so no cluster moved.*decrypt/),
  });
  expect(await fleet.followed()).toEqual(CLUSTERS.map(() => null));

  const first = await fleet.push(sign, env);
  expect(await fleet.followed()).toEqual(digests(first));
  expect((await verify(first.clusters[0].reference)).stdout).toContain(first.clusters[0].digest);

  await deliver({});
  expect(await fleet.cli(['push'])).toMatchObject(refusal);
  const second = await fleet.push(sign, env);
  expect(statuses(second)).toEqual(['updated', 'unchanged', 'unchanged']);
  expect((await verify(second.clusters[0].reference)).stdout).toContain(second.clusters[0].digest);
  const signatures = await fleet.request(`b/manifests/${second.clusters[1].digest.replace(':', '-')}.sig`);
  expect((await signatures.json()).layers).toHaveLength(1);

  await fleet.resize({ a: 7 });
  await expect(verify((await fleet.push()).clusters[0].reference)).rejects.toThrow('no signatures found');
});
