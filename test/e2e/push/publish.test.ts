import fs from 'node:fs';
import path from 'node:path';
import { publishedState } from '../../../lib/features/push';
import { RegistryClient } from '../../../lib/oci/registry';
import { mockProxy, named } from '../../oci/mock-proxy';
import { tempProject } from '../../support';
import { REPO_ROOT, type RegistryOptions, run, runTool, startRegistry, type TestRegistry } from '../support';
import { digests, fleetOn, statuses } from './fixture';

const NOTE = 'apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: { name: note, namespace: web }\r\n';

async function pull(registry: TestRegistry, reference: string) {
  const folder = tempProject();
  fs.mkdirSync(folder.path('out'));
  const flags = ['--output', folder.path('out'), ...(registry.caFile ? [] : ['--insecure-registry'])];
  await runTool('flux', ['pull', 'artifact', `oci://${reference}`, ...flags], { env: registry.env });
  return Object.entries(folder.tree('out')).map(([file, text]) => [file.replace(/^out\//, ''), text]);
}
const filesOf = (project: ReturnType<typeof tempProject>, cluster: string) =>
  Object.entries(project.tree(`dist/${cluster}`)).map(([file, text]) => [file.replace(`dist/${cluster}/`, ''), text]);

test.each<RegistryOptions>([{}, { auth: 'basic' }, { auth: 'token', tls: true }])(
  'flux pulls back exactly what was pushed to a registry with %j',
  async (options) => {
    const registry = await startRegistry(options);
    try {
      const fleet = await fleetOn(registry);
      fleet.project.write({ [`dist/a/${'long-'.repeat(30)}/größe.yaml`]: NOTE, 'dist/a/README.md': 'Hello' }).commit();
      const flags = registry.caFile ? ['--ca-file', registry.caFile] : [];
      if (options.auth) {
        const stranger = await fleet.cli(['push', ...flags], { DOCKER_CONFIG: tempProject().root });
        expect(stranger).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing was pushed') });
      }
      const result = await fleet.push(flags);
      expect(statuses(result)).toEqual(['created', 'created', 'created']);
      const [{ repository, reference, immutableTag }] = result.clusters;
      expect(filesOf(fleet.project, 'a').length).toBeGreaterThan(8);
      for (const name of [`${repository}:latest`, `${repository}:${immutableTag}`, reference]) {
        expect(await pull(registry, name)).toEqual(filesOf(fleet.project, 'a'));
      }
    } finally {
      await registry.stop();
    }
  },
);

test('the program pushes through HTTPS_PROXY with --ca-file, and prints nothing else', async () => {
  const [registry, proxy] = [await startRegistry({ tls: true }), await mockProxy()];
  try {
    const { host } = named('registry.test', registry);
    const { project } = await fleetOn(registry, { host });
    const args = [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), 'push', '--ca-file', registry.caFile as string];
    const env = { HTTPS_PROXY: `me:secret@${proxy.host}`, NO_PROXY: 'other.test' };
    const { stdout, stderr } = await run(process.execPath, args, { cwd: project.root, env });
    expect([stdout, stderr]).toEqual([expect.stringContaining('3 pushed'), '']);
    expect(new Set(proxy.lines())).toEqual(new Set([`CONNECT ${host}`]));
  } finally {
    await registry.stop();
  }
});

describe('on an open registry', () => {
  let registry: TestRegistry;
  beforeAll(async () => {
    registry = await startRegistry();
  });
  afterAll(() => registry?.stop());

  test('only changed clusters move, and a dry run predicts it', async () => {
    const fleet = await fleetOn(registry);
    const first = await fleet.push();
    const commit = await fleet.resize({ b: 7 });
    const client = new RegistryClient();
    const address = { type: 'oci', ...first.clusters[1], tagPrefix: '', insecure: true } as const;
    const state = () => publishedState(client, address, fleet.project.path('dist/b'));

    const dry = await fleet.push(['--dry-run']);
    expect(await fleet.followed()).toEqual(digests(first));
    expect(await state()).toEqual({ digest: digests(first)[1], isCurrent: false });
    const second = await fleet.push();
    expect(second).toEqual({ ...dry, dryRun: false });
    expect(statuses(second)).toEqual(['unchanged', 'updated', 'unchanged']);
    expect(second.clusters[0]).toEqual({ ...first.clusters[0], status: 'unchanged' });
    expect(second.clusters[1].previousDigest).toBe(digests(first)[1]);
    expect(second.clusters[1].immutableTag).toBe(`${commit.slice(0, 12)}-${digests(second)[1].slice(7, 19)}`);
    expect(await fleet.followed()).toEqual(digests(second));
    expect(await state()).toEqual({ digest: digests(second)[1], isCurrent: true });
    expect((await fleet.cli(['push'])).stdout).toBe('3 clusters: 0 pushed, 3 unchanged.\n');
    client.close();
  });

  test('a CRLF clone with other modes, leftovers, clock and remote URL gives the same digests', async () => {
    const fleet = await fleetOn(registry);
    fleet.project.git('remote', 'add', 'origin', 'https://ci:hunter2@git.example.com/acme/fleet.git');
    fleet.project.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
    const clone = tempProject();
    clone.git('init', '--quiet');
    clone.git('config', 'core.autocrlf', 'true');
    clone.git('remote', 'add', 'origin', 'git@git.example.com:acme/fleet');
    clone.git('fetch', '--quiet', fleet.project.root, 'main:refs/remotes/origin/main');
    clone.git('checkout', '--quiet', '--force', 'FETCH_HEAD');
    expect(clone.read('dist/a/web/w0.yaml')).toContain('\r\n');
    fs.chmodSync(clone.path('dist/a/web/w0.yaml'), 0o600);
    clone.write({ 'dist/a/.DS_Store': 'x', 'dist/a/web/w0.yaml~': 'x', 'dist/a/web/._w0.yaml': 'x' });

    const other = await fleet.push(['--dry-run'], { FLEET_NOW: '2040-01-01T00:00:00Z', TZ: 'Asia/Tokyo' }, clone.root);
    expect(await fleet.push()).toEqual({ ...other, dryRun: false });
    const manifest = await (await fleet.request('a/manifests/latest')).text();
    expect(manifest).toContain('"https://git.example.com/acme/fleet"');
    expect(manifest).not.toContain('hunter2');
  });

  test('tagPerCluster shares one repository, and --where narrows', async () => {
    const fleet = await fleetOn(registry, { oci: { tagPerCluster: true } });
    const { clusters } = await fleet.push(['--where', 'id!=a']);
    const { tags } = (await (await fleet.request('tags/list')).json()) as { tags: string[] };
    expect(tags.sort()).toEqual([clusters[0].immutableTag, 'b-latest', clusters[1].immutableTag, 'c-latest'].sort());
    expect(await pull(registry, `${clusters[1].repository}:c-latest`)).toEqual(filesOf(fleet.project, 'c'));
  });

  test('a stale or half-written dist/, a link and an ignored file are refused', async () => {
    const fleet = await fleetOn(registry);
    const { project } = fleet;
    const refusal = async () => {
      const { code, stderr } = await fleet.cli(['push']);
      expect([code, await fleet.followed()]).toEqual([1, [null, null, null]]);
      return stderr;
    };
    project.remove('dist/b/web/w1.yaml').edit('dist/c/web/w2.yaml', 'web:1', 'web:2');
    expect(await refusal()).toMatch(/out of date.*b\/web\/w1, c\/web\/w2/);
    await fleet.synth();
    fs.symlinkSync('web/w0.yaml', project.path('dist/a/link.yaml'));
    expect(await refusal()).toMatch(/regular files.*\n.*dist\/a\/link.yaml/);
    fs.unlinkSync(project.path('dist/a/link.yaml'));
    project.write({ 'dist/b/note.dec.yaml': NOTE, '.git/info/exclude': '*.dec.yaml\n' });
    expect(await refusal()).toMatch(/"\*.dec.yaml" makes git ignore 1 file: dist\/b\/note.dec.yaml/);
  });

  test('an expiry since the last synth is published with a warning, and needs no approval later', async () => {
    const fleet = await fleetOn(registry);
    const later = { FLEET_NOW: '2100-01-02T00:00:00Z' };
    fleet.project.write({ 'clusters/a/web.yaml': '- { name: w0, expiresAt: "2100-01-01T00:00:00Z" }\n' });
    await fleet.synth();
    fleet.project.commit();
    const { problems, clusters } = await fleet.push([], later);
    expect(problems.map(({ message }) => message)).toEqual(['dist/ still holds 1 expired instance: a/web/w0']);
    expect(await pull(registry, clusters[0].reference)).toEqual(filesOf(fleet.project, 'a'));
    await fleet.synth(later);
    fleet.project.commit();
    expect(statuses(await fleet.push([], later))[0]).toBe('updated');
  });
});
