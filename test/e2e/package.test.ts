import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { copyCheckout, git, makeTempFolder, objectsBelow, REPO_ROOT, removeFolder, run, runTool } from './support';

const INSTALL_TIMEOUT = 400_000;
// It shares the cores with another file's servers.
jest.setTimeout(INSTALL_TIMEOUT);
const MODULE_TYPES = ['commonjs', 'module'];
const binOf = (folder, name) => path.join(folder, 'node_modules/.bin', name);
const lockfile = fs.readFileSync(path.join(REPO_ROOT, 'package-lock.json'), 'utf8');

const QUICKLY = ['--prefer-offline', '--no-audit', '--no-fund'];

let temp: string;
let tarball: string;
/** Holds the package and no TypeScript. The projects of both module types share it. */
let installation: string;
/** Holds TypeScript 7 alone. */
let compiler: string;
/** Holds the package with cdk8s-plus-33 in place of cdk8s-plus-28. */
let newerPlus: string;

async function install(name: string, specs: string[]): Promise<string> {
  const folder = path.join(temp, name);
  fs.mkdirSync(folder);
  await run('npm', ['init', '--yes'], { cwd: folder });
  await run('npm', ['install', ...QUICKLY, ...specs], { cwd: folder });
  return folder;
}

function createProject(installation: string, type: string): string {
  const project = fs.mkdtempSync(path.join(installation, `${type}-`));
  fs.cpSync(path.join(__dirname, 'fixtures/consumer'), project, { recursive: true });
  fs.writeFileSync(path.join(project, 'package.json'), JSON.stringify({ private: true, type }));
  if (type === 'module') {
    const entry = path.join(project, 'clusters/index.ts');
    fs.writeFileSync(entry, fs.readFileSync(entry, 'utf8').replace('__dirname', 'import.meta.dirname'));
  }
  return project;
}

async function expectSynth(installation: string, type: string): Promise<void> {
  const project = createProject(installation, type);
  const env = { NODE_OPTIONS: '--require ./no-network.cjs' };
  await run(binOf(installation, 'cdk8s-fleet'), ['synth'], { cwd: project, env });

  const objects = objectsBelow(path.join(project, 'dist/prod'));
  const labels = { 'cdk8s-fleet/template': 'web', 'cdk8s-fleet/instance': 'shop' };
  const named = (name) => ({ name, namespace: 'sites', labels });
  expect(objects.sort((a, b) => a.kind.localeCompare(b.kind))).toMatchObject([
    { kind: 'ConfigMap', metadata: named('shop-text'), data: { greeting: 'hello' } },
    { kind: 'Deployment', metadata: named('shop'), spec: { replicas: 3 } },
    { kind: 'Namespace', metadata: { name: 'sites' } },
    { kind: 'Service', metadata: named('shop') },
    { kind: 'ServiceAccount', metadata: named('shop') },
  ]);
}

async function expectSuccess(program: string, args: string[], cwd: string): Promise<void> {
  const { code, stdout, stderr } = await run(program, args, { cwd, allowFailure: true });
  expect(code === 0 ? 'success' : stdout + stderr).toBe('success');
}

beforeAll(async () => {
  temp = makeTempFolder('package');
  const source = path.join(temp, 'source');
  await copyCheckout(source);
  // npm installs from a git URL by packing it in this way, so one build serves both routes.
  await run('npm', ['pack', ...QUICKLY, `git+${pathToFileURL(source)}`], { cwd: temp });
  tarball = path.join(temp, fs.readdirSync(temp).find((file) => file.endsWith('.tgz')) as string);
  // npm has the lockfile's versions cached.
  const locked = ['cdk8s', 'cdk8s-plus-28', 'constructs', 'zod', '@types/node'].map(
    (it) => `${it}@${JSON.parse(lockfile).packages[`node_modules/${it}`].version}`,
  );
  [installation, compiler, newerPlus] = await Promise.all([
    install('installation', [tarball, ...locked]),
    install('compiler', ['typescript@7.1.2']),
    install('newer-plus', [tarball, 'cdk8s-plus-33@2.5.57', ...locked.filter((it) => !it.startsWith('cdk8s-plus'))]),
  ]);
}, INSTALL_TIMEOUT);
afterAll(() => removeFolder(temp));

