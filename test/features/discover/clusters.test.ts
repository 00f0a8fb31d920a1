import { DELETING, discovering, sveltos } from './support';

const HUB = "{ name: 'hub', from: 'sveltos', context: 'mgmt' }";
const fileOf = (name) => `clusters/${name}/cluster.discovered.yaml`;
const PRUNE = ['--prune', '--allow-delete', '**'];

async function withTwo(files = {}) {
  const t = discovering(HUB, files);
  t.serve('mgmt', sveltos('a'), sveltos('b'));
  expect((await t.discover()).code).toBe(0);
  return t;
}

test('writes a marked file with the stable labels, and a second run changes nothing', async () => {
  const t = discovering(
    "{ name: 'hub', from: 'sveltos', context: 'mgmt', selector: 'type=edge', labels: { tier: 'x' } }",
  );
  const labels = { type: 'edge', gpu: 'no', 'projectsveltos.io/k8s-version': 'v1.33.4', 'cdk8s-fleet/instance': 'a' };
  const tokyo = sveltos(
    'tokyo',
    { labels, annotations: { note: 'private' } },
    { ready: true, version: 'v1.33.4+k3s1' },
  );
  t.serve('mgmt', tokyo, sveltos('other', { labels: {} }));
  const before = t.p.tree();
  expect(await t.discover('--dry-run')).toMatchObject({ code: 0, states: { tokyo: 'added' } });
  expect(t.p.tree()).toEqual(before);

  expect((await t.discover()).states).toEqual({ tokyo: 'added' });
  expect(t.p.read(fileOf('tokyo'))).toBe(`# cdk8s-fleet/discovered: {"source":"hub","id":"tokyo","object":"fleet/tokyo"}
managed: true
kubernetesVersion: "1.33"
labels:
  gpu: "no"
  tier: x
  type: edge
`);
  expect(t.p.exists('dist/tokyo/app/agent.yaml')).toBe(true);
  expect(await t.discover('--prune')).toMatchObject({ states: { tokyo: 'unchanged' }, files: [], changed: [] });
  t.p.write({ [fileOf('tokyo')]: `\ufeff${t.p.read(fileOf('tokyo')).replaceAll('\n', '\r\n')}` });
  expect(await t.discover()).toMatchObject({ code: 0, states: { tokyo: 'unchanged' }, files: [] });
});

test.each([
  ['deleted', []],
  ['being deleted', [sveltos('b', DELETING)]],
])('a cluster that is %s goes only with --prune and approval', async (_, rest) => {
  const t = await withTwo();
  t.serve('mgmt', sveltos('a'), ...rest);
  const before = t.p.tree();
  expect((await t.cli('discover')).stdout).toContain('gone b\n');
  expect((await t.discover('--prune')).code).toBe(3);
  expect(t.p.tree()).toEqual(before);
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 0, states: { b: 'removed' } });
  expect([t.p.exists('clusters/b'), t.p.exists('dist/b')]).toEqual([false, false]);
});

test('a forbidden or empty listing removes nothing', async () => {
  const t = await withTwo();
  const before = t.p.tree();
  t.serve('mgmt');
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 1, stderr: expect.stringContaining('2 files kept') });
  t.forbid('mgmt');
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 1, stderr: expect.stringContaining('not allowed') });
  expect(t.p.tree()).toEqual(before);
});

test('one failed source does not hold up another, and --source leaves it out', async () => {
  const t = discovering(`${HUB}, { name: 'down', from: 'cluster-api', context: 'gone' }`);
  t.serve('mgmt', sveltos('a'));
  expect(await t.discover()).toMatchObject({ code: 1, states: { a: 'added' } });
  expect((await t.discover('--source', 'hub')).code).toBe(0);
  expect((await t.discover('--source', 'hob')).stderr).toContain('Did you mean "hub"');
});

test('a known cluster stays when it is not ready or is paused, and a new one waits', async () => {
  const t = await withTwo();
  t.serve('mgmt', sveltos('a', { labels: {} }, {}), { ...sveltos('b'), spec: { paused: true } }, sveltos('c', {}, {}));
  const { states, files } = await t.discover(...PRUNE);
  expect([states, files]).toEqual([{ a: 'unchanged', b: 'unchanged', c: 'waiting' }, []]);
});

test('what is declared by hand wins, stays managed and outlives its source', async () => {
  const t = discovering("{ name: 'hub', from: 'sveltos', context: 'mgmt', managed: false }");
  t.serve('mgmt', sveltos('eu', { labels: { env: 'dev', type: 'edge' } }), sveltos('seen'));
  expect((await t.discover()).discovered[0].note).toContain('labels win: env');
  expect(JSON.parse((await t.cli('list', '--where', 'env=prod', '--json')).stdout).instances).toHaveLength(2);
  expect([t.p.exists(fileOf('seen')), t.p.exists('dist/seen')]).toEqual([true, false]);
  expect((await t.discover()).files).toEqual([]);
  t.serve('mgmt', sveltos('seen'));
  expect((await t.discover(...PRUNE)).removed).toEqual(['eu/app/agent']);
  expect(t.p.exists('dist/eu/app/coded.yaml')).toBe(true);
});

