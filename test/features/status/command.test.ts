import * as fs from 'node:fs';
import * as path from 'node:path';
import { readOutputObjects } from '../../../lib/formats/output-reader';
import { runCli, tempProject } from '../../support';
import { deployment, fluxStatus, statusProject } from './support';

// Answers from <context>.<first resource>, or from that with .next once it has been asked.
const KUBECTL = `#!/bin/sh
here=$(dirname "$0"); for last; do :; done
file="$here/\${1#--context=}.\${last%%[.,]*}"
echo "$*" >> "$here/calls"
[ -f "$file.hang" ] && { echo $$ > "$here/pid"; exec sleep 60; }
cat "$file"
[ -f "$file.next" ] && mv "$file.next" "$file"
[ -f "$file.error" ] && { cat "$file.error" >&2; exit 1; }
exit 0
`;
const list = (amount) => Array.from({ length: amount }, (_, index) => `- name: i${index}\n`).join('');

async function setUp() {
  const project = statusProject(
    { engine: 'flux', source: { git: { url: 'https://git.invalid/fleet' } } },
    {
      'clusters/eu/cluster.yaml': 'labels: { env: prod }\ncontext: eu-admin\n',
      'clusters/eu/app.yaml': list(2),
      'clusters/us/cluster.yaml': 'labels: { env: dev }\n',
      'clusters/us/app.yaml': list(30),
    },
  );
  const bin = tempProject({ kubectl: KUBECTL });
  fs.chmodSync(bin.path('kubectl'), 0o755);
  const synth = async () => expect(await runCli(['synth'], { cwd: project.root })).toMatchObject({ code: 0 });
  await synth();
  const commit = project.commit();

  function serve(cluster, revision, { ready = {}, suffix = '' } = {}) {
    const objects = Object.entries(project.tree(`dist/${cluster}`))
      .flatMap(([file, text]) => readOutputObjects(text, file))
      .map((object) => ({
        ...object,
        metadata: { ...deployment('').metadata, ...object.metadata },
        status: object.kind === 'Kustomization' ? fluxStatus(`main@sha1:${revision}`, ready) : deployment('').status,
      }));
    const items = (kinds) => JSON.stringify({ items: objects.filter(({ kind }) => kinds.test(kind)) });
    const context = cluster === 'eu' ? 'eu-admin' : cluster;
    bin.write({
      [`${context}.gitrepository${suffix}`]: items(/Kustomization|GitRepository/),
      [`${context}.configmaps`]: items(/ConfigMap|Deployment/),
      [`${context}.pods`]: items(/^Pod$/),
    });
  }
  for (const cluster of ['eu', 'us']) serve(cluster, commit);
  const env = { PATH: `${bin.root}${path.delimiter}${process.env.PATH}` };
  const run = (...args) => runCli(['status', ...args], { cwd: project.root, env });
  const json = async (...args) => JSON.parse((await run('--json', ...args)).stdout);
  const states = async (...args) => (await json(...args)).clusters.map(({ state }) => state);
  const calls = (context) => bin.read('calls').split(`--context=${context} `).length - 1;
  return { project, bin, commit, synth, serve, run, json, states, calls };
}

test('asks each cluster three times, however many instances it has', async () => {
  const { run, calls, commit } = await setUp();
  const short = commit.slice(0, 12);
  expect(await run()).toMatchObject({
    code: 0,
    stdout: `CLUSTER  STATE    WANTED        APPLIED       HEALTHY
eu       healthy  ${short}  ${short}  2/2
us       healthy  ${short}  ${short}  30/30

2 clusters: 2 healthy.
`,
  });
  expect([calls('eu-admin'), calls('us')]).toEqual([3, 3]);
  expect((await run('--where', 'env=prod')).stdout).toContain('1 cluster: 1 healthy.');
  expect([calls('eu-admin'), calls('us')]).toEqual([6, 3]);
});

