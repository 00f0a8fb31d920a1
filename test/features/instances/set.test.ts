import { editYamlFields } from '../../../lib/project/edit/yaml-fields';
import { tempProject } from '../../support';
import { fleetWith, TEMPLATE, withCli } from '../rollout/settings-fleet';

function fleet(files: object, more = '') {
  const index = fleetWith('', more).replace(/waves: .*/, '');
  const sources = { 'apps/web/index.ts': TEMPLATE, 'clusters/index.ts': index, 'clusters/eu/cluster.yaml': '{}\n' };
  return withCli(tempProject({ ...sources, ...files }));
}

test.each([
  ['values:\n    a: 1 # Why.\n    b: 2\n', 'values.a', 3, 'values:\n    a: 3 # Why.\n    b: 2\n'],
  ['values:\r\n  a: 1 # Why.\r\n', 'values.e.X', 'no', 'values:\r\n  a: 1 # Why.\r\n  e:\r\n    X: "no"\r\n'],
  ['\ufeffvalues: { a: 1 }', 'values.b', 'x, y', '\ufeffvalues: { a: 1, b: "x, y" }'],
  ['values: {}\n', 'values.b', [1], 'values: { b: [1] }\n'],
  ['values:\nnamespace: x', 'values.b', 1, 'values: { b: 1 }\nnamespace: x'],
  ['values:\n  a: # Why.\n  - 1\n  - 2\n# End.\n', 'values.a', [3], 'values:\n  a: [3] # Why.\n# End.\n'],
  ['values:\n  a: |\n    text\n', 'values.b', 1, 'values:\n  a: |\n    text\n  b: 1\n'],
  ['values:\n  a: |\n    text\n  b: 1\n', 'values.a', 'x\ny', 'values:\n  a: "x\\ny"\n  b: 1\n'],
  ['values:\n  a: 1 # Gone.\n  b: 2\n', 'values.a', undefined, 'values:\n  b: 2\n'],
  ['- values: { a: 1 }\n  name: x\n', 'values.a', undefined, '- name: x\n'],
  ['values: { a: 1, b: 2 }\n', 'values.b', undefined, 'values: { a: 1 }\n'],
  ['# Title.\nvalues:\n  a: 1\n', 'values.a', undefined, '# Title.\n{}\n'],
])('%j with %s as %j keeps all other text', (text, key, value, wanted) => {
  expect(editYamlFields(text, 'a.yaml', [{ path: key.split('.'), value }])).toBe(wanted);
});

test('a glob reaches YAML, JSON and CSV entries, and --unset takes the values out again', async () => {
  const files = {
    'clusters/eu/web.yaml': '# Ours.\n- name: a1 # First.\n- name: other\n',
    'clusters/eu/web.json': '[\n  {\n    "name": "a2"\n  }\n]\n',
    'clusters/eu/web.csv': '\ufeffName;env;# note\r\na3;"{A: b}";"x; ""y"""\r\n kept ;\r\n',
  };
  const { p, must, values } = fleet(files);
  expect(await must('set eu/web/a* tag=1.10 env.LOG=on')).toContain('Set on 3 instances');
  for (const name of ['a1', 'a2', 'a3'])
    expect(await values(`eu/web/${name}`)).toMatchObject({ tag: '1.10', env: { LOG: 'on' } });
  expect(p.read('clusters/eu/web.csv')).toBe(
    '\ufeffName;env;# note;tag\r\na3;"{ A: b, LOG: ""on"" }";"x; ""y""";1.10\r\n kept ;;;\r\n',
  );
  expect(await must('set eu/web/a* tag=1.10')).toContain('like that already');
  await must('set eu/web/a* --unset tag --unset env.LOG');
  for (const file of ['clusters/eu/web.yaml', 'clusters/eu/web.json']) expect(p.read(file)).toBe(files[file]);
  expect(await values('eu/web/a3')).toEqual({ tag: '1.0', replicas: 1, env: { A: 'b' } });
});

test('a placed instance is adjusted on one cluster, and the file never becomes an instance', async () => {
  const placements = "placements: [{ instances: [web.instance('dns', { values: { tag: '2', replicas: 2 } })] }],";
  const { p, must, refused, values } = fleet({ 'clusters/us/cluster.yaml': '{}\n' }, placements);
  await must('set eu/web/dns replicas=5');
  expect(p.read('clusters/eu/web/dns.yaml')).toBe('adjusts: true\nvalues:\n  replicas: 5\n');
  expect([await values('eu/web/dns'), await values('us/web/dns')]).toMatchObject([
    { tag: '2', replicas: 5 },
    { replicas: 2 },
  ]);
  expect(await refused('set eu/web/dns --unset tag')).toContain('set in TypeScript');
  await must('set eu/web/dns --unset replicas');
  expect(Object.keys(p.tree('clusters/eu'))).toEqual(['clusters/eu/cluster.yaml']);
  await must('set eu/web/dns --ttl 2h');
  expect(JSON.parse(await must('explain eu/web/dns --json')).expiresAt).toBeDefined();
  p.edit('clusters/index.ts', "'dns'", "'ntp'");
  expect(await must('list')).not.toMatch(/^eu\/web\/dns +web/m);
  expect(await must('synth --allow-delete *')).toContain('adjusts an instance that is not on this cluster');
  expect(Object.keys(p.tree('dist/eu/web'))).not.toContain('dist/eu/web/dns.yaml');
});

test('what would go wrong is refused, and nothing is written', async () => {
  const { must, refused } = fleet({
    'clusters/eu/web.yaml': '- { name: a, values: &v { replicas: 2 } }\n- { name: b, values: *v }\n',
  });
  await must('synth');
  for (const [line, cause] of Object.entries({
    'eu/web/a replicas=3': 'would change this entry too',
    'eu/web/a': 'nothing was given',
    'eu/web/x* tag=1': 'no instance matches',
    'eu/web/a --unset replicsa': 'Did you mean "replicas"',
    'eu/web/a tag=1 --unset tag': 'both set and unset',
    'eu/web/a tag=1 --ttl 1h': 'the ttl would end eu/web/a',
  })) {
    expect(await refused(`set ${line}`)).toContain(cause);
  }
});
