import * as fs from 'node:fs';
import { releaseOfWorkingCopy } from '../../../lib/features/rollout/freeze';
import { release } from '../../../lib/features/rollout/release';
import { synth } from '../../../lib/fleet/synth';
import { loadProject } from '../../../lib/project/load-project';
import { runBundle } from '../../../lib/resolve/releases/run-bundle';
import { tempProject } from '../../support';
import { SOURCES, TEMPLATE, webProject } from './release-fleet';

const V1 = 'apps/web/releases/v1';
const run = (project) => release({ cwd: project.root, template: 'web' });
const problemsOf = (promise) =>
  promise.then(
    () => [],
    (thrown) => thrown.problems ?? Promise.reject(thrown),
  );
const crlf = (text) => text.replaceAll('\n', '\r\n');
const frozenFiles = (project) => project.list(`${V1}/files`).map((file) => file.slice(`${V1}/files/`.length));

async function released(files = {}) {
  const project = webProject(files);
  await run(project);
  return project;
}

describe('the bytes of a release', () => {
  const common = { 'apps/web/notes.txt': 'read by\nnobody\n' };
  const windows = Object.entries({ ...SOURCES, ...common }).filter(([file]) => /\.ts$|notes/.test(file));
  test.each([
    ['another folder', {}],
    ['an ESM project', { 'package.json': '{ "type": "module" }' }],
    ['a strict project', { 'tsconfig.json': '{ "compilerOptions": { "strict": true } }' }],
    ['a CRLF checkout', Object.fromEntries(windows.map(([file, text]) => [file, crlf(text)]))],
  ])('are the same from %s', async (_where, files) => {
    const [plain, other] = [await released(common), await released({ ...common, ...files })];
    expect(other.tree(V1)).toEqual(plain.tree(V1));
    expect(other.tree('dist')).toEqual(plain.tree('dist'));
    expect(plain.read(`${V1}/template.cjs`)).toContain('// apps/common/words.ts\nfunction greeting() {');
  });

  test('survive a commit and a clone with autocrlf, whatever the project ignores', async () => {
    const project = await released({
      '.gitignore': 'node_modules\n.fleet\n*.cjs\n',
      '.gitattributes': '* text=auto\n',
    });
    project.commit();
    const clone = tempProject();
    project.git('clone', '--quiet', '--config', 'core.autocrlf=true', '.', clone.path('copy'));
    expect(clone.read('copy/apps/web/index.ts')).toContain('\r\n');
    expect((await synth({ cwd: clone.path('copy'), clusters: ['prod'] })).changed).toEqual([]);
    expect(await releaseOfWorkingCopy(await loadProject(clone.path('copy')), 'web')).toBe('v1');
  });

  test('keep the CRLF of a file that is marked -text', async () => {
    const project = webProject({ 'apps/web/banner.txt': 'a\r\nb\r\n', '.gitattributes': 'banner.txt -text\n' });
    project.commit();
    await run(project);
    expect(project.read(`${V1}/files/banner.txt`)).toBe('a\r\nb\r\n');
  });
});

test('files/ follows links, and holds no sources, tests or litter', async () => {
  const project = webProject({
    '.gitignore': 'node_modules\n.fleet\n*.log\n',
    'apps/web/index.test.js': '',
    'apps/web/types.ts': '',
    'apps/web/__snapshots__/index.test.js.snap': '',
    'apps/web/.DS_Store': '',
    'apps/web/debug.log': '',
    'charts/db/templates/tests/ping.yaml': '',
    'charts/db/debug.log': '',
  });
  fs.symlinkSync('../../charts/db', project.path('apps/web/db'));
  project.commit();
  await run(project);
  expect(frozenFiles(project)).toEqual(['banner.txt', 'db/templates/tests/ping.yaml', 'site/page.html']);
});

test('import.meta leads into files/', async () => {
  const index = TEMPLATE.replace("path.join(__dirname, 'banner.txt')", "new URL('banner.txt', import.meta.url)");
  const project = await released({ 'package.json': '{ "type": "module" }', 'apps/web/index.ts': index });
  project.edit('apps/web/banner.txt', 'one', 'two');
  expect((await synth({ cwd: project.root })).changed).toEqual(['canary/web/a']);
});

const words = (code) => ({ 'apps/common/words.ts': `// Not __filename.\n${code}` });
test.each([
  [
    'a helper that looks beside itself',
    words('export const greeting = () => String(__dirname.length > 0);'),
    { file: 'apps/common/words.ts', line: 2, message: /uses __dirname/, hint: /from file\(\)/ },
  ],
  [
    'top-level await',
    words("const text = await 'hi';\nexport const greeting = () => text;"),
    { file: 'apps/common/words.ts', line: 2, message: /top-level await/, hint: /synchronous/ },
  ],
  [
    'a template that is defined elsewhere',
    {
      'apps/web/other.ts': TEMPLATE,
      'clusters/index.ts': SOURCES['clusters/index.ts'].replace('web/index', 'web/other'),
    },
    { file: 'apps/web/other.ts', message: /not defined by apps\/web\/index.ts/, hint: /Move the definition/ },
  ],
  [
    'a file that it would lack when it loads',
    { 'apps/web/index.ts': TEMPLATE.replace('banner.txt', '../common/words.ts') },
    { message: /cannot be frozen: .*ENOENT/, hint: /files outside its folder/ },
  ],
  [
    'a template that would render differently',
    { 'apps/web/site/page.html': 'a\r\nb\r\n' },
    { message: /other objects than the working copy for canary\/web\/a, prod\/web\/b/, hint: /-text/ },
  ],
])('%s is refused, and nothing is written', async (_what, files, { message, hint, ...place }) => {
  const project = webProject(files);
  const before = project.tree();
  expect(await problemsOf(run(project))).toMatchObject([
    { ...place, message: expect.stringMatching(message), hint: expect.stringMatching(hint) },
  ]);
  expect(project.tree()).toEqual(before);
});

