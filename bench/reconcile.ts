// Times `reconcile --watch` with a real API server and a bare git remote, and follows its memory.
// Run: npm run build && npx ts-node bench/reconcile.ts [--instances 1000] [--requests 5] [--passes 500]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { git } from '../test/e2e/support/checkout';
import { startCluster, type TestCluster } from '../test/e2e/support/cluster';
import { type Reconciler, startReconciler } from '../test/e2e/support/reconciler';
import { makeTempFolder, removeFolder } from '../test/e2e/support/tools';
import { writeSource } from './contender';
import { createProject, editSource, fleetCommand, runUntimed } from './contenders/project';
import { createWorkload } from './workload';

const TARGETS = { requestSeconds: 5, deadlineSeconds: 2, memoryGrowth: 1.1 };
const CLUSTERS = 10;
const LIFETIME_SECONDS = 6;
const SOURCE = `{ name: 'ask', from: 'objects', kind: 'ConfigMap', namespace: 'default', selector: 'bench',
  where: 'requests', template: worker, ttl: '1h', writeBack: true }`;

interface Bench {
  readonly cluster: TestCluster;
  readonly reconciler: Reconciler;
  readonly remote: string;
}

async function createClone(folder: string, remote: string, instances: number, context: string): Promise<void> {
  createProject(folder, { clusters: [] });
  editSource(folder, 'clusters/index.ts', 'clusters: [],', `discovery: [${SOURCE}],`);
  writeSource(folder, '.gitignore', 'node_modules\n.fleet\n');
  for (const [index, { name, workers }] of createWorkload(instances, CLUSTERS).entries()) {
    const settings = index === 0 ? { context, labels: { requests: 'here' } } : {};
    const rows = workers.map((worker) => `${worker.name},${worker.queue},${worker.replicas}\n`);
    writeSource(folder, `clusters/${name}/cluster.yaml`, JSON.stringify(settings));
    writeSource(folder, `clusters/${name}/worker.csv`, `name,queue,replicas\n${rows.join('')}`);
  }
  runUntimed(folder, fleetCommand('synth'));
  await git(folder, 'init', '--bare', '--initial-branch=main', remote);
  await git(folder, 'init', '--initial-branch=main');
  await git(folder, 'add', '--all');
  await git(folder, 'commit', '--message=Start');
  await git(folder, 'remote', 'add', 'origin', remote);
  await git(folder, 'push', 'origin', 'main');
}

function request(name: string, data: object) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default', labels: { bench: '' } }, data };
}

/** Does something, and gives the time at which the remote's branch then moves. */
async function nextCommit({ remote, reconciler }: Bench, cause?: () => Promise<unknown>): Promise<number> {
  const head = (): string => fs.readFileSync(path.join(remote, 'refs/heads/main'), 'utf8');
  const before = head();
  await cause?.();
  for (const limit = Date.now() + 60_000; head() === before; await sleep(10)) {
    if (Date.now() > limit) throw new Error(`no commit came\n${reconciler.log()}`);
  }
  return Date.now();
}

async function timeRequest(bench: Bench, name: string): Promise<{ request: number; deadline: number }> {
  const hasFile = async (): Promise<boolean> =>
    (await git(bench.remote, 'ls-tree', 'main', `dist/cluster-0/worker/ask-${name}.yaml`)).stdout !== '';
  const asked = Date.now();
  let deadline = 0;
  const added = await nextCommit(bench, async () => {
    const { body } = await bench.cluster.apply(request(name, { queue: name, ttl: `${LIFETIME_SECONDS}s` }));
    deadline = Date.parse(body.metadata.creationTimestamp) + LIFETIME_SECONDS * 1000;
  });
  if (!(await hasFile())) throw new Error(`${name} was not added`);
  const removed = await nextCommit(bench);
  if (removed < deadline || (await hasFile())) throw new Error(`${name} was not removed at its deadline`);
  await bench.reconciler.said(new RegExp(`deleted ConfigMap/default/${name}\n`));
  return { request: (added - asked) / 1000, deadline: (removed - deadline) / 1000 };
}

/** Changes a request again and again, and gives the peak megabytes of each fifth of the passes. */
async function followMemory(bench: Bench, passes: number): Promise<number[]> {
  const peaks = [0, 0, 0, 0, 0];
  const { passes_total: first = 0 } = await bench.reconciler.metrics();
  for (let round = 0; ; round++) {
    await nextCommit(bench, () => bench.cluster.apply(request('busy', { queue: `queue-${round}` })));
    const metrics = await bench.reconciler.metrics();
    const fifth = Math.floor((5 * (Number(metrics.passes_total) - first)) / passes);
    if (fifth >= peaks.length) return peaks;
    const [main = 0, workers = 0] = ['main', 'workers'].map((it) => metrics[`resident_memory_bytes{process="${it}"}`]);
    peaks[fifth] = Math.max(peaks[fifth] ?? 0, Math.round((main + workers) / 2 ** 20));
  }
}

function judge(what: string, value: number, target: number): void {
  console.log(`${what}: ${value.toFixed(2)}; the target is ${target}: ${value <= target ? 'met' : 'missed'}`);
  if (!(value <= target)) process.exitCode = 2;
}

async function main(): Promise<void> {
  const size = (fallback: string) => ({ type: 'string', default: fallback }) as const;
  const { values } = parseArgs({ options: { instances: size('1000'), requests: size('5'), passes: size('500') } });
  const load = os.loadavg()[0]?.toFixed(1);
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, load ${load}, Node ${process.version}`);
  const folder = makeTempFolder('bench-reconcile');
  const [clone, remote] = [path.join(folder, 'clone'), path.join(folder, 'remote.git')];
  const servers: { stop(): Promise<unknown> }[] = [];
  try {
    const cluster = await startCluster();
    servers.push(cluster);
    await createClone(clone, remote, Number(values.instances), cluster.context);
    const reconciler = await startReconciler(clone, cluster.env);
    servers.push(reconciler);
    const bench = { cluster, reconciler, remote };
    // Start-up is not timed.
    await nextCommit(bench, () => cluster.apply(request('first', { queue: 'first' })));
    const times = [];
    for (let index = 0; index < Number(values.requests); index++) times.push(await timeRequest(bench, `r${index}`));
    console.log(`Seconds until the remote has the commit, on a fleet of ${values.instances}:`);
    console.table(times);
    if (times.length > 0) {
      judge('The slowest request', Math.max(...times.map((it) => it.request)), TARGETS.requestSeconds);
      judge('The latest deadline', Math.max(...times.map((it) => it.deadline)), TARGETS.deadlineSeconds);
    }
    if (Number(values.passes) === 0) return;
    const peaks = await followMemory(bench, Number(values.passes));
    console.log(`Peak MB in each fifth of ${values.passes} passes: ${peaks.join(', ')}`);
    // In the first fifth the heaps are still growing to their size.
    judge('The last fifth over the second', Number(peaks[4]) / Number(peaks[1]), TARGETS.memoryGrowth);
  } finally {
    for (const server of servers.reverse()) await server.stop();
    removeFolder(folder);
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
