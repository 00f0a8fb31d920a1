import * as fs from 'node:fs';
import { publicKey } from '../../example/keys';
import { REPO, tempProject } from '../../support';
import { commit, startForge } from '../../support/forge';
import { GIT_ENV } from '../../support/temp-project';
import { git, installCrds, waitFor } from '../support';
import { type Reconciler, startReconciler } from '../support/reconciler';
import { type Stage, type StagedFleet, startStage } from '../support/stage';

const fleetSource = (gitUrl: string, forgeUrl: string, context: string) => `
import * as path from 'node:path';
import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import peers from '../apps/nats-peers';
import scratch from '../apps/scratch';

const preview = defineTemplate({
  name: 'preview', namespace: ({ name }) => name, namespacePolicy: 'prune', values: z.object({ sha: z.string() }),
  render(scope, { values }) { new TemplatedDeployment(scope, 'main', { image: 'shop:' + values.sha }); },
});
export default defineFleet({
  name: 'home',
  root: path.join(__dirname, '..'),
  templates: [peers, scratch, preview],
  delivery: { engine: 'argo', source: { git: { url: '${gitUrl}' } } },
  placements: [{ where: 'sveltos-agent=present', instances: [peers.instance('peers', { values: { tailnet: 'a.ts.net' } })] }],
  discovery: [
    { name: 'hub', from: 'sveltos', context: '${context}' },
    { name: 'shell', from: 'objects', kind: 'ConfigMap', namespace: 'default', selector: 'scratch', where: 'site=home',
      template: scratch, ttl: '1h', writeBack: true },
    { name: 'pr', from: 'pull-requests', forge: 'github', url: '${forgeUrl}', repository: 'acme/shop', label: 'preview',
      where: 'site=home', template: preview, values: ({ sha }) => ({ sha }) },
  ],
});`;

/** Holds the next push to main while the file `hold` exists, for a minute at most. With `decline`, it then fails. */
const HOOK = `#!/bin/sh
grep -q refs/heads/main && [ -e hold ] && mkdir held 2>/dev/null || exit 0
for i in $(seq 600); do [ -e hold ] && sleep 0.1; done
rmdir held; ! rm decline 2>/dev/null
`;

let stage: Stage;
let fleet: StagedFleet;
let forge: Awaited<ReturnType<typeof startForge>>;
let remote: string;
const running: Reconciler[] = [];
const clone = tempProject();

beforeAll(async () => {
  [stage, forge] = await Promise.all([startStage('argo'), startForge()]);
  await installCrds(stage.cluster, ['sveltos']);
  fleet = await stage.fleet('home', {});
  remote = fleet.remote.folder;
  const { project } = fleet;
  for (const app of ['nats-peers', 'scratch', 'tenant'])
    fs.cpSync(`${REPO}/apps/${app}`, project.path(`apps/${app}`), { recursive: true });
  const { context } = stage.cluster;
  project.write({
    'clusters/index.ts': fleetSource(fleet.remote.url, forge.url, context),
    'clusters/home/cluster.yaml': JSON.stringify({ context, labels: { site: 'home', 'sveltos-agent': 'present' } }),
  });
  await fleet.ship();
  fs.writeFileSync(`${remote}/hooks/pre-receive`, HOOK, { mode: 0o755 });
  clone.git('init', '--quiet', '--initial-branch=main');
  clone.git('remote', 'add', 'origin', remote);
  clone.git('fetch', '--quiet');
  clone.git('reset', '--quiet', '--hard', 'origin/main');
}, 180_000);

afterAll(async () => {
  await Promise.all(running.map((one) => one.stop('SIGKILL')));
  await Promise.all([stage?.stop(), forge?.stop()]);
});

async function start() {
  const env = { ...GIT_ENV, ...stage.cluster.env, GITHUB_TOKEN: 't0ken' };
  running.push(await startReconciler(clone.root, env, ['--interval=4s', '--allow-delete=tokyo/**']));
  return running.at(-1) as Reconciler;
}

/** Each test builds on the last, so after one failure the others do not wait. */
let patienceMs = 60_000;
async function eventually(check: () => Promise<unknown>) {
  await fleet.eventually(check, patienceMs).catch((error) => {
    patienceMs = 0;
    throw new Error([error.message, ...running.map((one) => one.log())].join('\n'));
  });
}

const request = (name: string, data: object) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'default', labels: { scratch: 'true' } },
  data,
});
const peer = (name: string) => ({
  apiVersion: 'lib.projectsveltos.io/v1beta1',
  kind: 'SveltosCluster',
  metadata: { name, namespace: 'default', labels: { 'sveltos-agent': 'present' } },
  spec: {},
});
const MERGE = 'application/merge-patch+json';
const requestOf = (name: string) => fleet.get('v1', 'ConfigMap', name, 'default');
const statusOf = async (name: string) => JSON.parse((await requestOf(name)).metadata.annotations['cdk8s-fleet/status']);
const deployments = async (namespace: string) =>
  (await stage.cluster.request('GET', `/apis/apps/v1/namespaces/${namespace}/deployments`)).body.items;