test("a gone cluster stays while it holds a person's instances", async () => {
  const t = await withTwo();
  await t.cli('add', 'b/app/mine');
  t.serve('mgmt', sveltos('a'), sveltos('c'));
  expect(await t.discover(...PRUNE)).toMatchObject({ code: 1, states: { b: 'failed', c: 'added' } });
  expect(t.p.exists('dist/b/app/mine.yaml')).toBe(true);
});

test('a name stays with its holder, and two newcomers get none', async () => {
  const t = await withTwo();
  const elsewhere = (name) => sveltos(name, { namespace: 'dev', labels: {} });
  t.serve('mgmt', sveltos('a'), elsewhere('a'), elsewhere('b'), sveltos('c'), elsewhere('c'));
  const { code, stderr, files } = await t.discover();
  expect([code, files]).toEqual([1, []]);
  expect(stderr).toContain('"dev/a" would be the cluster "a", and so is "fleet/a"');
  expect(stderr).toContain('"dev/c" would be the cluster "c", and so is "fleet/c"');
  expect(stderr).toContain('--prune replaces it');
  await t.discover(...PRUNE);
  expect(t.p.read(fileOf('b'))).toContain('"object":"dev/b"');
});

test('`clusterName` tells namesakes apart, and a wrong one fails the whole source', async () => {
  const t = discovering(
    "{ name: 'hub', from: 'sveltos', context: 'mgmt', clusterName: (c) => c.namespace + '-' + c.name }",
  );
  t.serve('mgmt', sveltos('a'), sveltos('a', { namespace: 'dev' }));
  expect((await t.discover()).states).toEqual({ 'dev-a': 'added', 'fleet-a': 'added' });
  t.serve('mgmt', sveltos('a'), sveltos('x.y'));
  expect(await t.discover(...PRUNE)).toMatchObject({
    code: 1,
    files: [],
    stderr: expect.stringContaining('fleet-x.y'),
  });
});

test("a renamed source takes over its files, and is told of those that it doesn't find", async () => {
  const old = (name) =>
    `# cdk8s-fleet/discovered: {"source":"old","id":"${name}","object":"fleet/${name}"}\nmanaged: true\n`;
  const t = await withTwo({ [fileOf('a')]: old('a'), [fileOf('z')]: old('z') });
  expect(t.p.read(fileOf('a'))).toContain('"source":"hub"');
  expect((await t.discover(...PRUNE)).problems).toMatchObject([{ severity: 'warning', file: fileOf('z') }]);
});

test('contexts get valid, distinct names, and one that a cluster has already is left alone', async () => {
  const t = discovering("{ name: 'local', from: 'kubeconfig', contexts: /eu|lab/gi }");
  t.contexts('Admin@EU', 'Lab_1', 'lab.1', 'lab-1', 'arn:aws:eks:eu-west-1:123456789012:cluster/shop', 'skipped');
  const { code, states } = await t.discover();
  expect(code).toBe(0);
  expect(Object.values(states).sort()).toEqual(['added', 'added', 'added', 'added', 'declared']);
  const texts = Object.values(t.p.tree('clusters'));
  expect(texts.join()).toContain('context: Lab_1\n');
  expect(Object.keys(states)).toEqual(expect.arrayContaining(['lab-1', 'lab-1-2b96fd']));
});

test('Argo CD: no credential is printed or stored, and a hub is told the real name', async () => {
  const delivery = "delivery: { engine: 'argo', hub: 'us', source: { oci: { repository: 'r.example.com/f' } } },";
  const t = discovering("{ name: 'argo', from: 'argo', context: 'mgmt' }", {}, delivery);
  const encode = (text) => Buffer.from(text).toString('base64');
  const secret = (name, given) => ({
    metadata: {
      name,
      namespace: 'argocd',
      labels: { 'argocd.argoproj.io/secret-type': 'cluster' },
      annotations: { applied: 'hunter2' },
    },
    data: { name: encode(given), config: encode('hunter2') },
  });
  t.serve('mgmt', secret('one', 'Shop EU'), secret('two', 'https://me:hunter2@k8s.example.com'));
  const result = await t.discover();
  expect(Object.keys(result.states)).toEqual([expect.stringMatching(/^shop-eu-[0-9a-f]{6}$/), 'two']);
  const everything = JSON.stringify([result, t.p.tree()]);
  expect(everything).toContain('name: Shop EU');
  for (const text of ['hunter2', encode('hunter2')]) expect(everything).not.toContain(text);
});

test.each([
  ["{ name: 'a', from: 'sveltoz' }", 'Did you mean "sveltos"'],
  ["{ name: 'a', from: 'argo' }", 'context: this setting is missing'],
  [`${HUB}, ${HUB}`, 'two sources are named "hub"'],
  ["{ name: 'a', from: 'argo', context: 'x', selecter: 'a' }", 'Did you mean "selector"'],
  ["{ name: 'a', from: 'argo', context: 'x', labels: { a: 1 } }", 'discovery[0].labels.a'],
  ["{ name: 'a', from: 'kubeconfig', contexts: 'prod-*' }", 'a regular expression'],
  ["{ name: 'a', from: 'namespaces', template: 'app', selector: 'a' }", "one of the fleet's `templates`"],
  ["{ name: 'a', from: 'namespaces', template: app, selector: '' }", 'every namespace'],
])('synth refuses %s', async (source, message) => {
  expect(await discovering(source).cli('synth')).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
