import * as fs from 'node:fs';
import * as path from 'node:path';
import { discover, sendReplies, watchSources } from '../../lib/features/discover';
import { publicKey } from '../example/keys';
import { REPO, tempProject } from '../support';
import { startCluster, type TestCluster, waitFor } from './support';

const NAMESPACE = 'scratch-requests';
const SCRATCHES = `/apis/example.com/v1/namespaces/${NAMESPACE}/scratches`;
const MERGE = 'application/merge-patch+json';
const noKubeconfig = process.env.KUBECONFIG;

let cluster: TestCluster;
let limited: string;
beforeAll(async () => {
  cluster = await startCluster({ name: 'dev' });
  await cluster.kubectl(['apply', '-f', path.join(REPO, 'apps/scratch/requests.yaml')]);
  await waitFor('the CRD', async () => (await cluster.request('GET', SCRATCHES)).status === 200);
  const token = (await cluster.kubectl(['create', 'token', 'fleet', `--namespace=${NAMESPACE}`])).stdout.trim();
  limited = fs.readFileSync(cluster.kubeconfig, 'utf8').replace(cluster.token, token);
});
afterEach(() => {
  process.env.KUBECONFIG = noKubeconfig;
});
afterAll(() => cluster?.stop());

/** A fleet with the example's source, run with no more rights than the example grants. */
function projectWith(changes = '') {
  const p = tempProject({
    'clusters/index.ts': `
      import * as path from 'node:path';
      import { defineFleet } from 'cdk8s-fleet';
      import scratch from '../apps/scratch';
      import { scratchRequests } from '../apps/scratch/requests';
      import tenant from '../apps/tenant';
      export default defineFleet({
        name: 'acme',
        root: path.join(__dirname, '..'),
        templates: [scratch, tenant],
        discovery: [{ ...scratchRequests, ${changes} }],
      });`,
    'clusters/dev/cluster.yaml': 'labels: { env: dev }\n',
    kubeconfig: limited,
  });
  for (const app of ['apps/scratch', 'apps/tenant']) fs.cpSync(path.join(REPO, app), p.path(app), { recursive: true });
  process.env.KUBECONFIG = p.path('kubeconfig');
  const list = (now?: Date) => discover({ cwd: p.root, prune: true, now });
  async function pass(now?: Date) {
    const result = await list(now);
    expect(result.failedSources).toEqual([]);
    return { ...result, ...(await sendReplies(result.replies)) };
  }
  return { p, list, pass };
}

const request = (name: string, spec: object) =>
  cluster.request('POST', SCRATCHES, { apiVersion: 'example.com/v1', kind: 'Scratch', metadata: { name }, spec });
const get = async (name: string) => (await cluster.request('GET', `${SCRATCHES}/${name}`)).body;
const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000);

test('a request gets its pod and a status, and both go at the deadline or when it is deleted', async () => {
  const { p, list, pass } = projectWith();
  await request('short', { keys: publicKey(1) });
  await request('long', { keys: publicKey(2), ttl: '30d' });
  await request('cut', { keys: publicKey(3).slice(0, 60) });
  await request('vague', { keys: publicKey(4), ttl: 'a while' });
  expect((await request('private', { keys: '-----BEGIN OPENSSH PRIVATE KEY-----' })).status).toBe(422);

  expect(await pass()).toMatchObject({
    problems: [],
    added: ['dev/scratch/requests-long', 'dev/scratch/requests-short'],
  });
  const { status, metadata } = await get('short');
  expect(status).toMatchObject({ phase: 'Accepted', instance: 'dev/scratch/requests-short' });
  expect(Date.parse(status.expiresAt) - Date.parse(metadata.creationTimestamp)).toBe(3_600_000);
  expect(p.read('dist/dev/scratch/requests-short.yaml')).toContain(`nodePort: ${status.nodePort}\n`);
  expect((await get('long')).status.message).toContain('cut to 8h');
  expect((await get('cut')).status).toMatchObject({
    phase: 'Refused',
    message: expect.stringContaining('not a whole'),
  });
  expect((await get('vague')).status.message).toContain('is not a lifetime');
  await cluster.kubectl(['apply', '--recursive', '-f', p.path('dist/dev')]);
  expect(await list()).toMatchObject({ files: [], replies: [] });

  const later = await pass(inHours(2));
  expect(later).toMatchObject({ problems: [], removed: ['dev/scratch/requests-short'] });
  expect(later.sent.map(({ object, action }) => `${action} ${object.split('/')[2]}`).sort()).toEqual([
    'deleted cut',
    'deleted short',
  ]);
  expect((await get('short')).code).toBe(404);

  await cluster.request('DELETE', `${SCRATCHES}/long`);
  expect(await pass(inHours(9))).toMatchObject({
    removed: ['dev/scratch/requests-long'],
    sent: [{ action: 'deleted' }],
  });
  expect((await cluster.request('GET', SCRATCHES)).body.items).toEqual([]);
});

