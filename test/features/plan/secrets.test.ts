import { synthesized } from './support';

const OLD = 'old-hunter-1234';
const NEW = 'new-walrus-5678';
const token = (text: string) => `token: z.string().default('${text}').meta({ hidden: true }),`;
const ENV = { env: "TOKEN: 'Bearer ' + values.token" };
const FILE = { settings: "files: { '/etc/a.conf': 'a\\npassword ' + values.token + '\\nb\\n' }," };
const ARGS = { settings: "args: ['--token', values.token]," };
const secret = (text: string) => ({
  objects: `new ApiObject(scope, 's', { apiVersion: 'v1', kind: 'Secret', stringData: { a: '${text}\\nb' }, data: { b: btoa('${text}') } });`,
});
const selector = { settings: 'selector: { app: values.token },' };

test.each([
  ['a rotated variable', { values: token(OLD), ...ENV }, { values: token(NEW), ...ENV }],
  ['a rotated line of a file', { values: token(OLD), ...FILE }, { values: token(NEW), ...FILE }],
  ['a rotated argument', { values: token(OLD), ...ARGS }, { values: token(NEW), ...ARGS }],
  ['a secret cut short', { values: token(`${NEW}${OLD}`), ...ENV }, { values: token(NEW), ...ENV }],
  ['a variable removed with its value', { values: token(OLD), ...ENV }, {}],
  ['a file removed with its value', { values: token(OLD), ...FILE }, {}],
  ['a secret replaced by plain text', { values: token(OLD), ...ENV }, { values: token(NEW), env: "TOKEN: 'none'" }],
  ['a value that becomes secret', { values: `token: z.string().default('${OLD}'),` }, { values: token(NEW) }],
  [
    'one that is used too',
    { values: `token: z.string().default('${OLD}'),`, ...ENV },
    { values: token(NEW), env: "TOKEN: 'x'" },
  ],
  ['a secret in a hazard', { values: token(OLD), ...selector }, { values: token(NEW), ...selector }],
  ["a Secret's data", secret(OLD), secret(NEW)],
  ['a new Secret', {}, secret(NEW)],
  ['a removed Secret', secret(OLD), {}],
])('%s shows as changed, and its text nowhere', async (_, before, after) => {
  const project = await synthesized(before, 1);
  project.change(after);
  expect((await project.plan()).groups.flatMap((group) => group.instances)).toHaveLength(2);
  for (const flags of [['--json'], ['--full'], ['--format', 'markdown']]) {
    const { stdout, stderr } = await project.cli('plan', ...flags);
    for (const text of ['hunter', 'walrus', btoa(OLD), btoa(NEW)]) expect(stdout + stderr).not.toContain(text);
  }
});

describe('a hidden value in a name or a key', () => {
  const named = {
    objects: `new ApiObject(scope, 'c', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: name + '-' + values.token, labels: { [values.token]: 'x' } },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } });
      new ApiObject(scope, 'r', { apiVersion: 'example.com/v1', kind: 'Tenants', spec: { [values.token]: { size: 1 } } });`,
    config: "[values.token]: 'x'",
    env: "['E_' + values.token]: 'x'",
  };

  test('shows neither as it was nor as it is', async () => {
    const project = await synthesized({ values: token(OLD), ...named }, 1);
    project.change({ values: token(NEW), ...named }).remove('clusters/us/worker.csv');
    const plan = await project.plan();
    expect(plan.hazards.map(({ object }) => object)).toEqual([
      'PersistentVolumeClaim/workers/eu0-<secret>',
      'PersistentVolumeClaim/workers/us0-<secret>',
    ]);
    const explained = await project.cli('explain', 'eu/worker/eu0', '--json');
    expect(explained.stdout).toContain('"<secret>": "x"');
    expect(JSON.stringify(plan) + explained.stdout).not.toMatch(/hunter|walrus|1234|5678/);
  });

  test('leaves two removed objects two', async () => {
    const objects =
      "for (const id of ['one', 'two']) new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap' });";
    const project = await synthesized({ values: token(OLD), objects }, 1);
    const { topics } = await project.change({ values: token(NEW) }).plan();
    expect(topics.removals[0]?.changes.map(({ object }) => object)).toEqual([
      'ConfigMap/workers/<name>-<secret>',
      'ConfigMap/workers/<name>-<secret>#2',
    ]);
  });

  test('is not suspected in a name if the value is a secret, which only a Secret may hold', async () => {
    const values = `token: z.string().default('${OLD}').meta({ secret: true }),`;
    const project = await synthesized({ values, objects: named.objects.replaceAll('values.token', "'data'") }, 1);
    const { hazards } = await project.remove('clusters/us/worker.csv').plan();
    expect(hazards).toMatchObject([{ object: 'PersistentVolumeClaim/workers/us0-data' }]);
  });
});

test('other old values show while the secrets stay as they were', async () => {
  const project = await synthesized({ values: token(OLD), ...ENV }, 1);
  const plan = await project.edit('clusters/index.ts', "A: 'a'", "A: 'z'").plan();
  expect(plan.groups[0]?.changes).toMatchObject([{ before: 'a', after: 'z' }]);
});

test('a broken baseline is named, and not quoted', async () => {
  const project = await synthesized({ values: token(OLD), ...ENV }, 1);
  const text = project.edit('dist/eu/worker/eu0.yaml', `Bearer ${OLD}`, `*${OLD}`).read('dist/eu/worker/eu0.yaml');
  const { code, stdout, stderr } = await project.cli('plan');
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(text).toContain(OLD);
  expect(stderr).toMatch(/cannot be compared\n {2}at dist\/eu\/worker\/eu0\.yaml/);
  expect(stderr).not.toContain('hunter');
});
