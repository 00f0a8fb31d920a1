import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { REPO, tempProject } from '../../support';

const MIB = 2 ** 20;
const HEAP_MIB = 256;
const TIMEOUT_MS = 90_000;
const OBJECT = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n';

const fleetWith = (settings = '') => `
import { ApiObject } from 'cdk8s';
import { defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';
const worker = defineTemplate({
  name: 'worker',
  namespace: 'workers',
  values: z.object({ any: z.any().optional(), list: z.array(z.int()).optional(), bytes: z.int().default(0), depth: z.int().default(0) }),
  render(scope, { values }) {
    let spec = 'a'.repeat(values.bytes);
    for (let level = 0; level < values.depth; level++) spec = { spec };
    const kind = values.depth ? { apiVersion: 'example.com/v1', kind: 'Widget', spec } : { apiVersion: 'v1', kind: 'ConfigMap', data: { spec } };
    new ApiObject(scope, 'main', kind);
  },
});
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [worker], clusters: [], ${settings} });
`;

function project(files = {}, settings?: string) {
  const clusters = Object.keys(files).flatMap((file) => /^clusters\/[^/]+/.exec(file) ?? []);
  return tempProject({
    'clusters/index.ts': fleetWith(settings),
    ...Object.fromEntries(['clusters/a', ...clusters].map((folder) => [`${folder}/cluster.yaml`, '{}'])),
    ...files,
  });
}

/** Runs the real CLI with a small heap, expects a tidy refusal that writes nothing, and gives what it printed. */
function refusal({ root }: ReturnType<typeof project>, args: string[]) {
  const command = [`--max-old-space-size=${HEAP_MIB}`, path.join(REPO, 'bin/cdk8s-fleet.js'), ...args];
  const options = { cwd: root, timeout: TIMEOUT_MS, encoding: 'utf8' } as const;
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, command, options);
  const printed = stderr + stdout;
  expect({ status, signal, printed }).toMatchObject({ status: 1, signal: null });
  expect(printed).not.toMatch(/^\s+at .*:\d+:\d+\)?$/m);
  expect(printed.length).toBeLessThan(10_000);
  expect(fs.existsSync(path.join(root, 'dist'))).toBe(false);
  return stdout.startsWith('{') ? stdout : printed;
}

/** Expects each file's message, from one run. */
function expectProblems(printed: string, messages: Record<string, string>) {
  const found = JSON.parse(printed).problems.map(({ file, message }) => [file, message]);
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(Object.entries(messages).map(([file, text]) => [file, expect.stringContaining(text)])),
  );
}

/** Sparse, so it takes no room. */
const growTo = (file: string, bytes: number) => fs.truncateSync(file, bytes);

/** Ten lists, each with ten aliases of the one before. */
const ALIAS_BOMB = Array.from(
  { length: 10 },
  (_, at) => `a${at}: &a${at} [${`${at ? `*a${at - 1}` : 'x'},`.repeat(10)}]\n`,
).join('');

test('data files', () => {
  const cases = {
    'clusters/a/worker/just-over.yaml': ['', 'larger than 32 MiB'],
    'clusters/a/worker/huge.json': ['', 'larger than 32 MiB'],
    'clusters/a/worker/deep.yaml': ['[\n'.repeat(5e5), 'nested over 64 levels'],
    'clusters/a/worker/deeper.json': ['['.repeat(1e7), 'nested over 64 levels'],
    'clusters/a/worker/aliases.yaml': [ALIAS_BOMB, 'aliases expand to over 1,000,000 values'],
    'clusters/a/worker/tokens.yaml': ['#\n'.repeat(1_500_001), 'over 3,000,000 tokens'],
    'clusters/a/worker/nodes.yaml': [`[${'a,'.repeat(800_001)}]`, 'over 800,000 nodes'],
    'clusters/b/worker.csv': [`name,${'a.'.repeat(1e5)}a\na,1\n`, 'nested over 64 levels'],
    'clusters/c/worker.csv': [`name${',a'.repeat(1e5)}\n`, 'over 16,384 columns'],
    'clusters/d/worker.csv': ['name,list[10000]\na,1\n', 'index over 9999'],
  };
  const column = (at: number) => Object.fromEntries(Object.entries(cases).map(([file, pair]) => [file, pair[at]]));
  const fleet = project(column(0));
  growTo(fleet.path('clusters/a/worker/just-over.yaml'), 32 * MIB + 1);
  growTo(fleet.path('clusters/a/worker/huge.json'), 4096 * MIB);
  expectProblems(refusal(fleet, ['validate', '--json']), column(1));
});

