import { discovering, sveltos } from './support';

const FILE = 'clusters/a/cluster.discovered.yaml';
const FACTS = '# From the network team.\nfacts:\n  domain: a.test # public\n\n  version: 1.10\n';

async function withFacts(facts: string, files = {}) {
  const t = discovering("{ name: 'hub', from: 'sveltos', context: 'mgmt' }", files);
  t.p.edit(
    'clusters/index.ts',
    '  render(scope, { values, namespace }) {',
    `  facts: z.record(z.string(), z.string()),
  render(scope, { values, namespace, cluster }) {
    new ApiObject(scope, 'facts', { apiVersion: 'v1', kind: 'ConfigMap', data: { ...cluster.facts } });`,
  );
  t.serve('mgmt', sveltos('a'), sveltos('b'));
  expect((await t.discover()).code).toBe(0);
  t.p.edit(FILE, 'labels:', `${facts}labels:`);
  return t;
}

test('facts stay as they were written, and join those of cluster.yaml', async () => {
  const t = await withFacts(FACTS, { 'clusters/a/cluster.yaml': 'facts: { region: eu }\n' });
  t.serve('mgmt', sveltos('a', { labels: { type: 'edge', gpu: 'yes' } }), sveltos('b'));
  expect(await t.discover()).toMatchObject({ code: 0, states: { a: 'changed' } });
  expect(t.p.read(FILE)).toContain(FACTS);
  expect(t.p.read('dist/a/app/agent.yaml')).toMatch(/domain: a.test\s+region: eu\s+version: "1.10"/);
  expect(await t.discover()).toMatchObject({ code: 0, states: { a: 'unchanged' } });

  t.serve('mgmt', sveltos('b'));
  expect(await t.discover('--prune', '--allow-delete', '**')).toMatchObject({ code: 1, states: { a: 'failed' } });
  expect(t.p.read(FILE)).toContain(FACTS);
});

test('facts that cannot be kept stop the run', async () => {
  const t = await withFacts('"facts": { domain: a.test }\n');
  const before = t.p.tree();
  expect((await t.cli('discover')).stderr).toContain('Move them to cluster.yaml');
  expect(t.p.tree()).toEqual(before);
});
