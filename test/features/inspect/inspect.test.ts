import Ajv from 'ajv';
import { explain, list, schemas } from 'cdk8s-fleet';
import { parse } from 'yaml';
import { runCli, tempProject } from '../../support';

const FLEET = `import * as path from 'node:path';
import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
const web = defineTemplate({
  name: 'web',
  values: z.object({
    tag: z.string(),
    replicas: z.int().default(1),
    size: z.enum(['small', 'large']).default('small'),
    env: z.record(z.string(), z.string()).default({}),
    ports: z.array(z.object({ port: z.int() })).optional(),
    token: z.string().default('hunter222').meta({ hidden: true }),
  }),
  render(scope, { values }) {
    new TemplatedDeployment(scope, 'main', { image: 'web:' + values.tag, env: { TOKEN: values.token } });
  },
});
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web],
  defaults: [web.defaults({ replicas: 2, tag: '1.0', env: { A: 'fleet' } })],
});
`;
const CLUSTER = 'labels: { env: prod }\ndefaults:\n  web:\n    replicas: 3\n';
const LIST = `- name: shop
  labels: { team: sales }
  values:
    tag: 1.10
    env:
      B: own
- name: old
  expiresAt: 2001-01-01
`;

const project = () =>
  tempProject({
    'clusters/index.ts': FLEET,
    'clusters/eu/cluster.yaml': CLUSTER,
    'clusters/eu/web.yaml': LIST,
    'clusters/us/cluster.yaml': 'labels: { env: dev }\n',
    'clusters/us/web.csv': 'name,tag\nblog,2\n',
  });

describe('list', () => {
  const cwd = project().root;
  const ids = async (options) => (await list({ cwd, ...options })).instances.map((instance) => instance.id);

  test('narrows by glob, cluster, and the labels of clusters and instances', async () => {
    expect(await ids({})).toEqual(['eu/web/shop', 'eu/web/old', 'us/web/blog']);
    expect(await ids({ ids: ['*/web/b*'] })).toEqual(['us/web/blog']);
    expect(await ids({ clusters: ['us'] })).toEqual(['us/web/blog']);
    expect(await ids({ where: 'env=prod,team=sales' })).toEqual(['eu/web/shop']);
  });

  test('prints a table that marks what has expired', async () => {
    const { stdout } = await runCli(['list', 'eu'], { cwd });
    expect(stdout).toMatch(/^eu\/web\/old +web +2001-01-01T00:00:00Z \(expired\) +clusters\/eu\/web.yaml$/m);
  });
});

describe('explain', () => {
  test('gives each value its layer, file and line, and what it overrides', async () => {
    const { origins } = await explain({ cwd: project().root, id: 'eu/web/shop' });
    const fleet = { layer: 'fleet', file: 'clusters/index.ts', line: 22 };
    expect(origins).toMatchObject([
      { path: 'tag', value: '1.10', layer: 'instance', file: 'clusters/eu/web.yaml', line: 4, overrides: [fleet] },
      { path: 'replicas', value: 3, layer: 'cluster', file: 'clusters/eu/cluster.yaml', line: 4, overrides: [fleet] },
      { path: 'size', value: 'small', layer: 'schema', file: 'clusters/index.ts', overrides: [] },
      { path: 'env.A', value: 'fleet', ...fleet },
      { path: 'env.B', value: 'own', layer: 'instance', line: 6 },
      { path: 'token', value: '<secret>' },
    ]);
  });

  test("shows the objects, without secrets, while another instance's values are wrong", async () => {
    const cwd = project().write({ 'clusters/eu/web/bad.yaml': 'values: { replicas: many }\n' }).root;
    const { stdout, code } = await runCli(['explain', 'eu/web/shop', '--json'], { cwd });
    expect(code).toBe(0);
    expect(JSON.parse(stdout).objects[0].spec.template.spec.containers[0].env).toEqual([
      { name: 'TOKEN', value: '<secret>' },
    ]);
    expect(stdout).not.toContain('hunter');
  });

  test('shows what each patch changes and where it is, without secrets', async () => {
    const patched = `values: { replicas: 2, tag: '2' }
patches:
  - { target: { kind: Deployment }, patch: { spec: { replicas: 5 } } }
  - { target: { kind: Deployment }, patch: [{ op: replace, path: /spec/replicas, value: 9 }] }
  - { target: { kind: Deployment }, patch: { spec: { replicas: 9 } } }
  - target: { kind: Deployment }
    patch: [{ op: replace, path: /spec/template/spec/containers/0/env/0/value, value: x-hunter222 }]
`;
    const files = project().edit('clusters/index.ts', 'env: { TOKEN', 'replicas: values.replicas, env: { TOKEN');
    const cwd = files.write({ 'clusters/eu/web/big.yaml': patched }).root;
    const { origins, patches } = await explain({ cwd, id: 'eu/web/big' });
    expect(patches).toMatchObject([
      { line: 3, changes: [{ object: 'Deployment/web/big', path: 'spec.replicas', before: 2, after: 5 }] },
      { line: 4, changes: [{ before: 5, after: 9 }] },
      { line: 5, changes: [] },
      { line: 6, changes: [{ before: '<secret>', after: 'x-<secret>' }] },
    ]);
    // The tag is 2 as well, and no patch touches it.
    expect(origins.filter((origin) => origin.patched).map(({ path }) => path)).toEqual(['replicas', 'token']);
    const { stdout } = await runCli(['explain', 'eu/web/big'], { cwd });
    expect(stdout).toMatch(/^replicas +2 +instance +\S+big.yaml:1 +9 \(clusters\/eu\/web\/big.yaml:4\)/m);
    expect(stdout).toMatch(/^clusters\/eu\/web\/big.yaml:3 +Deployment\/web\/big +spec.replicas +2 → 5$/m);
    expect(stdout).toMatch(/^size +"small" +template default +clusters\/index.ts$/m);
    expect(stdout).not.toContain('hunter');
  });

  test('suggests the whole id for a bare name', async () => {
    const { stderr, code } = await runCli(['explain', 'blog'], { cwd: project().root });
    expect([code, stderr]).toEqual([1, expect.stringContaining('Did you mean "us/web/blog"?')]);
  });
});

describe('editor schemas', () => {
  const files = project();
  const accepts = (name, text) =>
    new Ajv({ strict: false }).validate(JSON.parse(files.read(`schemas/${name}.json`)), parse(text));
  beforeAll(() => schemas({ cwd: files.root }));

  test('are written once, and hold no secret default', async () => {
    expect(files.list('schemas')).toEqual([
      'schemas/cluster.json',
      'schemas/web.instance.json',
      'schemas/web.list.json',
    ]);
    expect((await schemas({ cwd: files.root })).changed).toEqual([]);
    expect(JSON.stringify(files.tree('schemas'))).not.toContain('hunter');
  });

  test.each([
    ['web.list', LIST, true],
    ['cluster', CLUSTER, true],
    ['cluster', 'defaults: [{ template: web, where: a=b, values: { replicas: 1 } }]', true],
    ['web.instance', 'values: { env: { A: null } }', true],
    ['web.list', '- values: {}', false],
    ['web.instance', 'values: { replica: 2 }', false],
    ['web.instance', 'values: { replicas: many }', false],
    ['web.instance', 'values: { size: huge }', false],
    ['web.instance', 'values: { ports: [{}] }', false],
    ['cluster', 'defaults: { wbe: {} }', false],
  ])('%s.json on %j gives %s', (name, text, isValid) => {
    expect(accepts(name, text)).toBe(isValid);
  });
});