test('the lockfile names no registry', () => {
  expect(lockfile).not.toContain('"resolved":');
});

test('publint finds no fault in the tarball', () =>
  expectSuccess(binOf(REPO_ROOT, 'publint'), ['run', tarball, '--strict'], temp));

test('its types resolve in every module mode', () => expectSuccess(binOf(REPO_ROOT, 'attw'), [tarball], temp));

describe('installed', () => {
  test('it brings no TypeScript', () => {
    expect(fs.existsSync(path.join(installation, 'node_modules/typescript'))).toBe(false);
  });

  test.each(MODULE_TYPES)('a "%s" project synthesizes offline', (type) => expectSynth(installation, type));

  test.concurrent.each(MODULE_TYPES)('a "%s" project type-checks with the compiler that built the package', (type) =>
    // This compiler is too slow to check every dependency's declarations; TypeScript 7 does that below.
    expectSuccess(binOf(REPO_ROOT, 'tsc'), ['--skipLibCheck'], createProject(installation, type)),
  );

  test.each(MODULE_TYPES)('a "%s" project type-checks with TypeScript 7', async (type) => {
    expect((await run(binOf(compiler, 'tsc'), ['--version'])).stdout).toMatch(/^Version 7\./);
    await expectSuccess(binOf(compiler, 'tsc'), [], createProject(installation, type));
  });

  test('import gives every name that require gives', async () => {
    const script =
      "import('cdk8s-fleet').then((it) => console.log(JSON.stringify([it, require('cdk8s-fleet')].map(Object.keys))))";
    const [imported, required] = JSON.parse(
      (await run(process.execPath, ['-e', script], { cwd: installation })).stdout,
    );
    expect(required).toContain('defineFleet');
    expect(imported).toEqual(expect.arrayContaining(required));
  });

  describe('and with its own copies of cdk8s, constructs and zod', () => {
    const packages = ['cdk8s', 'constructs', 'zod'];
    const nested = (name) => path.join(installation, 'node_modules/cdk8s-fleet/node_modules', name);
    beforeAll(() => {
      for (const name of packages) {
        fs.cpSync(path.join(installation, 'node_modules', name), nested(name), { recursive: true });
      }
    });
    afterAll(() => packages.map(nested).forEach(removeFolder));

    test.each(MODULE_TYPES)('a "%s" project synthesizes offline', (type) => expectSynth(installation, type));
  });
});

test('with cdk8s-plus-33 alone, a program that mixes its constructs with ours compiles and runs', async () => {
  expect(fs.existsSync(path.join(newerPlus, 'node_modules/cdk8s-plus-28'))).toBe(false);
  const usage = fs.readFileSync(path.join(REPO_ROOT, 'test/constructs/typed-usage.ts'), 'utf8');
  const templates = fs.readFileSync(path.join(REPO_ROOT, 'test/constructs/typed-templates.ts'), 'utf8');
  const main = `import { Testing } from 'cdk8s';
import { otherWorkloads, referringToPlus, targetedByPlus } from './usage';
const objects = [targetedByPlus, referringToPlus, otherWorkloads].flatMap((add) => {
  const chart = Testing.chart();
  add(chart);
  return Testing.synth(chart);
});
console.log(JSON.stringify(objects));`;
  const files = {
    'usage.ts': usage.replace('cdk8s-plus-28', 'cdk8s-plus-33').replace('../../lib', 'cdk8s-fleet'),
    'templates.ts': templates.replace('../../lib', 'cdk8s-fleet'),
    'main.ts': main,
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(newerPlus, name), text);
  fs.copyFileSync(path.join(__dirname, 'fixtures/consumer/tsconfig.json'), path.join(newerPlus, 'tsconfig.json'));
  await expectSuccess(binOf(compiler, 'tsc'), ['--noEmit', 'false'], newerPlus);

  const objects = JSON.parse((await run(process.execPath, ['main.js'], { cwd: newerPlus })).stdout);
  const specOf = (kind) => objects.find((object) => object.kind === kind).spec;
  expect(specOf('Service').selector).toEqual({ 'cdk8s-fleet/deployment': 'web' });
  expect(specOf('NetworkPolicy').ingress[0].from[0].podSelector).toEqual(specOf('Deployment').selector);
  expect(specOf('HorizontalPodAutoscaler').scaleTargetRef.name).toBe('web');
  expect(specOf('Ingress').rules[0].http.paths[0].backend.service).toEqual({ name: 'web', port: { number: 80 } });
  expect(JSON.stringify(objects)).toContain('{"secretRef":{"name":"s"}}');
});

