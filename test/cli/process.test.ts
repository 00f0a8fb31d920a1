import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { buildSync } from 'esbuild';
import { REPO, tempProject } from '../support';

// What only a real process shows. The package is compiled here, so that a stale build/ cannot be tested by mistake.
const installed = tempProject({ 'package.json': fs.readFileSync(path.join(REPO, 'package.json')) });
const BIN = installed.path('bin/cdk8s-fleet.js');

beforeAll(() => {
  installed.remove('node_modules');
  fs.symlinkSync(path.join(REPO, 'node_modules'), installed.path('node_modules'), 'junction');
  fs.cpSync(path.join(REPO, 'bin'), installed.path('bin'), { recursive: true });
  fs.cpSync(path.join(REPO, 'lib'), installed.path('build'), { recursive: true });
  const entryPoints = installed.list('build').filter((file) => file.endsWith('.ts'));
  buildSync({ absWorkingDir: installed.root, entryPoints, outdir: 'build', format: 'cjs', platform: 'node' });
  for (const file of entryPoints) installed.remove(file);
});

function fleetWith(code: string, files = {}) {
  const entry = `import { defineFleet } from 'cdk8s-fleet';\n${code}
    export default defineFleet({ name: 'acme', templates: [], clusters: [{ name: 'a' }].map(defineCluster) });
    import { defineCluster } from 'cdk8s-fleet';`;
  return tempProject({ 'clusters/index.ts': entry, ...files }).remove('node_modules/cdk8s-fleet');
}

const synth = (cwd: string) => spawnSync(process.execPath, [BIN, 'synth', '--json'], { cwd, encoding: 'utf8' });
const LONG_FAILURE = "throw new Error('x'.repeat(300_000));";

test.each(['commonjs', 'module'])('a %s project imports an ES module package, and logs to stderr', (type) => {
  const project = fleetWith("import word, { other } from 'words'; console.log(word, other);", {
    'package.json': JSON.stringify({ type }),
    'node_modules/words/package.json': '{ "type": "module", "exports": { "import": "./index.js" } }',
    'node_modules/words/index.js': "export default await 'one'; export const other = 'two';",
  });
  const { status, stdout, stderr } = synth(project.root);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringMatching(/^one two\n/) });
  expect(JSON.parse(stdout).clusters).toBe(1);
});

test("output larger than a pipe's buffer arrives whole, with the line that threw", () => {
  const { status, stdout } = synth(fleetWith(LONG_FAILURE).root);
  expect(status).toBe(1);
  expect(JSON.parse(stdout).problems).toMatchObject([{ file: 'clusters/index.ts', line: 2 }]);
  expect(stdout.length).toBeGreaterThan(300_000);
});

test('a closed pipe is no error', async () => {
  const child = spawn(process.execPath, [BIN, '--help']);
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: [] });
});

test('code that waits for ever fails the run', () => {
  const { status, stderr } = synth(fleetWith('await new Promise(() => {});').root);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('never settles') });
});

test('a command ends with its whole output, although the code has left something open', () => {
  const { status, stdout } = spawnSync(process.execPath, [BIN, 'synth', '--json'], {
    cwd: fleetWith(`setInterval(() => {}, 1000); ${LONG_FAILURE}`).root,
    encoding: 'utf8',
    timeout: 60_000,
  });
  expect([status, JSON.parse(stdout).problems.length]).toEqual([1, 1]);
});
