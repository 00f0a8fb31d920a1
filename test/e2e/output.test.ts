import { execFile, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { promisify } from 'node:util';
import { project } from '../output/support';

const repository = path.join(__dirname, '../..');
const built = (file) => JSON.stringify(path.join(repository, 'build', file));
const APP = `
const { ApiObject } = require('cdk8s');
const { z } = require('zod');
const { defineCluster, defineFleet, defineTemplate, synthFleet } = require(${built('index')});
const app = defineTemplate({
  name: 'app',
  namespace: 'apps',
  values: z.object({}),
  render: (scope) => void new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap' }),
});
const instances = process.env.NAMES.split(',').map((name) => app.instance(name, {}));
const clusters = [defineCluster({ name: 'eu', instances })];
synthFleet(defineFleet({ name: 'acme', root: __dirname, templates: [app], clusters }));
`;

function appProject(output) {
  const p = project();
  fs.writeFileSync(path.join(p.root, 'app.js'), APP);
  fs.writeFileSync(path.join(p.root, 'cdk8s.yaml'), `app: node app.js\noutput: ${output}\n`);
  const node = (args, NAMES) => {
    const env = { ...process.env, NAMES, NODE_PATH: path.join(repository, 'node_modules') };
    return spawnSync(process.execPath, args, { cwd: p.root, env, encoding: 'utf8' });
  };
  const cli = path.join(repository, 'node_modules/cdk8s-cli/bin/cdk8s');
  return {
    ...p,
    app: (names) => node(['app.js'], names),
    cdk8s: (names) => node([cli, 'synth', '--no-check-upgrade'], names),
  };
}

test('dist/ survives cdk8s synth, a second one and a refused one', () => {
  const p = appProject('.fleet/synth');
  expect(p.cdk8s('a,b,c,d,e')).toMatchObject({ status: 0, stdout: expect.stringContaining('eu/app/a.yaml') });
  const state = p.state();
  expect(p.cdk8s('a,b,c,d,e').status).toBe(0);
  expect(p.cdk8s('a')).toMatchObject({ status: 1, stderr: expect.stringContaining('the gate refuses') });
  expect(p.state()).toEqual(state);
});

test('with output: dist the committed files are back after a run that is refused, fails or passes', () => {
  const p = appProject('dist');
  p.app('a,b,c,d,e');
  fs.writeFileSync(p.dist('eu/note.yaml'), 'apiVersion: v1\nkind: Namespace\nmetadata: { name: note }\n');
  fs.mkdirSync(path.join(p.root, 'clusters'));
  fs.writeFileSync(path.join(p.root, 'clusters/index.js'), '');
  p.commit();
  const changes = () => p.git('status', '--porcelain');
  expect(p.cdk8s('a').stderr).toMatch(/error: .*output: \.fleet\/synth/s);
  expect(changes()).toBe('');
  // Without the variable, the app throws before it calls synthFleet.
  expect([p.cdk8s(undefined).status, changes()]).toEqual([1, '']);
  expect([p.cdk8s('a,b,c,d').status, changes()]).toEqual([0, ' D "my fleet/dist/eu/app/e.yaml"\n']);
});

test('an uncaught failure shows the report without a stack trace, and exits with 1 or 3', () => {
  const p = appProject('.fleet/synth');
  p.app('a,b,c,d,e');
  const runs = [p.app('a,a'), p.app('a')];
  expect(runs.map((run) => run.status)).toEqual([1, 3]);
  for (const { stderr } of runs) {
    expect(stderr).toMatch(/^error: /);
    expect(stderr).not.toMatch(/FleetError|node:internal/);
  }
});

test('twenty processes take the lock in turn, though every fourth dies holding it', async () => {
  const { root } = project();
  const script = `
    const fs = require('node:fs');
    require(${built('output/lock')}).withLockSync('.', () => {
      const seen = Number(fs.readFileSync('total', 'utf8'));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      fs.writeFileSync('total', String(seen + 1));
      if (seen % 4 === 0) process.kill(process.pid, 'SIGKILL');
    });`;
  fs.writeFileSync(path.join(root, 'total'), '0');
  const start = () => promisify(execFile)(process.execPath, ['-e', script], { cwd: root });
  const runs = await Promise.allSettled(Array.from({ length: 20 }, start));
  expect(runs.filter((run) => run.status === 'rejected')).toHaveLength(5);
  expect(fs.readFileSync(path.join(root, 'total'), 'utf8')).toBe('20');
});