test('a commit is current for the clusters whose folders it holds as they are here', async () => {
  const { project, synth, serve, json, states, run } = await setUp();
  project.write({ 'clusters/eu/app.yaml': list(3) });
  await synth();
  const [dirty, other] = (await json()).clusters;
  expect(dirty).toMatchObject({ state: 'behind', reason: 'dist/eu/ has changes that are not committed: app/i2.yaml' });
  expect([dirty.wanted, other.state]).toEqual([undefined, 'healthy']);
  const second = project.commit();
  expect([await states(), (await run()).code]).toEqual([['behind', 'healthy'], 2]);
  serve('eu', second);
  project.write({ 'dist/eu/app/i0.yaml': project.read('dist/eu/app/i0.yaml').replaceAll('\n', '\r\n') });
  expect(await states()).toEqual(['healthy', 'healthy']);
  project.remove('dist/eu/app/i1.yaml');
  serve('us', 'c'.repeat(40));
  expect((await json()).clusters).toMatchObject([
    { state: 'behind', reason: expect.stringContaining('not committed: app/i1.yaml') },
    { state: 'unknown', reason: expect.stringContaining('this clone lacks') },
  ]);
});

test('a kubectl that hangs is ended, and one that fails in part is not believed', async () => {
  const { bin, json } = await setUp();
  bin.write({ 'eu-admin.gitrepository.hang': '', 'us.configmaps.error': 'Error from server (Forbidden): no' });
  const { healthy, clusters } = await json('--timeout', '2s');
  expect([healthy, ...clusters]).toMatchObject([
    false,
    { state: 'unknown', reason: 'the context "eu-admin" gave no answer within 2s' },
    { state: 'unknown', reason: expect.stringContaining('is not allowed to list') },
  ]);
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(() => process.kill(Number(bin.read('pid')), 0)).toThrow('ESRCH');
});

test('--wait asks again only those that are not there, and gives up in the end', async () => {
  const { commit, serve, run, calls } = await setUp();
  const ready = { status: 'False', reason: 'ReconciliationFailed', message: 'Deployment/apps/i1 failed: "hunter2-x"' };
  serve('eu', commit, { ready });
  serve('eu', commit, { suffix: '.next' });
  expect(await run('--wait')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/2 healthy\. That took \d+s\.\n$/),
  });
  expect([calls('eu-admin'), calls('us')]).toEqual([6, 3]);

  serve('eu', commit, { ready });
  const { code, stdout } = await run('--wait', '--timeout', '2s');
  expect(code).toBe(2);
  expect(stdout).toMatch(
    /eu is behind: .*\n {2}eu\/app\/i1: Deployment\/apps\/i1 failed.*\n\n.*1 failed, 1 healthy\. Gave up/,
  );
  expect(stdout).not.toContain('hunter2');
});

test('a cluster that has not been synthesized is unknown, and is not waited for', async () => {
  const { project, json } = await setUp();
  project.remove('dist/eu');
  const { clusters } = await json('--wait', '--cluster', 'eu');
  expect(clusters).toMatchObject([{ state: 'unknown', reason: expect.stringContaining('cdk8s-fleet synth') }]);
});

test('bad input, and a missing kubectl, are failures', async () => {
  const { project, run } = await setUp();
  for (const args of [
    ['--timeout', '30'],
    ['--timeout', '0s'],
    ['--cluster', 'asia'],
  ]) {
    expect(await run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(`"${args[1]}"`) });
  }
  project.remove('.git');
  const result = await runCli(['status'], { cwd: project.root, env: { PATH: project.root } });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('kubectl is not installed') });
});

test('--record keeps what each cluster had applied, for history', async () => {
  const { project, commit, synth, run } = await setUp();
  project.write({ 'clusters/eu/app.yaml': '- { name: i0, values: { text: new } }\n- name: i1\n' });
  await synth();
  project.commit();
  expect((await run('--record')).stdout).toContain('Recorded as');
  const args = ['history', '--applied', '--at', new Date(Date.now() + 2000).toISOString(), 'eu/app/i0', '--json'];
  expect(JSON.parse((await runCli(args, { cwd: project.root })).stdout).clusters).toMatchObject([
    {
      cluster: 'eu',
      state: 'behind',
      revisions: [{ commit }],
      instances: [{ values: { text: 'a', token: '<secret>' } }],
    },
  ]);
});
