import * as fs from 'node:fs';
import * as path from 'node:path';
import { digestOf } from '../../lib/core/digest';
import { contentDigestOf, readManifest, unpackLayer } from '../../lib/oci/artifact';
import { digestOfAll } from '../../lib/resolve/releases/format';
import { runCli, tempProject } from '../support';

// Commit 3d50763 wrote these files, with version 1 of releases, rollout.yaml, headers and artifacts. Never regenerate them.
const STORED = path.join(__dirname, 'version-1');

function storedProject() {
  const project = tempProject();
  fs.cpSync(path.join(STORED, 'project'), project.root, { recursive: true });
  project.commit();
  async function run(command: string) {
    const env = { FLEET_NOW: '2027-01-01T00:00:00Z' };
    const { code, stdout, stderr } = await runCli([...command.split(' '), '--json'], { cwd: project.root, env });
    if (code !== 0) throw new Error(`${command} ended with ${code}\n${stderr}`);
    return JSON.parse(stdout);
  }
  return { project, run };
}

test("an upgrade alone changes nothing but the headers' layout and annotations for Argo CD and the soak", async () => {
  const { project, run } = storedProject();
  const plan = await run('plan --base HEAD');
  expect(plan).toMatchObject({ added: [], removed: [], hazards: [], restarts: 0, instances: 5, unreleased: [] });
  await run('synth');
  expect(project.git('status', '--porcelain', '--', ':!dist')).toBe('');
  expect(project.git('diff', '--ignore-matching-lines=^#', '--', ':!dist/canary')).toBe('');
  project.commit();
  const recorded = async (at) => (await run(`history --at ${at}`)).instances;
  expect(await recorded('HEAD')).toEqual(await recorded('HEAD~1'));
  const lines = project.git('diff', '--unified=0', 'HEAD~1').split('\n');
  expect(new Set(lines.filter((line) => /^[-+](?!--|\+\+|#)/.test(line)))).toEqual(
    new Set([
      '-      - ServerSideApply=true',
      '+  annotations:',
      '+    cdk8s-fleet/objects: "1"',
      '+    argocd.argoproj.io/sync-options: ServerSideApply=true',
      '-    argocd.argoproj.io/sync-options: Prune=false,Delete=false',
      '+    argocd.argoproj.io/sync-options: Prune=false,Delete=false,ServerSideApply=true',
    ]),
  );
});

test('the pins, the hold and the headers are read whole', async () => {
  const { run } = storedProject();
  expect((await run('rollout web')).templates[0]).toMatchObject({
    releases: ['v1', 'v2'],
    workingCopy: 'v2',
    waves: [{ release: 'head' }, { release: 'v2', previous: 'v1', since: '2026-12-02T00:00:00Z' }],
    holds: [{ id: 'prod/web/blog', release: 'v1', reason: 'Under audit' }],
  });
  expect((await run('history --at HEAD --cluster prod')).instances).toEqual([
    { id: 'prod/db/orders', expiresAt: '2999-01-01T00:00:00Z', values: { size: '5Gi' } },
    { id: 'prod/web/blog', release: 'v1', values: { replicas: 2, weight: 1 } },
    { id: 'prod/web/shop', release: 'v2', values: { replicas: 3, weight: 0.5 } },
  ]);
});

test('a rollback renders the stored release', async () => {
  const { project, run } = storedProject();
  await run('synth');
  expect(await run('rollback web')).toMatchObject({ to: 'v1', changed: ['canary/web/try', 'prod/web/shop'] });
  expect(project.read('dist/prod/web/shop.yaml')).toContain('image: acme/web:1');
});

test('a release of that version still renders with mistakes that are refused today', async () => {
  const { project, run } = storedProject();
  const mistakes = `render(scope, { values, file, cluster }) {
    index_default.instance('dropped');
    new (require('cdk8s').Chart)(scope.node.root, 'dropped');
    const { host } = cluster.labels;
    new import_cdk8s_fleet.TemplatedDeployment(scope, 'admin', { image: 'a:' + host, port: 80, ingress: { host } });`;
  project.edit('apps/web/releases/v1/template.cjs', 'render(scope, { values, file }) {', mistakes);
  const record = JSON.parse(project.read('apps/web/releases/v1/release.json'));
  record.content['template.cjs'] = digestOf(project.read('apps/web/releases/v1/template.cjs'));
  project.write({
    'apps/web/releases/v1/release.json': JSON.stringify({ ...record, digest: digestOfAll(record.content) }),
  });

  const { problems } = await run('synth');
  expect(project.read('dist/prod/web/blog.yaml')).toMatch(/image: a:undefined.*kind: Ingress/s);
  expect(problems.filter(({ hint }) => hint?.includes('next release'))).toMatchObject([
    { severity: 'warning', field: 'spec.rules[0].host' },
    { severity: 'warning', field: 'spec.template.spec.containers[0].image' },
  ]);
});

test('the artifact unpacks to the same files, with the same content digest', async () => {
  const read = (file: string) => fs.readFileSync(path.join(STORED, file));
  const manifest = read('artifact/manifest.json');
  const files = await unpackLayer(read('artifact/layer.tar.gz'));
  expect(files.size).toBe(6);
  for (const [file, bytes] of files) expect(String(bytes)).toBe(String(read(`project/dist/prod/${file}`)));
  expect(readManifest(manifest)).toMatchObject({ digest: digestOf(manifest), contentDigest: contentDigestOf(files) });
});
