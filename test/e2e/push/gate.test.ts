import { CONFIG, contentDigestOf, MANIFEST_TYPE, packLayer, writeManifest } from '../../../lib/oci/artifact';
import { RegistryClient } from '../../../lib/oci/registry';
import { startRegistry, type TestRegistry } from '../support';
import { fleetOn, statuses } from './fixture';

let registry: TestRegistry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => registry?.stop());

async function published() {
  const fleet = await fleetOn(registry);
  await fleet.push();
  /** Expects this exit code and that no tag moves, and gives the messages. */
  async function stopped(code: number, ...args: string[]) {
    const before = await fleet.followed();
    const result = await fleet.cli(['push', ...args]);
    expect(result).toMatchObject({ code });
    expect(await fleet.followed()).toEqual(before);
    return result.stderr;
  }
  return { ...fleet, stopped };
}

test('the gate counts all clusters together, and takes a flag', async () => {
  const fleet = await published();
  await fleet.resize({ a: 4, b: 4, c: 4 });
  expect(await fleet.stopped(3)).toContain('6 instances would lose objects, more than 5 in all');
  await fleet.stopped(3, '--force');
  await fleet.stopped(3, '--dry-run');
  expect(await fleet.stopped(3, '--allow-delete', 'a/web/*')).toContain('4 instances of 18 of "web"');
  expect(statuses(await fleet.push(['--allow-delete', 'a/web/*,b/web/*']))).toEqual(['updated', 'updated', 'updated']);
});

test('a trailer counts for a cluster until that cluster is published', async () => {
  const fleet = await published();
  await fleet.resize({ a: 1 }, 'Shrink\n\nAllow-Delete: */web/*');
  fleet.project.commit('Something else');
  expect(statuses(await fleet.push())).toEqual(['updated', 'unchanged', 'unchanged']);
  await fleet.resize({ a: 0, b: 5 });
  expect(await fleet.stopped(3)).toContain('the cluster "a" would be emptied');
});

test('the gate covers hand-written files', async () => {
  const fleet = await published();
  const claim =
    'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: db, namespace: web }\nspec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }\n';
  fleet.project.write({ 'dist/a/db.yaml': claim }).commit();
  await fleet.push();
  fleet.project.remove('dist/a/db.yaml').write({ 'dist/a/extra/db.yml': claim }).commit();
  await fleet.push();
  fleet.project.remove('dist/a/extra').commit();
  expect(await fleet.stopped(3)).toContain('Allow-Data-Loss: a/_fleet/extra-db');
  fleet.project.commit('Drop it\n\nAllow-Data-Loss: a/_fleet/extra-db');
  expect(statuses(await fleet.push())[0]).toBe('updated');
});

test('a foreign or unreadable artifact is a failure, whatever the flags', async () => {
  const fleet = await published();
  const client = new RegistryClient();
  const repository = client.repository({ repository: `${registry.host}/${fleet.name}/a`, insecure: true });
  const files = new Map([['broken.yaml', Buffer.from('kind: [')]]);
  const [layer, junk, content] = [await packLayer(files), Buffer.from('junk'), contentDigestOf(files)];
  for (const blob of [CONFIG, layer, junk]) await repository.putBlob(blob);
  const cases: [Buffer, string][] = [
    [Buffer.from(String(writeManifest('a', content, layer, {})).replaceAll('cdk8s-fleet.', 'x.')), 'push did not make'],
    [writeManifest('b', content, layer, {}), 'the artifact of the cluster "b"'],
    [writeManifest('a', content, junk, {}), 'cannot be read'],
    [writeManifest('a', contentDigestOf(new Map()), layer, {}), 'do not match its manifest'],
  ];
  await fleet.resize({ b: 7 });
  for (const [manifest, message] of cases) {
    await repository.putManifest('latest', manifest, MANIFEST_TYPE);
    expect(await fleet.stopped(1, '--force', '--allow-delete', '**')).toContain(message);
  }
  // Nobody can tell what replacing a hand-written file that does not parse removes.
  await repository.putManifest('latest', writeManifest('a', content, layer, {}), MANIFEST_TYPE);
  expect(await fleet.stopped(3, '--force', '--allow-delete', '**')).toContain('broken.yaml');
  client.close();
});

test('a new tag has nothing published, so the gate compares with the last commit at the old one', async () => {
  const fleet = await published();
  const { project } = fleet;
  project.write({
    'clusters/index.ts': project.read('clusters/index.ts').replace('{"repository"', '{"tag":"v2","repository"'),
  });
  await fleet.synth({ FLEET_ALLOW_HAZARD: '**' });
  project.commit('Move\n\nAllow-Hazard: */_fleet/sync');
  await fleet.resize({ a: 1 });
  const refusal = await fleet.stopped(3);
  expect(refusal).toContain('Allow-Delete: a/web/');
  expect(refusal).not.toContain('Allow-Hazard');
  project.commit('Approve\n\nAllow-Delete: a/web/*');
  expect(statuses(await fleet.push())).toEqual(['created', 'created', 'created']);
});