describe('init', () => {
  const init = (cwd, ...args) => run(binOf(installation, 'cdk8s-fleet'), ['init', ...args], { cwd });
  const script = (cwd, name) => run('npm', ['run', name], { cwd, env: { CI: 'true' } });
  let project: string;
  const fleet = (...args) => run(binOf(project, 'cdk8s-fleet'), args, { cwd: project });

  beforeAll(async () => {
    project = path.join(temp, 'acme');
    fs.mkdirSync(project);
    await init(project);
    await run('npm', ['install', ...QUICKLY], { cwd: project });
    await git(project, 'init', '--initial-branch=main');
    await git(project, 'add', '--all');
    await git(project, 'commit', '--message=Start');
  }, INSTALL_TIMEOUT);

  test('in an empty folder it gives a project that works with no edits', async () => {
    expect((await script(project, 'test')).stderr).toMatch(/Snapshots: +1 passed/);
    await script(project, 'synth');
    await run(binOf(REPO_ROOT, 'cdk8s'), ['synth', '--no-check-upgrade'], { cwd: project });
    expect((await git(project, 'status', '--porcelain')).stdout).toBe('');

    await fleet('add', 'staging/web/shop', '--set', 'message=Welcome');
    const plan = JSON.parse((await fleet('plan', '--base', 'main', '--json')).stdout);
    expect(plan).toMatchObject({ added: ['staging/web/shop'], changed: [], removed: [] });
    // The page is bundled from the package's own files, among which there is no lib/.
    expect((await fleet('report', '--base', 'main', '--dry-run')).stdout).toContain('Would write');

    await fleet('release', 'web');
    fs.writeFileSync(path.join(project, 'apps/web/releases/stray.test.ts'), 'this is not code');
    await Promise.all(['test', 'typecheck', 'lint'].map((name) => script(project, name)));
  });

  test('it completes the package.json of an ES module project that has installed the package', async () => {
    const folder = path.join(temp, 'existing');
    const manifestOf = (it) => JSON.parse(fs.readFileSync(path.join(it, 'package.json'), 'utf8'));
    const before = { ...manifestOf(installation), type: 'module' };
    fs.mkdirSync(folder);
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(before));
    await init(folder);
    expect(manifestOf(folder).dependencies).toEqual(before.dependencies);

    // It asks for the same packages as the first project, so it can borrow them.
    const names = (it) => Object.keys({ ...manifestOf(it).dependencies, ...manifestOf(it).devDependencies }).sort();
    expect(names(folder)).toEqual(names(project));
    fs.symlinkSync(path.join(project, 'node_modules'), path.join(folder, 'node_modules'));
    await Promise.all(['synth', 'test', 'typecheck'].map((name) => script(folder, name)));
  });

  test.concurrent.each([
    ['flux', 'git', 4],
    ['flux', 'oci://localhost:5000/acme', 5],
    ['argo', 'git', 4],
    ['argo', 'oci', 5],
  ])('actionlint passes the workflows for %s and %s', async (engine, source, count) => {
    const folder = fs.mkdtempSync(path.join(temp, 'workflows-'));
    await init(folder, '--engine', engine, '--source', source);
    const cwd = path.join(folder, '.github/workflows');
    expect(fs.readdirSync(cwd)).toHaveLength(count);
    await runTool('actionlint', fs.readdirSync(cwd), { cwd });
  });
});