const subjects = async () => (await git(remote, 'log', '--format=%s', 'main')).stdout.trim().split('\n');

/** Does something while a push of `reconcile` waits in the remote. */
async function duringPush(cause: () => Promise<unknown>, meanwhile: () => Promise<unknown>) {
  fs.writeFileSync(`${remote}/hold`, '');
  await cause();
  await eventually(async () => expect(fs.existsSync(`${remote}/held`)).toBe(true));
  await meanwhile();
  fs.rmSync(`${remote}/hold`);
  await waitFor('the hook to end', async () => !fs.existsSync(`${remote}/held`));
}

test('killed before its push, it has answered no request and leaves no process', async () => {
  const first = await start();
  await duringPush(
    () => stage.cluster.apply(request('ada', { keys: publicKey(1) })),
    async () => {
      await first.stop('SIGKILL');
      fs.writeFileSync(`${remote}/decline`, '');
    },
  );
  expect(await subjects()).toHaveLength(1);
  expect((await requestOf('ada')).metadata.annotations).toBeUndefined();
  expect(clone.git('status', '--porcelain')).toBe('');
});

test("the next run serves that request, although a person's push comes first", async () => {
  await duringPush(start, async () => {
    fleet.project.write({ 'NOTES.md': 'A note\n' }).commit('Add a note');
    await git(fleet.project.root, 'push', remote, 'main');
  });
  await eventually(async () => expect(await statusOf('ada')).toMatchObject({ phase: 'Accepted' }));
  expect((await subjects()).slice(0, 2)).toEqual(['Reconcile: added home/scratch/shell-ada', 'Add a note']);
  expect((await running[1].metrics()).lost_races_total).toBe(1);
});

test('with two at once, a scratch request, a peer cluster and a preview come', async () => {
  await start();
  forge.requests = [{ number: 7 }];
  await stage.cluster.apply(request('grace', { keys: publicKey(1) }));
  await stage.cluster.apply(request('typo', { keys: 'not a key' }));
  // One of them stays, since a listing that is empty removes nothing.
  for (const object of [peer('oslo'), peer('tokyo')]) {
    await stage.cluster.apply(object);
    const url = `${await stage.cluster.pathOf(object)}/status`;
    await stage.cluster.request('PATCH', url, { status: { ready: true } }, MERGE);
  }
  await eventually(async () => {
    const { items } = (await stage.cluster.request('GET', '/api/v1/namespaces/scratch/services')).body;
    const told = [(await statusOf('ada')).nodePort, (await statusOf('grace')).nodePort];
    expect(items.map(({ spec }) => spec.ports[0].nodePort)).toEqual(told);
    expect(await deployments('scratch')).toHaveLength(2);
    expect(await statusOf('typo')).toMatchObject({ phase: 'Refused', message: expect.stringContaining('keys') });
    expect(await fleet.get('v1', 'Service', 'nats-tokyo', 'nats')).toBeDefined();
    expect((await deployments('pr-7'))[0].spec.template.spec.containers[0].image).toBe(`shop:${commit(7)}`);
  });
});

test('they go again: at a deadline, with a deleted object, and with a closed pull request', async () => {
  forge.requests = [];
  for (const object of [peer('tokyo'), request('grace', {})])
    await stage.cluster.request('DELETE', await stage.cluster.pathOf(object));
  const age = (Date.now() - Date.parse((await requestOf('ada')).metadata.creationTimestamp)) / 1000;
  await stage.cluster.apply(request('ada', { keys: publicKey(1), ttl: `${Math.ceil(age) + 5}s` }));
  await eventually(async () => {
    expect(await deployments('scratch')).toEqual([]);
    expect(await requestOf('ada')).toBeUndefined();
    expect(await fleet.get('v1', 'Service', 'nats-tokyo', 'nats')).toBeUndefined();
    expect(await deployments('pr-7')).toEqual([]);
  });
  expect(await fleet.get('v1', 'Service', 'nats-oslo', 'nats')).toBeDefined();
});

test('both stop cleanly, and have left a straight history that passes the gate, and a record', async () => {
  expect(await Promise.all(running.slice(1).map((one) => one.stop()))).toEqual([0, 0]);
  expect(clone.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(clone.list('.fleet')).toEqual(['.fleet/reconcile/.gitignore']);

  const { project, cli } = fleet;
  project.git('pull', '--quiet', '--ff-only', remote, 'main');
  const log = project.git('log', '--format=%b');
  for (const id of ['tokyo', 'home/scratch/shell-grace', 'home/preview/pr-7']) {
    expect(log.match(new RegExp(`^- \\w+ ${id}$`, 'gm'))).toEqual([`- removed ${id}`, `- added ${id}`]);
  }
  expect(log.match(/^Allow-.*/gm)).toEqual([expect.stringMatching(/^Allow-Delete: tokyo\/\S+$/)]);
  await cli(['check', '--base', project.git('log', '-1', '--format=%H', '--grep=added tokyo')]);
  expect((await git(remote, 'branch', '--list', 'cdk8s-fleet-applied')).stdout).not.toBe('');
});
