import { parseAllDocuments } from 'yaml';
import { withSource } from './listed';

const EPHEMERAL = 'from: rows, ephemeral: true';
const withRows = (settings: string, more = '') => withSource(`${settings}, ownNamespaces: /./`, more);
const named = (...names: string[]) => names.map((name) => ({ name }));

test('a row becomes an instance in a namespace of its own, its text stays text, and synth asks nobody', async () => {
  const t = withRows('from: rows');
  const text = '"\npatches: [x]\n<<<<<<< a\n# ephemeral: true\n---\n!!js {{ a }} \0\u2028';
  t.serve({ name: 'a', labels: { plan: 'gold' }, values: { text }, expiresAt: null });
  expect(await t.discover()).toMatchObject({ code: 0, states: { a: 'added' } });
  const [first] = parseAllDocuments(t.p.read('dist/dev/app/a.yaml')).map((one) => one.toJS());
  expect(first).toMatchObject({ metadata: { namespace: 'a', labels: { plan: 'gold' } }, data: { text } });
  expect(t.p.exists('dist/dev/_fleet/namespace-a.yaml')).toBe(true);
  expect((await t.discover()).files).toEqual([]);
  t.p.remove('rows.txt');
  expect((await t.cli('check')).code).toBe(0);
});

test('each bad row is set aside with its reason, and takes no place from a good one', async () => {
  const t = withRows(`${EPHEMERAL}, max: 3`);
  t.p.write({ 'clusters/dev/app/mine.yaml': 'namespace: ours\n' });
  const first = { name: 'z', values: { port: 30000 } };
  t.serve(first);
  await t.discover();
  const bad = [
    [{ name: '../x' }, 'is not a valid name'],
    [{ name: 'b', cluster: 'prod' }, "is not one of the source's clusters"],
    [{ name: 'c', patches: [] }, 'a row cannot set this'],
    [{ name: 'd', namespace: 'ours' }, 'a row cannot set this'],
    [{ name: 'e', values: { team: 'ours' } }, 'belongs to dev/app/mine'],
    [{ name: 'f', values: { team: 'z' } }, 'belongs to dev/app/z'],
    [{ name: 'kube-system' }, 'belongs to the cluster'],
    [{ name: 'g', values: { txet: 'x' } }, 'no such value'],
    [{ name: 'h', labels: { 'a b': 'c' } }, 'not a valid key'],
    [{ name: 'i', expiresAt: 'soon' }, 'is not a timestamp'],
    [{ name: 'j', values: { text: 'throw' } }, 'no such thing'],
    [{ name: 'k', values: { port: 30000 } }, 'the node port 30000 is also used'],
    [{ name: 'l', values: { token: 'hunter2' } }, 'clear text'],
    [{ name: 'twin' }, 'listed 2 times'],
  ];
  t.p.write({ 'clusters/index.ts': t.p.read('clusters/index.ts').replace('to: 30005', 'to: 32000') });
  t.serve(first, ...bad.map(([row]) => row), ...named('twin', 'mine', 'x', 'y'));
  const { code, files, problems, states } = await t.discover();
  expect([code, files.map(({ file }) => file)]).toEqual([0, ['clusters/dev/app/x.yaml', 'clusters/dev/app/y.yaml']]);
  expect(states).toMatchObject({ z: 'unchanged', mine: 'declared', j: 'refused' });
  for (const [{ name }, message] of bad) {
    const ofRow = problems.filter(({ instance }) => instance?.match(/app\/"?(.*?)"?$/)[1] === name);
    expect([name, ofRow[0]]).toMatchObject([name, { severity: 'warning', message: expect.stringContaining(message) }]);
  }
});

test.each([
  ['name', { name: 'monitoring' }, 'failed'],
  ['name.replace(/^src-/, "")', { name: 'src-monitoring' }, 'failed'],
  ['values.team ?? "x" + name', { values: { team: 'monitoring' } }, 'failed'],
  ['(values.team ?? "x") + "-" + name', { name: 'manager', values: { team: 'cert' } }, 'failed'],
  ['labels.team ?? "x"', { labels: { team: 'monitoring' } }, 'failed'],
  ['name', { name: 'free-a' }, 'added'],
  ['name', { name: 'src-a' }, 'added'],
  ['"shop-" + name', { name: 'shop', values: { text: 'shop' } }, 'added'],
  ['({ shop: "x", a: "y" })[name]', {}, 'added'],
])('with the namespace %s, the row %j is %s', async (namespace, row, state) => {
  const t = withSource('from: rows, ownNamespaces: /^free-/');
  t.p.edit('clusters/index.ts', /namespace: .*/, `namespace: ({ name, values, labels }) => ${namespace},`);
  t.serve({ name: 'a', ...row });
  const { states, problems } = await t.discover();
  expect(Object.values(states)).toEqual([state]);
  expect(JSON.stringify(problems).includes('the whole name of its namespace')).toBe(state === 'failed');
});