test('a late reply touches no newer request of that name, and nothing is written unless the source asks', async () => {
  const { list } = projectWith();
  await request('again', { keys: publicKey(1) });
  const replies = [...(await list()).replies, ...(await list(inHours(2))).replies];
  expect(replies.map(({ status }) => status?.phase)).toEqual(['Accepted', undefined]);
  await cluster.request('DELETE', `${SCRATCHES}/again`);
  const { body } = await request('again', { keys: publicKey(2) });
  expect(await sendReplies(replies)).toEqual({ sent: [], problems: [] });
  expect(await projectWith('writeBack: undefined').pass(inHours(2))).toMatchObject({ sent: [] });
  expect(await get('again')).toEqual(body);
  await cluster.request('DELETE', `${SCRATCHES}/again`);
});

test('a ConfigMap gets its status as an annotation, once the rights for that are there', async () => {
  const { p, list, pass } = projectWith("kind: 'ConfigMap', namespace: undefined, selector: 'shell in (yes,y),!off'");
  const url = '/api/v1/namespaces/default/configmaps';
  const data = { keys: publicKey(1), ttl: '1h' };
  await cluster.request('POST', url, { metadata: { name: 'mine', labels: { shell: 'yes' } }, data });
  await cluster.request('POST', url, { metadata: { name: 'other' }, data });
  expect(await list()).toMatchObject({ failedSources: ['requests'] });

  process.env.KUBECONFIG = cluster.kubeconfig;
  const { replies, added } = await list();
  expect(added).toEqual(['dev/scratch/requests-default-mine']);
  process.env.KUBECONFIG = p.path('kubeconfig');
  expect((await sendReplies(replies)).problems[0].message).toContain('is not allowed to patch');
  process.env.KUBECONFIG = cluster.kubeconfig;
  await sendReplies(replies);
  const status = async () =>
    JSON.parse((await cluster.request('GET', `${url}/mine`)).body.metadata.annotations['cdk8s-fleet/status']);
  const accepted = await status();
  expect(accepted).toMatchObject({ phase: 'Accepted', nodePort: expect.any(Number) });
  expect((await list()).replies).toEqual([]);

  await cluster.request('PATCH', `${url}/mine`, { data: { keys: 'none' } }, MERGE);
  expect((await pass()).files).toEqual([]);
  expect(await status()).toEqual({ ...accepted, phase: 'Refused', message: expect.stringContaining('runs as before') });
  await pass(inHours(2));
  const left = (await cluster.request('GET', url)).body.items.map(({ metadata }) => metadata.name);
  expect([left.includes('mine'), left.includes('other')]).toEqual([false, true]);
});

test('a watch tells of a request that comes and goes, and ends with its signal', async () => {
  const { p } = projectWith();
  const stop = new AbortController();
  const [changes, problems] = [[], []];
  const onChange = (source) => changes.push(source);
  const watching = watchSources({ cwd: p.root, signal: stop.signal, onChange, onProblem: (one) => problems.push(one) });
  try {
    await request('seen', { keys: publicKey(1) });
    await waitFor('the new request', async () => changes.length >= 2);
    const before = changes.length;
    await cluster.request('DELETE', `${SCRATCHES}/seen`);
    await waitFor('its deletion', async () => changes.length > before);
  } finally {
    stop.abort();
    await watching;
  }
  expect([[...new Set(changes)], problems]).toEqual([['requests'], []]);
});
