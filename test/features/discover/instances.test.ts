import { withoutMark } from '../../../lib/resolve/files/discovery-mark';
import { DELETING, discovering, namespace, sveltos } from './support';

const source = (more = '', name = 'tenants', selector = 'tenant=true') =>
  `{ name: '${name}', from: 'namespaces', template: app, selector: '${selector}', ${more} }`;
const PRUNE = ['--prune', '--allow-delete', '**'];

async function withTenants(more = '') {
  const t = discovering(source(more));
  t.serve('Admin@EU', namespace('a'), namespace('b'));
  t.serve('us', namespace('a'), namespace('b'));
  expect((await t.discover()).code).toBe(0);
  return t;
}

test('a picked namespace gets an instance with the chosen labels and values, and is not ours to make', async () => {
  const t = discovering(source("copyLabels: ['team', 'env'], values: ({ labels }) => ({ size: labels.size })"));
  t.serve('Admin@EU', namespace('kube-system'), namespace('no', { tenant: 'false' }), namespace('old', {}, DELETING));
  t.serve('us', namespace('acme', { size: '3', team: 'red', env: 'dev', other: 'x' }));
  expect(await t.discover()).toMatchObject({ code: 0, discovered: [{ id: 'us/app/acme', state: 'added' }] });
  expect(t.p.read('clusters/us/app/acme.yaml')).toBe(`# cdk8s-fleet/discovered: {"source":"tenants","id":"us/app/acme"}
namespace: acme
labels:
  team: red
values:
  size: "3"
`);
  expect(t.p.list('dist/us')).toEqual(['dist/us/app/acme.yaml']);
  expect(t.p.read('dist/us/app/acme.yaml')).toContain('size: "3"');
  expect((await t.discover('--prune')).files).toEqual([]);
});

test('a Namespace that the template renders is protected from pruning', async () => {
  const t = await withTenants('values: () => ({ ownsNamespace: true })');
  expect(t.p.read('dist/us/app/a.yaml')).toContain('Prune=false');
});

test('wrong values skip that namespace alone, and keep its file', async () => {
  const t = await withTenants("values: ({ labels }) => ({ size: labels.size === 'boom' ? labels.x.y : labels.size })");
  const big = { size: 'big' };
  t.serve('us', namespace('a', big), namespace('b', { size: 'boom' }), namespace('c', big), namespace('d'));
  const { code, files, states } = await t.discover(...PRUNE);
  expect([code, files]).toEqual([1, [{ file: 'clusters/us/app/d.yaml', action: 'created' }]]);
  expect(states).toMatchObject({ 'us/app/a': 'failed', 'us/app/b': 'failed', 'us/app/c': 'failed' });
});

test.each(['forbid', 'serve'] as const)('a cluster with no answer (%s) keeps its tenants', async (how) => {
  const t = await withTenants();
  t[how]('us');
  t.serve('Admin@EU', namespace('a'));
  expect(await t.discover()).toMatchObject({ code: 1, files: [], states: { 'eu/app/b': 'gone' } });
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 1, removed: ['eu/app/b'] });
});

test('instances declared by hand are left alone, by name or by namespace', async () => {
  const t = discovering(source(), { 'clusters/us/app/mine.yaml': 'namespace: shop\n' });
  t.serve('Admin@EU', namespace('coded'));
  t.serve('us', namespace('shop'), namespace('mine'));
  const { states, files } = await t.discover(...PRUNE);
  expect([Object.values(states), files]).toEqual([['declared', 'declared', 'declared'], []]);
});

test('two sources cannot share a namespace, but can hand one over', async () => {
  const t = discovering(`${source('', 'one', 'plan=a')}, ${source('', 'two', 'extra')}`);
  t.serve('Admin@EU');
  t.serve('us', namespace('x', { plan: 'a', extra: '' }), namespace('y', { plan: 'a' }));
  expect(await t.discover()).toMatchObject({ code: 1, stderr: expect.stringContaining('belongs to the source "one"') });
  t.serve('us', namespace('x', { extra: '' }), namespace('y', { plan: 'a' }));
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 0, removed: [], states: { 'us/app/x': 'changed' } });
});

test('a new cluster gets its tenants in the same run, and takes them with it', async () => {
  const t = discovering(`${source("where: 'type=edge'")}, { name: 'hub', from: 'sveltos', context: 'mgmt' }`);
  t.serve('mgmt', sveltos('a'), sveltos('b'));
  for (const context of ['a', 'b']) t.serve(context, namespace('shop'));
  expect((await t.discover()).added).toContain('b/app/shop');
  t.serve('mgmt', sveltos('a'));
  t.forbid('b');
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 0, removed: ['b/app/agent', 'b/app/shop'] });
  expect(t.p.exists('clusters/b')).toBe(false);
});

test('remove and move say that it would come back, and a moved file loses its mark', async () => {
  const t = await withTenants();
  const warned = { code: 0, stderr: expect.stringContaining('the next "discover" brings it back') };
  expect(await t.cli('remove', 'eu/app/a')).toMatchObject(warned);
  expect(await t.cli('move', 'us/app/a', 'eu')).toMatchObject(warned);
  expect(t.p.read('clusters/eu/app/a.yaml')).toBe('namespace: a\n');
  expect((await t.discover()).states).toMatchObject({ 'eu/app/a': 'declared', 'us/app/a': 'added' });
});

test.each([
  ['clusters/us/app/copy.yaml', (text) => text, 'wrote for "us/app/a"'],
  ['clusters/us/app/a.yaml', (text) => text.replace('}', ''), 'damaged'],
  ['clusters/us/cluster.discovered.yaml', () => 'managed: true\n', 'lost the mark'],
])('%s with a wrong mark stops the run', async (file, change, message) => {
  const t = await withTenants();
  const before = t.p.write({ [file]: change(t.p.read('clusters/us/app/a.yaml')) }).tree();
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(t.p.tree()).toEqual(before);
});

test.each(['\n', '\r\n', '\r'])('taking the mark out leaves the other lines, ended by %j', (end) => {
  expect(withoutMark(['# ours', '# cdk8s-fleet/discovered: {}', 'a: b', ''].join(end))).toBe(`# ours${end}a: b${end}`);
});