test.each([
  ["new Error('fetch failed', { cause: new Error('ENOTFOUND db') })", 'fetch failed: ENOTFOUND db'],
  ["new AggregateError([new Error('ECONNREFUSED')])", 'ECONNREFUSED'],
  ["new Error('no answer from postgres://app:hunter2@db/x')", 'no answer from postgres://<secret>@db/x'],
])('a listing that throws %s gives the reason and no credential', async (thrown, reason) => {
  const { problems } = await withSource(`from: async () => { throw ${thrown}; }`).discover();
  expect(problems).toMatchObject([{ message: `source "src": the listing threw: ${reason}` }]);
});

test('a policy that names no instance sets aside only the row that breaks it', async () => {
  const check = `cluster: ({ objects }) => (JSON.stringify(objects).includes('costly') ? 'over budget' : undefined)`;
  const t = withRows('from: rows', `policies: [definePolicy({ name: 'budget', ${check} })],`);
  t.serve({ name: 'a' }, { name: 'b', values: { text: 'costly' } }, { name: 'c' });
  expect(await t.discover()).toMatchObject({ code: 1, states: { a: 'added', b: 'failed', c: 'added' } });
});

test('`max` keeps those that run, a freed place is filled, and allocated numbers stay', async () => {
  const t = withRows(`${EPHEMERAL}, max: 2`);
  t.serve(...named('m', 'n'));
  await t.discover();
  const n = t.p.read('dist/dev/app/n.yaml');
  t.serve(...named('a', 'b', 'm', 'n'));
  expect((await t.discover()).states).toEqual({ a: 'refused', b: 'refused', m: 'unchanged', n: 'unchanged' });
  t.serve(...named('a', 'b', 'n'));
  expect((await t.discover()).states).toEqual({ a: 'added', b: 'refused', m: 'removed', n: 'unchanged' });
  expect([t.p.read('dist/dev/app/n.yaml'), n]).toEqual([n, expect.stringContaining('nodePort: 3000')]);
});

test('`ttl` runs from the first listing, and neither `expire` nor a later run starts it again', async () => {
  const t = withRows("from: rows, ttl: '2h'");
  t.serve({ name: 'a', expiresAt: '2031-01-01' });
  await t.discover();
  expect(t.p.read('dist/dev/app/a.yaml')).toContain('expiresAt: 2030-01-01T12:00:00Z');
  t.env.FLEET_NOW = '2030-01-01T12:00:00Z';
  expect((await t.cli('expire')).code).toBe(0);
  expect(await t.discover()).toMatchObject({ code: 0, states: { a: 'expired' }, files: [] });
  expect(t.p.exists('dist/dev/app/a.yaml')).toBe(false);
  t.serve({ name: 'b' });
  expect((await t.discover()).states).toEqual({ a: 'removed', b: 'added' });
});

test('a listing that is cut off, or whose rows cannot be told apart, removes nothing', async () => {
  const pages =
    "async function* () { for (const row of await rows()) { if (row.cut) throw new Error('reset'); yield row; } }";
  const t = withRows(`from: ${pages}, ephemeral: true`);
  t.serve(...named('a', 'b'));
  await t.discover();
  t.serve({ name: 'a' }, { name: 'c' }, { cut: true });
  expect(await t.discover()).toMatchObject({ code: 1, files: [], failedSources: ['src'] });
  for (const row of [
    { id: 'b' },
    { name: 'B ' },
    { name: 'b', cluster: 'devv' },
    { name: 'b', values: { text: 'throw' } },
  ]) {
    t.serve({ name: 'a' }, row);
    expect(await t.discover()).toMatchObject({ files: [], failedSources: [], problems: [{ severity: 'warning' }] });
  }
});

test('only what the baseline records as ephemeral goes with no approval, and never a whole cluster', async () => {
  const t = withRows('from: rows, ephemeral: false');
  t.serve(...named('a', 'b', 'c', 'd', 'e', 'f'));
  await t.discover();
  t.serve();
  expect(await t.discover()).toMatchObject({ code: 1, files: [] });
  t.p.write({ 'clusters/index.ts': t.p.read('clusters/index.ts').replace('ephemeral: false', 'ephemeral: true') });
  t.serve(...named('a', 'b', 'c', 'd', 'e'));
  expect(await t.discover()).toMatchObject({ code: 3, stderr: expect.stringContaining('PersistentVolumeClaim/f/f') });

  t.serve(...named('a', 'b', 'c', 'd', 'e', 'f'));
  await t.discover();
  const before = t.p.tree('clusters/dev');
  t.p.remove('clusters/dev');
  expect((await t.cli('synth')).code).toBe(3);
  t.p.write(before);
  t.serve();
  const result = await t.discover();
  expect([result.code, result.removed.length, result.trailer]).toEqual([0, 6, undefined]);
});

test.each([
  ["from: 'objects', kind: 'Secret', selector: 'a'", 'would be saved in git'],
  ["from: 'objects', kind: 'ConfigMap'", 'would pick every ConfigMap'],
  ["from: rows, ttl: '0s'", 'a duration'],
  ['from: async () => ({ rows: [] })', 'gave no list of rows'],
])('%s is an error', async (settings, message) => {
  expect(await withRows(settings).discover()).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
