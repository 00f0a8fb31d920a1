import { readFileSync } from 'node:fs';
import { userFrameOf } from '../../lib/core/call-site';
import { loadProject } from '../../lib/project/load-project';
import { type Files, tempProject } from '../support/temp-project';

const fleetNamed = (name: string, before = '') => `import { defineFleet } from 'cdk8s-fleet';
${before}
export default defineFleet({ name: ${name}, templates: [], clusters: [] });
`;
const ESM = { 'package.json': '{ "type": "module" }' };
const nameIn = async (files: Files) => (await loadProject(tempProject(files).root)).fleet.name;
const problemsIn = (files: Files) => nameIn(files).catch((thrown) => thrown.problems);

describe.each([
  ['a CommonJS project', {}],
  ['an ES module project', ESM],
])('in %s', (_title, base) => {
  test('tsconfig paths, .js suffixes, JSON, built-in modules and top-level await work', async () => {
    const imports = `import { a } from '@apps/a'; import { b } from './b.js'; import data from './c.json';
      import path from 'node:path'; import { z } from 'zod'; const d = await Promise.resolve(z.string().parse('d'));`;
    const name = await nameIn({
      ...base,
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@apps/*": ["./apps/*"], "cdk8s-fleet": ["./apps/a"] } } }',
      'apps/a.ts': "export const a: string = 'a';",
      'clusters/b.ts': "export const b = 'b';",
      'clusters/c.json': '\uFEFF{ "c": "c" }',
      'clusters/index.ts': fleetNamed("a + b + data.c + d + path.basename('x/e')", imports),
    });
    expect(name).toBe('abcde');
  });

  test('each file knows its own place', async () => {
    const project = tempProject({
      ...base,
      'apps/a b/x.ts':
        '#!/usr/bin/env node\nexport default [__dirname, __filename, import.meta.dirname, import.meta.url];',
      'apps/own.ts': "const __dirname = 'own'; export default __dirname;",
      'clusters/index.ts': fleetNamed(
        '[...x, own, __dirname].join()',
        "import x from '../apps/a b/x'; import own from '../apps/own';",
      ),
    });
    const folder = project.path('apps/a b');
    expect((await loadProject(project.root)).fleet.name.split(',')).toEqual([
      folder,
      `${folder}/x.ts`,
      folder,
      `file://${project.root}/apps/a%20b/x.ts`,
      'own',
      project.path('clusters'),
    ]);
  });

  test("a package comes from the user's project, and is not bundled", async () => {
    const name = await nameIn({
      ...base,
      'node_modules/names/index.js': "exports.name = require('./' + 'name.data.js') + '-' + typeof module.id;",
      'node_modules/names/name.data.js': "module.exports = 'acme';",
      'clusters/index.ts': fleetNamed('name', "import { name } from 'names';"),
    });
    expect(name).toBe('acme-string');
  });
});

test.each(['mts', 'cts', 'js', 'mjs'])('the entry may be index.%s', async (extension) => {
  expect(await nameIn({ [`clusters/index.${extension}`]: fleetNamed("'acme'") })).toBe('acme');
});

test('the entry may assign module.exports', async () => {
  const entry = "module.exports = require('cdk8s-fleet').defineFleet({ name: 'acme', templates: [], clusters: [] });";
  expect(await nameIn({ 'clusters/index.js': entry })).toBe('acme');
});

test('the project is found from a folder inside it, read afresh each time and left as it was', async () => {
  const project = tempProject({
    'clusters/index.ts': fleetNamed('name', "import name from '../apps/name';"),
    'apps/name.ts': "export default 'one';",
  });
  expect(await loadProject(project.path('apps'))).toMatchObject({ root: project.root, fleet: { name: 'one' } });
  const before = project.edit('apps/name.ts', 'one', 'two').tree();
  expect((await loadProject(project.root)).fleet.name).toBe('two');
  expect(project.tree()).toEqual(before);
});

test('a project with nothing installed uses the packages of this library', async () => {
  const project = tempProject({ 'clusters/index.ts': fleetNamed("z.string().parse('a')", "import { z } from 'zod';") });
  expect((await loadProject(project.remove('node_modules').root)).fleet.name).toBe('a');
});

test("places read after the load are the user's files and lines", async () => {
  const project = tempProject({
    'apps/é 5% #b/a.ts': `import { defineTemplate } from 'cdk8s-fleet';
      interface Gone { a: string }

      export default defineTemplate({ name: 'a', render() {
        throw new Error('late');
      } });`,
    'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';\nimport a from '../apps/é 5% #b/a';\n
      export default defineFleet({ name: 'acme', templates: [a], clusters: [] });`,
  });
  const { fleet } = await loadProject(project.root);
  expect(fleet.locate()).toEqual({ file: project.path('clusters/index.ts'), line: 4 });
  const thrown = await (async () => fleet.templates[0].props.render())().catch((error) => error);
  expect(userFrameOf(thrown)).toEqual({ file: project.path('apps/é 5% #b/a.ts'), line: 5 });
});

test.each([
  ['a syntax error', 'const a = ;', 'unexpected ";"'],
  ['a missing file', "import './gone';", 'could not resolve "./gone"'],
  ['a missing package', "import 'not-installed';", 'could not resolve "not-installed"'],
  ['a duplicate key', 'export const a = { b: 1, b: 2 };', 'duplicate key "b"'],
  ['a throw', "throw new Error('no way');", 'loading the fleet threw: no way'],
  ['a failed system call', "require('node:fs').readFileSync(__dirname + '/gone');", 'ENOENT'],
])('%s is reported with its file and line', async (_title, line, message) => {
  const problems = await problemsIn({
    'apps/a.ts': `type A = string;\r\n\r\n${line}\r\n`,
    'clusters/index.ts': fleetNamed("'acme'", "import '../apps/a';"),
  });
  expect(problems).toMatchObject([{ file: 'apps/a.ts', line: 3, message: expect.stringContaining(message) }]);
});

test.each(['export const fleet = 1;', 'export default 1;', 'throw null;'])(
  '%s is blamed on the entry',
  async (text) => {
    expect(await problemsIn({ 'clusters/index.ts': text })).toMatchObject([{ file: 'clusters/index.ts', line: 1 }]);
  },
);

test('a folder that is missing, or in no project, is named', async () => {
  const project = tempProject();
  await expect(loadProject(project.root)).rejects.toThrow(`found no clusters/index.ts in ${project.root}`);
  await expect(loadProject(project.path('gone'))).rejects.toThrow(`there is no folder ${project.path('gone')}`);
});

test("a load leaves the caller's own stack traces mapped", async () => {
  await nameIn({ 'clusters/index.ts': fleetNamed("'acme'") });
  const { line } = userFrameOf(new Error('this very line'));
  expect(readFileSync(__filename, 'utf8').split('\n')[line - 1]).toContain('this very line');
});
