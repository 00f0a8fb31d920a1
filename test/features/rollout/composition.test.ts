import Ajv from 'ajv';
import { runCli, tempProject } from '../../support';

const IMPORTS = `import { readFileSync } from 'node:fs';
import { ApiObject } from 'cdk8s';
import { defineTemplate, Manifests } from 'cdk8s-fleet';
import { z } from 'zod';
const show = (scope, data) => void new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
`;

const SOURCES = {
  'apps/db/note.txt': 'a note',
  'apps/db/index.ts': `${IMPORTS}
const note = readFileSync(__dirname + '/note.txt', 'utf8');
export default defineTemplate({
  name: 'db',
  facts: z.object({ net: z.object({ port: z.int().default(1) }) }),
  outputs: ({ name }) => ({ host: name + '.old' }),
  render: (scope) => show(scope, { note }),
});`,
  'apps/cache/cache.conf': 'conf one',
  'apps/cache/extra.yaml': '{ apiVersion: v1, kind: ServiceAccount, metadata: { name: extra-one } }',
  'apps/cache/index.ts': `${IMPORTS}
export default defineTemplate({
  name: 'cache',
  render(scope, { file }) {
    show(scope, { code: 'code one', conf: readFileSync(file('cache.conf'), 'utf8') });
    new Manifests(scope, 'extra', { path: 'apps/cache/extra.yaml' });
  },
});`,
  'apps/web/base.ts': `${IMPORTS}
import cache from '../cache';
import db from '../db';
export default defineTemplate({
  name: 'base',
  facts: z.object({ net: z.object({ domain: z.string() }) }),
  render(scope, { cluster, include, ref }) {
    include(cache, 'cache');
    show(scope, { domain: cluster.facts.net.domain, db: ref(db, 'orders').host });
  },
});`,
  'apps/web/index.ts': "import base from './base';\nexport default base.with({ name: 'web' });",
  'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
import db from '../apps/db';
import web from '../apps/web';
export default defineFleet({
  name: 'acme',
  root: __dirname + '/..',
  templates: [db, web],
  waves: [{ name: 'canary', where: 'env=canary', follow: 'head' }, { name: 'rest' }],
});`,
  'clusters/canary/cluster.yaml': 'labels: { env: canary }\nfacts: { net: { domain: canary.test } }\n',
  'clusters/prod/cluster.yaml': 'facts:\n  net:\n    domain: 1.10\n    port: 8080\n',
  'clusters/bare/cluster.yaml': 'labels: { env: dev }\n',
  'clusters/canary/db.yaml': '- name: orders\n',
  'clusters/prod/db.yaml': '- name: orders\n',
  'clusters/canary/web.yaml': '- name: a\n',
  'clusters/prod/web.yaml': '- name: b\n',
};

async function released(...templates) {
  const project = tempProject(SOURCES);
  const cli = (...args) => runCli(args, { cwd: project.root });
  for (const template of templates) expect(await cli('release', template)).toMatchObject({ code: 0 });
  return {
    project,
    cli,
    canary: () => project.read('dist/canary/web/a.yaml'),
    prod: () => project.read('dist/prod/web/b.yaml'),
  };
}

test('a release keeps what it includes, and the facts that it declared', async () => {
  const { project, cli, canary, prod } = await released('web');
  const before = prod();
  expect(before).toContain('domain: "1.10"');
  project.edit('apps/cache/index.ts', 'code one', 'code two').edit('apps/cache/extra.yaml', 'one', 'two');
  project.write({ 'apps/cache/cache.conf': 'conf two' });
  project.edit('apps/web/base.ts', 'facts: z.object({', 'facts: z.object({ region: z.string(),');
  project.edit('clusters/canary/cluster.yaml', 'facts: {', 'facts: { region: eu,');
  expect(await cli('synth')).toMatchObject({ code: 0 });
  expect(canary()).toMatch(/code two[\s\S]*conf two[\s\S]*extra-two/);
  expect(prod()).toBe(before);

  project.edit('clusters/prod/cluster.yaml', '    domain: 1.10\n', '');
  expect((await cli('check')).stderr).toContain(
    'the cluster "prod" lacks this fact, which the release v1 of the template "web" needs',
  );
});

test('outputs come from the release that the other instance runs', async () => {
  const { project, cli, canary, prod } = await released('db', 'web');
  project.edit('apps/db/index.ts', '.old', '.new');
  expect(await cli('release', 'db')).toMatchObject({ code: 0 });
  expect([canary(), prod()]).toEqual([expect.stringContaining('orders.new'), expect.stringContaining('orders.old')]);
  expect(JSON.parse((await cli('explain', 'prod/web/b', '--json')).stdout)).toMatchObject({
    references: [{ id: 'prod/db/orders', release: 'v1' }],
    includes: [{ template: 'cache', name: 'b-cache' }],
    facts: [{ path: 'net.domain', value: '1.10', file: 'clusters/prod/cluster.yaml', line: 3 }],
  });

  project.edit('apps/db/rollout.yaml', 'v1', 'v2');
  expect(await cli('synth')).toMatchObject({ code: 0 });
  expect(prod()).toContain('orders.new');

  project.edit('apps/db/index.ts', 'host:', 'address:').edit('apps/web/base.ts', '.host', '.address');
  expect(await cli('release', 'db')).toMatchObject({ code: 0 });
  project.edit('apps/db/rollout.yaml', 'v2', 'v3');
  expect((await cli('check')).stderr).toContain('prod/db/orders runs the release v3, which has no output "host"');
});

test("an edit of the other template's working copy does not reach a pinned instance", async () => {
  const { project, cli, canary, prod } = await released();
  project.edit('apps/web/base.ts', "db: ref(db, 'orders').host", "...ref(db, 'orders')");
  expect(await cli('release', 'web')).toMatchObject({ code: 0 });
  const before = prod();
  project.edit('apps/db/index.ts', 'host:', "tls: 'required', host:");
  expect(await cli('synth')).toMatchObject({ code: 0 });
  expect([canary(), prod()]).toEqual([expect.stringContaining('tls: required'), before]);

  project.edit('apps/db/index.ts', '.old', '.new');
  const { stderr } = await cli('synth');
  expect(stderr).toContain(
    'prod/db/orders runs the working copy, whose output "host" would change this pinned instance',
  );
  expect(prod()).toBe(before);
});

test('a pinned instance follows the values of one that the fleet has adapted', async () => {
  const { project, cli, prod } = await released();
  project.edit(
    'apps/db/index.ts',
    "({ name }) => ({ host: name + '.old' })",
    '({ namespace }) => ({ host: namespace })',
  );
  project.edit('clusters/index.ts', '[db, web]', "[db.with({ namespace: 'adapted' }), web]");
  expect(await cli('release', 'web')).toMatchObject({ code: 0 });
  expect(prod()).toContain('db: adapted');
  project.write({ 'clusters/prod/db.yaml': '- { name: orders, namespace: own }\n' });
  expect(await cli('synth', '--allow-delete', '**')).toMatchObject({ code: 0 });
  expect(prod()).toContain('db: own');

  // So does an edit of the fleet's `with`, since the database moves at once. The gate limits how many it may restart.
  project.edit('apps/web/base.ts', 'Manifests }', 'Manifests, TemplatedDeployment }');
  project.edit(
    'apps/web/base.ts',
    "include(cache, 'cache');",
    "new TemplatedDeployment(scope, 'app', { image: 'a:1', env: ref(db, 'orders') });",
  );
  project.write({
    'clusters/prod/db.yaml': '- name: orders\n',
    'clusters/prod/web.yaml': Array.from({ length: 30 }, (_, index) => `- name: b${index}\n`).join(''),
  });
  project.remove('apps/web/releases').remove('apps/web/rollout.yaml').remove('dist');
  expect(await cli('release', 'web')).toMatchObject({ code: 0 });
  project.edit('clusters/index.ts', "'adapted'", "'moved'");
  expect((await cli('synth')).stderr).toContain('in the later waves of "web" would restart at once');
});

test('an output that is not rolled out yet is an error', async () => {
  const { project, cli } = await released('db');
  project.edit('apps/db/index.ts', 'host:', "tls: 'on', host:").edit('apps/web/base.ts', '.host', '.tls');
  expect((await cli('check')).stderr).toContain('prod/db/orders runs the release v1, which has no output "tls"');
});

test('remove and move refuse to break a reference or to go without a fact', async () => {
  const { project, cli } = await released('web');
  const before = project.tree();
  expect((await cli('remove', 'prod/db/orders')).stderr).toContain('refers to prod/db/orders, which would not exist');
  expect((await cli('move', 'prod/db/orders', 'bare')).stderr).toContain('refers to prod/db/orders');
  expect((await cli('move', 'prod/web/b', 'bare')).stderr).toContain('the cluster "bare" lacks this fact');
  expect(project.tree()).toEqual(before);

  project.write({
    'clusters/bare/cluster.yaml': 'facts: { net: { domain: bare.test } }\n',
    'clusters/bare/db.yaml': '- name: orders\n',
  });
  expect(await cli('move', 'prod/web/b', 'bare')).toMatchObject({ code: 0 });
  expect(project.read('dist/bare/web/b.yaml')).toContain('bare.test');
});

test("the editor's schema has the facts of every template and pinned release", async () => {
  const { project, cli } = await released('db');
  project.edit('apps/db/index.ts', 'port: z.int()', 'mtu: z.int()');
  expect(await cli('schemas')).toMatchObject({ code: 0 });
  const takes = new Ajv({ strict: false }).compile(JSON.parse(project.read('schemas/cluster.json')));
  expect(takes({ facts: { net: { domain: 'a', port: 1, mtu: 1, more: 1 }, later: true } })).toBe(true);
  for (const net of [{ domain: [] }, { port: 'a' }, { mtu: 'a' }]) expect(takes({ facts: { net } })).toBe(false);
});
