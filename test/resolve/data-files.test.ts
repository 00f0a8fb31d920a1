import { type AnyTemplate, defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';
import { formatProblems } from '../../lib/core/problem-report';
import { resolveFleet } from '../../lib/resolve/resolve-fleet';
import { tempProject } from '../support';

const values = z
  .object({
    tag: z.string(),
    maxPods: z.number(),
    nodePort: z.int(),
    debug: z.boolean(),
    day: z.iso.date(),
    port: z.union([z.string(), z.int()]),
    env: z.record(z.string(), z.string()),
    args: z.array(z.string()),
    limit: z.union([z.number(), z.literal('none')]),
    ports: z.union([z.number(), z.array(z.number())]),
    pin: z.number().meta({ secret: true }),
    extra: z.any(),
  })
  .partial();
const app = defineTemplate({ name: 'app', values, render() {} });

function read(files, overlay?, template: AnyTemplate = app) {
  const { root } = tempProject(Object.fromEntries(Object.keys(files).map((f) => [`clusters/${f}`, files[f]])));
  const clusters = [defineCluster({ name: 'dev', labels: { env: 'dev' } })];
  const fleet = resolveFleet(defineFleet({ name: 'f', root, templates: [template], clusters }), new Date(0), {
    root,
    overlay,
  });
  const problems = [...fleet.problems];
  const instances = fleet.clusters.flatMap((c) => c.instances.map((one) => fleet.resolveInstance(one, problems)));
  return { fleet, instances, report: formatProblems(problems) };
}

test.each([
  ['app.csv', 'name,tag,maxPods,debug,day,port,env.A.b,args\na,1.10,2,true,2027-01-31,80,no,[0089]\n'],
  [
    'app.csv',
    '\ufeffsep=;\r\nOur apps\r\n\r\nName; TAG;Max Pods;debug;day;port;Env.A.b;args[0];;\r\n;;\r\na;"1.10";2,0;TRUE;31.01.2027;80;no;0089;;',
  ],
  [
    'app.json',
    '[{"name":"a","values":{"tag":1.10,"maxPods":2,"debug":true,"day":"Jan 31, 2027","port":80,"env":{"A.b":"no"},"args":["0089"]}}]',
  ],
  [
    'app/a.yaml',
    'values:\n  <<: {tag: 1.10, maxPods: 9}\n  maxPods: 2\n  debug: yes\n  day: 2027/1/31\n  port: 80\n  env: {A.b: no}\n  args: [0089]',
  ],
])('the schema decides the types in %s (%#)', (file, text) => {
  const { instances, report } = read({ [`dev/${file}`]: text, 'dev/files/x.csv': '', 'dev/README.md': '' });
  expect(report).toBe('');
  expect(instances.map((one) => one?.values)).toEqual([
    { tag: '1.10', maxPods: 2, debug: true, day: '2027-01-31', port: 80, env: { 'A.b': 'no' }, args: ['0089'] },
  ]);
});

const bomb = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]`).join('\n');
test.each([
  ['dev/app.yaml', '# nothing\n', /empty/],
  ['dev/app.csv', 'name,tag\n', /no rows/],
  ['dev/app.csv', 'name,tag\na,1\nb', /1 cell.*app.csv:3/s],
  ['dev/app.csv', 'name,tag\na,"1', /not closed.*app.csv:2/s],
  ['dev/app.csv', 'name,maxPods\na,"1,234"', /thousands/],
  ['dev/app.csv', 'name,day\na,03/04/2027', /day or the month/],
  ['dev/app.csv', 'name;maxPods\na;2.000', /thousands/],
  ['dev/app.csv', 'name,expires at\na,2027-01-31 12:00', /no zone/],
  ['dev/app.csv', Buffer.from('name\né', 'latin1'), /not UTF-8.*app.csv:2/s],
  ['dev/app.json', '[{"name":"a",\n"name":"b"}]', /duplicate.*app.json:2/s],
  ['dev/app.json', '[{"name":"a"}', /ends too early/],
  ['dev/app.json', '[{"name":"a"},\n]', /an item after the comma.*app.json:2/s],
  ['dev/app.json', '// Apps\n[]', /has a comment/],
  ['dev/app.json', '[{"name":"a" "values":{}}]', /expected "," or "}"/],
  ['dev/app.yaml', '```yaml\n- name: a\n```\n', /Markdown code fence/],
  ['dev/app.csv', '"Our" apps\nname,tag\na,1', /not closed.*app.csv:1/s],
  ['dev/app.csv', 'name,tag\na,"1\nb,"2"\n', /not closed.*app.csv:2/s],
  ['dev/app.json', '['.repeat(100), /nested/],
  ['dev/app.yaml', `- &a0 x\n${bomb}`, /aliases expand/],
  ['dev/app.yaml', '- name: [a', /not valid YAML/],
  ['dev/app.yaml', '- name: a\n<<<<<<< HEAD\n', /merge conflict/],
  ['dev/app.yaml', '- name: a\n---\nname: b\nvalues:\n  debug: 7', /boolean.*app.yaml:5/s],
  ['dev/app/a.yaml', 'name: b', /differs/],
  ['dev/App.yaml', '[]', /Did you mean "app"/],
  ['dev/app.yaml.txt', '[]', /Rename it to app.yaml/],
  ['deb/app.yaml', '[]', /Did you mean "dev"/],
  ['app.yaml', '[]', /depth/],
  ['dev/cluster.yaml', 'labels: {env: prod}', /contradicts "dev" at .*test.ts.*cluster.yaml:1/s],
])('an invalid %s is refused with its cause (%#)', (file, text, cause) => {
  expect(read({ [file]: text }).report).toMatch(cause);
});

test('cluster.yaml defines a cluster, and an overlay replaces files on disk', () => {
  const { fleet, instances } = read(
    { 'eu/cluster.yaml': 'kubernetesVersion: 1.30\ndefaults: {app: {tag: 1.10}}', 'eu/app/a.yaml': '{}' },
    new Map([
      ['clusters/eu/app/a.yaml', null],
      ['clusters/eu/app/b.yaml', '{}'],
    ]),
  );
  expect(fleet.clusters[1]?.view.kubernetesVersion).toBe('1.30');
  expect(instances).toMatchObject([{ id: 'eu/app/b', values: { tag: '1.10' } }]);
});

test('a file past the size limit is refused', () => {
  expect(read({ 'dev/app.yaml': Buffer.alloc(33 * 2 ** 20, '#') }).report).toContain('larger than 32 MiB');
});

test('patches are read as Kubernetes reads them', () => {
  const { instances } = read({
    'dev/app/a.yaml': 'patches: [{ target: { kind: Pod }, patch: { mode: 0644, at: 12:30 } }]',
  });
  expect(instances[0].patches[0].patch).toEqual({ mode: 420, at: '12:30' });
});

test("a cluster file's list of defaults has selectors, and is read by the schema", () => {
  const { instances } = read({
    'dev/cluster.yaml': 'defaults:\n- { template: app, where: tier=gold, values: { tag: 1.10 } }',
    'dev/app.csv': 'name,labels.tier\na,gold\nb,\n',
  });
  expect(instances.map((one) => one.values)).toEqual([{ tag: '1.10' }, {}]);
});

test.each([
  ['app.CSV', 'name,maxPods,debug\na,2,true'],
  ['app.JSON', '[{ "name": "a", "values": { "maxPods": "2", "debug": "true" } }]'],
  ['app.yaml', '# lines end in CR\r- name: a\r  values: { maxPods: 2, debug: true }\r'],
  ['app/readme-bot.yaml', 'values: { maxPods: 2, debug: true }'],
])('%s is read like any other file', (file, text) => {
  const { instances } = read({ [`dev/${file}`]: text, 'dev/app/README.txt': 'Notes' });
  expect(instances.map((one) => one?.values)).toEqual([{ maxPods: 2, debug: true }]);
});

const DISCOVERED = '# cdk8s-fleet/discovered: {"source":"namespaces","id":"dev/app/a"}\n';
test.each([
  ['app/a.yaml', 'values:\n  maxPods: 80,8080'],
  ['app/a.yaml', 'values:\n  maxPods: "80,8080"'],
  ['app/a.yaml', 'values:\n  limit: 80,8080'],
  ['app/a.yaml', 'values:\n  limit: "80,8080"'],
  ['app/a.yaml', `${DISCOVERED}values: { maxPods: "80,8080" }`],
  ['app.json', '[{"name": "a",\n"values": {"maxPods": "80,8080"}}]'],
  ['app.csv', 'name,maxPods\na,"80,8080"'],
  ['app.csv', 'sep=,\rname,maxPods\ra,"80,8080"', 3],
  ['cluster.yaml', 'defaults:\n  app: { maxPods: "80,8080" }'],
  ['cluster.yaml', 'defaults:\n  app:\n    maxPods: 80,8080', 3],
])('a comma in a number is an error in %s (%#)', (file, text, line = 2) => {
  const { report } = read({ 'dev/app/b.yaml': '{}', [`dev/${file}`]: text });
  expect(report).toContain('could be a decimal comma or separate two numbers, found "80,8080"');
  expect(report).toContain(`${file}:${line}`);
});

test.each([
  [';', '1,5', 1.5],
  [';', '-0,125', -0.125],
  [';', '1,5E+3', 1500],
  [';', '1.5', 1.5],
  [';', '1.2340', 1.234],
  ['\t', '12,25', 12.25],
  ['|', '1,5', 1.5],
  [',', '1.234', 1.234],
])('with the separator %j, the cell %s is %d', (separator, cell, number) => {
  const { instances } = read({
    'dev/app.csv': `name,maxPods,limit\na,X,X`.replaceAll(',', separator).replaceAll('X', cell),
  });
  expect(instances[0].values).toEqual({ maxPods: number, limit: number });
});

test.each([
  ['0644', undefined],
  ['0400', undefined],
  ['01777', undefined],
  ['0o644', 420],
  ['007', 7],
  ['0089', 89],
])('%s is refused if it could be a file mode, and is otherwise %s', (text, number) => {
  for (const files of [
    { 'dev/app/a.yaml': `values: { maxPods: ${text} }` },
    { 'dev/app.csv': `name,maxPods\na,${text}` },
  ]) {
    const { report, instances } = read(files);
    if (number === undefined) expect(report).toContain(`could mark an octal file mode, found "${text}"`);
    else expect(instances[0].values.maxPods).toBe(number);
  }
});

test('022 is ambiguous in YAML, and a number padded with zeros in a cell', () => {
  expect(read({ 'dev/app/a.yaml': 'values: { maxPods: 022 }' }).report).toContain('octal file mode, found "022"');
  expect(read({ 'dev/app.csv': 'name,maxPods\na,022' }).instances[0].values.maxPods).toBe(22);
});

test.each(['name,maxPods,# note\na,1,5,', 'name,maxPods,tag\na,1,5,'])('a comma has cut a number in %j', (text) => {
  expect(read({ 'dev/app.csv': text }).report).toMatch(/4 cells and the header has 3, so a comma may have cut.*csv:2/s);
});

test.each([
  ['that names the key', z.object({ '#channel': z.string().default('general') })],
  ['that takes any key', z.record(z.string(), z.string())],
])('a # column is not dropped silently from a schema %s', (_which, values) => {
  const template = defineTemplate({ name: 'app', values, render() {} });
  const { report } = read({ 'dev/app.csv': 'name,#channel\na,ops' }, undefined, template);
  expect(report).toMatch(/could be a note or a value.*"values.#channel"/s);
  const { instances } = read({ 'dev/app.csv': 'name,values.#channel,# why\na,ops,on call' }, undefined, template);
  expect(instances[0].values).toEqual({ '#channel': 'ops' });
});

test.each(['1,234', '1.234', '8080,443', '1.234,5', '1,234.5', '1 234', '1\u202f234', "1'234", '1’234', '80, 443'])(
  'the cell %s is ambiguous beside semicolons',
  (cell) => {
    for (const column of ['maxPods', 'limit']) {
      const { report } = read({ 'dev/app.csv': `name;${column}\na;${cell}` });
      expect(report).toMatch(/the number is ambiguous.*thousands.*found ".*app.csv:2/s);
    }
  },
);

test.each([
  ['app.csv', 'name;extra\na;2.000', /thousands/],
  ['app.csv', 'name;ports\na;80,8080', /a list needs brackets/],
  ['app.csv', 'name,ports\na,80,8080', /cut a number or a list in two.*app.csv:2.*"\[80, 8080\]"/s],
  ['app.csv', 'name;nodePort\na;80,8080', /^error: [^\n]*a comma here marks decimals.*found "80,8080"\n(?!.*error)/s],
  ['app.csv', 'name;args\na;[&a x, *a]', /aliases/],
  ['app.csv', 'name,pin\na,"12,34"', /decimal comma.*found "<secret>"/],
  ['app/a.yaml', 'values:\n  env: { HOSTS: a,b }', /a comma has cut a value in two.*a.yaml:2/s],
  ['app/a.yaml', 'values: { maxPods: 1,5 }', /a comma has cut a value in two/],
])('nothing is guessed in %s (%#)', (file, text, cause) => {
  expect(read({ [`dev/${file}`]: text }).report).toMatch(cause);
});

test('a comma stays where text will do', () => {
  const { instances } = read({ 'dev/app/a.yaml': 'values:\n  tag: 1,5\n  port: 80,8080\n  extra: 1,5' });
  expect(instances[0].values).toEqual({ tag: '1,5', port: '80,8080', extra: '1,5' });
});

test.each([
  'name,tag,# owner,#\na,1,"Ann, Bob",[draft',
  'name,tag,#note\na,1',
  '# Our apps\n#,name,tag\n# Europe\n#123,a,1\nmore to come,,',
  '# note;name;# note;tag\nx;a;2.000;1',
  'name, tag, # note\r\na , "1" , "x, y"\n',
])('a column whose header starts with # is ignored in %j', (text) => {
  const { instances, report } = read({ 'dev/app.csv': text });
  expect(report).toBe('');
  expect(instances.map(({ name, values }) => [name, values])).toEqual([['a', { tag: '1' }]]);
});

test.each([
  ['name,owner\na,[draft', /no such value.*starts with "#" is a note/s],
  ['name,tag\na,1,x', /no header.*start its header with "#"/s],
  ['name,tag\n# Europe\na,1', /no comment rows/],
  ['# id,name,tag\nid,name,tag\n1,a,1', /both look like the header.*app.csv:2/s],
])('the error for %j tells how to write a note', (text, hint) => {
  expect(read({ 'dev/app.csv': text }).report).toMatch(hint);
});

test.each([
  ['app.csv', 'acme,1\nglobex,2\nname,tag\nzeta,3\n', /above the header on line 3.*app.csv:1/s],
  ['app.csv', 'acme\nname\nzeta\n', /above the header.*app.csv:1/s],
  ['app.csv', 'Our apps;\n;\n;acme\ntag;name\n3;zeta\n', /above the header.*app.csv:3/s],
  ['app.csv', 'acme,1\n\nname,tag\nzeta,3\n', /above the header.*app.csv:1/s],
  ['app.csv', 'name,tag\na,1\nname,tag\nb,2\n', /repeats the header.*app.csv:3/s],
  ['app.csv', 'name,tag\na,1\n\ufeffName,Tag\nb,2\n', /repeats the header.*app.csv:3/s],
  ['app.csv', 'name,tag\na,1\ntag,name\nv2,b\n', /repeats the header.*app.csv:3/s],
  ['app.csv', 'name,#REF!\na,1\n', /column 2 holds "#REF!".*app.csv:1/s],
  ...['#N/A', '"#REF!"', '#DIV/0!', '#NAME?', '#WERT!', '#¡VALOR!', '#NV', '#ЗНАЧ!', 'Err:502', '########'].map(
    (cell) => ['app.csv', `name,tag\na,1\nb,${cell}\n`, /spreadsheet's error.*app.csv:3/s],
  ),
  ['app.yaml', '- name: a\n  values:\n    maxPods:', /ends where a value should follow.*app.yaml:3/s],
  ['app.yaml', '- name: a\r\n  values: \r\n\r\n', /ends where.*app.yaml:2/s],
  ['app/a.yaml', 'values:\n  args:\n  - a\n  -\n', /ends where.*a.yaml:4/s],
  ['app/a.yaml', 'values:\n  tag: |\n', /ends where.*a.yaml:2/s],
  ['cluster.yaml', 'defaults:\n', /ends where.*cluster.yaml:1/s],
] as [string, string, RegExp][])('a damaged %s is refused with its line (%#)', (file, text, cause) => {
  expect(read({ [`dev/${file}`]: text }).report).toMatch(cause);
});

test.each([
  ['app.csv', 'Our apps,\nname,tag\na,#FFF\n'],
  ['app.csv', 'apps\nname,tag\na,name\n'],
  ['app.csv', 'apps,\n,\nname,tag\na,N/A\n'],
  ['app.csv', 'name,tag,# owner\na,1,#N/A\n'],
  ['app.yaml', '- name: a\n  values:\n    maxPods: null\n---\n'],
  ['app.yaml', '- values:\n  name: a\n'],
  ['app.yaml', '- name: a\n  values:\n    # maxPods: 2\n'],
])('%s only looks damaged (%#)', (file, text) => {
  const { instances, report } = read({ [`dev/${file}`]: text });
  expect([report, instances.map((one) => one?.name)]).toEqual(['', ['a']]);
});