test('a helper may mention __dirname in a comment', async () => {
  const project = webProject(words("/*! __dirname */ export const greeting = () => '__dirname';"));
  expect((await run(project)).created).toBe(true);
});

test.each([
  ['template.cjs', (text) => `${text}\n`, /was edited/, /Restore .*v1\/ from git/],
  ['template.cjs', crlf, /got CRLF line ends/, /Restore/],
  ['files/banner.txt', () => undefined, /is missing/, /Restore/],
  ['files/site/new.html', () => '', /was added/, /Delete it/],
  ['release.json', () => undefined, /is missing/, /Restore/],
  ['release.json', (text) => `<<<<<<< ours\n${text}`, /merge conflict/, /git restore/],
  ['release.json', (text) => text.replace('files/banner', 'files/other'), /was edited/, /Restore/],
  ['release.json', () => '{ "version": 3 }', /has version 3/, /Upgrade/],
])('a change to %s is named (%#)', async (name, change, message, hint) => {
  const project = await released();
  const file = `${V1}/${name}`;
  const text = change(project.exists(file) ? project.read(file) : '');
  if (text === undefined) project.remove(file);
  else project.write({ [file]: text });
  expect(await problemsOf(synth({ cwd: project.root }))).toMatchObject([
    { file, message: expect.stringMatching(message), hint: expect.stringMatching(hint) },
  ]);
});

test("a reformatted release.json and a file manager's litter do no harm", async () => {
  const project = await released();
  const record = JSON.stringify(JSON.parse(project.read(`${V1}/release.json`)), null, '\t');
  project.write({ [`${V1}/release.json`]: `\ufeff${crlf(record)}`, [`${V1}/files/.DS_Store`]: '' });
  expect(await synth({ cwd: project.root })).toMatchObject({ changed: [], problems: [] });
});

test('an error points at its line in the release, in a folder whose name has a space and a quote', async () => {
  const project = tempProject(
    Object.fromEntries(Object.entries(SOURCES).map(([file, text]) => [`it's a b/${file}`, text])),
  );
  const cwd = project.path("it's a b");
  await release({ cwd, template: 'web' });
  project.write({ "it's a b/clusters/prod/web.yaml": '- { name: c, values: { size: 13 } }\n' });
  const lines = project.read(`it's a b/${V1}/template.cjs`).split('\n');
  const line = lines.findIndex((text) => text.includes('unlucky')) + 1;
  expect(await problemsOf(synth({ cwd }))).toMatchObject([
    { file: `${V1}/template.cjs`, line, instance: 'prod/web/c' },
  ]);
});

describe('a package that the template imports', () => {
  const manifest = (version) => ({ 'node_modules/words/package.json': JSON.stringify({ name: 'words', version }) });
  const using = (version) =>
    released({
      ...manifest(version),
      'node_modules/words/index.js': "exports.greeting = () => 'from a package';",
      'apps/common/words.ts': "export { greeting } from 'words';",
    });

  test.each([
    ['1.2.3', '1.2.0', false],
    ['1.2.3', '1.9.0', false],
    ['1.2.3', '1.1.9', true],
    ['1.2.3', '2.0.0', true],
    ['0.2.3', '0.3.0', true],
  ])('going from %s to %s warns, and allows a new release: %s', async (then, now, matters) => {
    const project = (await using(then)).write(manifest(now));
    expect(project.read(`${V1}/template.cjs`)).not.toContain('from a package');
    const messages = (await synth({ cwd: project.root })).problems.map(({ message }) => message);
    expect(messages).toEqual(matters ? [expect.stringContaining(`words ${then} (now ${now})`)] : []);
    expect((await run(project)).created).toBe(matters);
  });

  test('is named when it has been uninstalled', async () => {
    // In a copy, since this process has loaded the package from the first folder.
    const project = webProject((await using('1.0.0')).tree('apps'));
    project.write({ 'apps/common/words.ts': SOURCES['apps/common/words.ts'] });
    expect(await problemsOf(synth({ cwd: project.root }))).toMatchObject([
      {
        file: `${V1}/template.cjs`,
        message: expect.stringContaining('words'),
        hint: expect.stringContaining('Install'),
      },
    ]);
  });
});

test('a require() of a computed path reads the frozen file', () => {
  const project = tempProject({ 'home/word.json': '"working copy"', 'files/word.json': '"frozen"' });
  const places = { file: project.path('template.cjs'), home: project.path('home'), files: project.path('files') };
  expect(runBundle("exports.word = require(['.', 'word.json'].join('/'));", places)).toEqual({ word: 'frozen' });
});

test('a frozen manifest keeps its no-break space, which is an error only in the working copy', async () => {
  const manifests = "if (values.size === 2) new Manifests(scope, 'extra', { path: file('extra.yaml') });";
  const project = await released({
    'apps/web/index.ts': TEMPLATE.replace('{ defineTemplate }', '{ defineTemplate, Manifests }').replace(
      'const data',
      `${manifests}\nconst data`,
    ),
    'apps/web/extra.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: extra }\ndata:\n  greeting: hello\u00a0\n',
  });
  await synth({ cwd: project.write({ 'clusters/prod/web/c.yaml': 'values: { size: 2 }' }).root });
  expect(project.read('dist/prod/web/c.yaml')).toContain('hello\u00a0');

  project.write({ 'clusters/canary/web/c.yaml': 'values: { size: 2 }' });
  expect(await problemsOf(synth({ cwd: project.root }))).toMatchObject([{ file: 'apps/web/extra.yaml', line: 5 }]);
});
