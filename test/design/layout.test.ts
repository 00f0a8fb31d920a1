import * as rules from './rules';
import { libraryFiles, readModules } from './sources';

const HEAVY_PACKAGES = [
  '@bufbuild/cel',
  'cdk8s-plus-28',
  'diff',
  'esbuild',
  'https',
  're2js',
  'semver',
  'tar-stream',
  'yaml',
  'zod',
];

describe('lib/', () => {
  const modules = readModules(libraryFiles());

  test.each([
    ['a folder imports only from those below it', rules.importsAgainstTheLayers],
    ['a feature is used through its entry', rules.importsIntoFeatures],
    ['no features need each other', rules.cyclesOfFeatures],
    ['no files need each other at run time', rules.cycles],
    ['only the CLI prints or exits', rules.printingOutsideTheCli],
    ['only commands use the CLI', rules.usersOfTheCli],
    ['only delivery/ knows which engine it is', rules.enginesKnownElsewhere],
    ['only entries load our own files lazily', rules.lazyImportsElsewhere],
    ['programs start in one folder', rules.programsStartedElsewhere],
  ])('%s', (_title, rule) => expect(rule(modules)).toEqual([]));

  test('every file is used by the library or the CLI', () => {
    const used = ['index.ts', 'main.ts', 'cli/module-cache.ts'].flatMap((entry) =>
      rules.reachedFrom(modules, entry, ['eager', 'lazy', 'type']),
    );
    expect([...modules.keys()].filter((file) => !used.includes(file))).toEqual([]);
  });

  test.each(['index.ts', 'main.ts'])('%s loads no command and no heavy package until one is needed', (entry) => {
    const entries = [...modules].filter(([file]) => /^(?:features\/[^/]+|fleet)\/index\.ts$/.test(file));
    const commands = entries.flatMap(([, { imports }]) => imports.filter(({ kind }) => kind === 'lazy'));
    expect(commands.length).toBeGreaterThan(20);
    const heavy = [...commands.map(({ target }) => target), ...HEAVY_PACKAGES];
    expect(rules.reachedFrom(modules, entry).filter((name) => heavy.includes(name))).toEqual([]);
  });

  test('a synth loads no heavy package but zod until one is needed', () => {
    const reached = rules.reachedFrom(modules, 'fleet/synth.ts');
    expect(reached.filter((name) => HEAVY_PACKAGES.includes(name) && name !== 'zod')).toEqual([]);
  });
});

describe('the rules find', () => {
  test.each([
    "import { a } from '../render';",
    "import type { A } from '../render';",
    "export * from '../render/index';",
    "type A = import('../render').A;",
    "const load = () => require('../render');",
    "const load = () => import('../render');",
  ])('a higher layer in %s', (text) => {
    const modules = readModules({ 'core/a.ts': text, 'render/index.ts': "import '../core/a';" });
    expect(rules.importsAgainstTheLayers(modules)).toEqual(['core/a.ts imports render/index.ts']);
  });

  test('a folder that is no layer', () => {
    expect(rules.importsAgainstTheLayers(readModules({ 'utils/c.ts': '' }))).toEqual(['utils/c.ts is in no layer']);
  });

  test("an import past a feature's entry, and features that need each other", () => {
    const modules = readModules({
      'features/a/index.ts': "import '../b/inner';",
      'features/b/inner.ts': "import type { A } from '../a';",
    });
    expect(rules.importsIntoFeatures(modules)).toEqual(['features/a/index.ts imports features/b/inner.ts']);
    expect(rules.cyclesOfFeatures(modules)).toEqual(['a > b > a']);
  });

  test("the printer in a feature's function", () => {
    const text = "import '../../cli/printer';";
    const modules = readModules({ 'features/a/a.ts': text, 'features/a/cli.ts': text, 'cli/printer.ts': '' });
    expect(rules.usersOfTheCli(modules)).toEqual(['features/a/a.ts imports cli/printer.ts']);
  });

  test('an engine that is named or imported outside delivery/', () => {
    const modules = readModules({
      'render/a.ts': "import '../delivery/flux'; engine === 'argo';",
      'delivery/engines.ts': "import './flux';",
      'delivery/flux/index.ts': "const name = 'flux';",
    });
    expect(rules.enginesKnownElsewhere(modules)).toEqual([
      'render/a.ts imports delivery/flux/index.ts',
      'render/a.ts names argo',
    ]);
  });

  test('a lazy import outside an entry', () => {
    const text = "const load = () => [require('./b'), require('yaml')];";
    const modules = readModules({ 'fleet/a.ts': text, 'fleet/index.ts': text, 'fleet/b.ts': '' });
    expect(rules.lazyImportsElsewhere(modules)).toEqual(['fleet/a.ts loads fleet/b.ts']);
  });

  test('a cycle through a lazy require, and none through a type', () => {
    const through = (text: string) => rules.cycles(readModules({ 'core/a.ts': "import './b';", 'core/b.ts': text }));
    expect(through("const load = () => require('./a');")).toEqual(['core/a.ts > core/b.ts > core/a.ts']);
    expect(through("import type { A } from './a';")).toEqual([]);
  });

  test.each([
    ["console.log('a');", 'console.log'],
    ["process.stderr.write('a');", 'process.stderr'],
    ['process.exitCode = 1;', 'process.exitCode'],
    ["import { exit } from 'node:process';", 'process'],
  ])('%s outside the CLI', (text, name) => {
    const modules = readModules({ 'fleet/a.ts': text, 'cli/a.ts': text });
    expect(rules.printingOutsideTheCli(modules)).toEqual([`fleet/a.ts uses ${name}`]);
  });

  test('a program started by a command', () => {
    const text = "const start = () => require('node:child_process');";
    const modules = readModules({ 'fleet/a.ts': text, 'exec/a.ts': text });
    expect(rules.programsStartedElsewhere(modules)).toEqual(['fleet/a.ts imports child_process']);
  });

  test('what loads at once', () => {
    const modules = readModules({ 'a.ts': "require('./b'); () => require('tar-stream');", 'b.ts': "import 'yaml';" });
    expect(rules.reachedFrom(modules, 'a.ts')).toEqual(['a.ts', 'b.ts', 'yaml']);
  });
});