test('manifests', () => {
  const fleet = project({
    'in/just-over.yaml': OBJECT,
    'in/huge.yaml': OBJECT,
    'in/deep.yaml': '- '.repeat(5e5),
    'in/aliases.yaml': ALIAS_BOMB,
  });
  growTo(fleet.path('in/just-over.yaml'), 64 * MIB + 1);
  growTo(fleet.path('in/huge.yaml'), 4096 * MIB);
  expectProblems(refusal(fleet, ['validate', 'in', '--json']), {
    'in/just-over.yaml': 'larger than 64 MiB',
    'in/huge.yaml': 'larger than 64 MiB',
    'in/deep.yaml': 'nested over 200 levels',
    'in/aliases.yaml': 'aliases expand to over 250,000 values',
  });
  const args = ['import', 'in/huge.yaml', '--template', 'new', '--cluster', 'a'];
  expect(refusal(fleet, args)).toContain('larger than 64 MiB');
});

test.each([
  ['in', ['validate', 'in']],
  ['clusters/a', ['synth']],
])('links that loop, in the folder "%s"', (folder, args) => {
  const fleet = project({ 'in/a.yaml': OBJECT });
  // With two, the paths double at each level.
  for (const name of ['left', 'right']) fs.symlinkSync('.', fleet.path(`${folder}/${name}`));
  expect(refusal(fleet, args)).toContain(`a link leads to a folder that holds it\n  at ${folder}/left\n`);
});

test.each([
  [['--set-file', 'any=big.txt'], 'larger than 4 MiB'],
  [['--set', `any${'.a'.repeat(10_000)}=1`], 'up to 64 names'],
  [['--set', `any${'.a'.repeat(55)}=1`], 'at most 50 levels'],
  [['--ttl', '5300w'], 'up to 100 years'],
])('values for add (%#)', (flags, message) => {
  const fleet = project({ 'big.txt': 'a'.repeat(4 * MIB + 1) });
  expect(refusal(fleet, ['add', 'a/worker/one', ...flags])).toContain(message);
  expect(fleet.exists('clusters/a/worker')).toBe(false);
});

const delivery = (rest: string) =>
  `delivery: { engine: 'argo', source: { oci: { repository: 'example.com/a' } }, ${rest} }`;
const rows = (amount: number, cells: string) => Array.from({ length: amount }, (_, at) => `w${at},${cells}\n`).join('');

test.each(
  [
    ['a name', `name\n${'a'.repeat(64)}\n`, '', 'at most 63'],
    ['a ConfigMap', `name,bytes\n${rows(1, String(MIB + 1))}`, '', 'within 1 MiB'],
    ['the depth of an object', `name,depth\n${rows(1, '300')}`, '', 'over 200 levels'],
    ['shards', 'name\na\n', delivery('split: { shards: 257 }'), 'from 1 to 256'],
    ['an Application', `name,bytes\n${rows(11, '1000000')}`, delivery(''), 'more than 10,000,000'],
  ].map(([what, csv, settings, message]) => ({ what, csv, settings, message })),
)('$what', ({ csv, settings, message }) => {
  expect(refusal(project({ 'clusters/a/worker.csv': csv }, settings), ['synth'])).toContain(message);
});
