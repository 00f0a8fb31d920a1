import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { newOwner, withLock, withLockSync } from '../../lib/output/lock';
import { app, apps, failure, project, refusal } from './support';

jest.mock('node:fs', () => {
  const real = jest.requireActual('node:fs');
  return { ...real, renameSync: jest.fn(real.renameSync), writeFileSync: jest.fn(real.writeFileSync) };
});
const real = jest.requireActual('node:fs');

afterEach(() => {
  delete process.env.CDK8S_OUTDIR;
  jest.mocked(fs.renameSync).mockImplementation(real.renameSync);
  jest.mocked(fs.writeFileSync).mockImplementation(real.writeFileSync);
});

const edited = [app.instance('i0', { values: { text: 'b' } }), app.instance('new', {})];

test('unchanged files are not touched, even with CRLF line ends', () => {
  const p = project();
  p.synth({ eu: apps(2) });
  const file = p.dist('eu/app/i0.yaml');
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  const state = p.state();
  expect(p.synth({ eu: apps(2) })).toMatchObject({ added: [], changed: [], removed: [], instances: 2, clusters: 1 });
  expect(p.check({ eu: apps(2) }).upToDate).toBe(true);
  expect(p.state()).toEqual(state);
});

test('check and a dry run report what synth then does, and write nothing', () => {
  const p = project();
  p.check({ eu: apps(2) });
  p.synth({ eu: apps(2) }, { dryRun: true });
  expect(fs.readdirSync(p.root)).toEqual([]);
  p.synth({ eu: apps(2) });
  const changes = { added: ['eu/app/new'], changed: ['eu/app/i0'], removed: ['eu/app/i1'] };
  expect(p.check({ eu: edited })).toMatchObject({ ...changes, upToDate: false });
  expect(p.synth({ eu: edited }, { dryRun: true })).toMatchObject(changes);
  expect(p.synth({ eu: edited })).toMatchObject(changes);
  expect(p.check({ eu: edited }).upToDate).toBe(true);
});

test.each(['writeFileSync', 'renameSync'])('dist/ is as it was whichever %s fails', (call) => {
  const p = project();
  p.synth({ eu: apps(2) });
  const state = p.state();
  let failures = 0;
  for (let calls = Number.POSITIVE_INFINITY; calls > failures; failures++) {
    calls = 0;
    jest.requireMock('node:fs')[call].mockImplementation((...args) => {
      if (calls++ === failures) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      return real[call](...args);
    });
    try {
      p.synth({ eu: edited, us: apps(1) });
    } catch (thrown) {
      expect(thrown.problems[0].message).toMatch(/no space left/);
      expect(p.state()).toEqual(state);
      calls = Number.POSITIVE_INFINITY;
    }
  }
  expect(failures).toBeGreaterThan(4);
  expect(p.check({ eu: edited, us: apps(1) }).upToDate).toBe(true);
});

test('dist/ may be on another file system than .fleet/', () => {
  const p = project();
  jest.mocked(fs.renameSync).mockImplementation((from, to) => {
    if (`${from}`.startsWith(p.dist()) === `${to}`.startsWith(p.dist())) return real.renameSync(from, to);
    throw Object.assign(new Error('cross-device link'), { code: 'EXDEV' });
  });
  p.synth({ eu: apps(2) });
  p.synth({ eu: edited });
  expect(fs.readdirSync(p.dist())).toEqual(['eu']);
  expect(p.check({ eu: edited }).upToDate).toBe(true);
});

test('files without the mark are kept, are never overwritten, and hold their cluster', () => {
  const p = project();
  p.synth({ eu: apps(2), us: apps(1) });
  fs.writeFileSync(p.dist('eu/app/New.yaml'), '# mine');
  p.synth({ eu: apps(1), us: apps(1) });
  expect(failure(() => p.synth({ eu: edited, us: apps(1) })).message).toMatch(/without the generated mark/);
  expect(refusal(() => p.synth({ us: apps(1) }, { allowDelete: ['**'] }))).toContain('dist/eu/app/New.yaml');
  expect(fs.readFileSync(p.dist('eu/app/New.yaml'), 'utf8')).toBe('# mine');
});

test.each(['eu', 'eu/app', 'eu/app/i0.yaml'])('a link at dist/%s is not followed', (file) => {
  const p = project();
  p.synth({ eu: apps(2) });
  fs.renameSync(p.dist(file), path.join(p.top, 'outside'));
  fs.symlinkSync(path.join(p.top, 'outside'), p.dist(file));
  expect(failure(() => p.synth({ eu: edited })).message).toMatch(/a link is in the way/);
});

test('CDK8S_OUTDIR is linked to dist/ when it is .fleet/synth, and otherwise written as asked', () => {
  const p = project();
  process.env.CDK8S_OUTDIR = path.join(p.top, 'out');
  p.synth({ eu: apps(1) });
  expect([fs.existsSync(path.join(p.top, 'out/eu/app/i0.yaml')), fs.existsSync(p.dist())]).toEqual([true, false]);
  process.env.CDK8S_OUTDIR = path.join(p.root, '.fleet/synth');
  p.synth({ eu: apps(1) });
  expect(p.synth({ eu: apps(1) }).added).toEqual([]);
  expect(fs.readlinkSync(process.env.CDK8S_OUTDIR)).toBe('../dist');
});

test('what a killed run left behind blocks nothing and is cleared', () => {
  const p = project();
  const dead = newOwner().replace(/^\d+/, String(spawnSync('git', ['--version']).pid));
  for (const file of [`.fleet/lock/${dead}`, `.fleet/claim-${dead}/x`, '.fleet/stage/x', 'dist/.fleet-stage/x']) {
    fs.mkdirSync(path.dirname(path.join(p.root, file)), { recursive: true });
    fs.writeFileSync(path.join(p.root, file), '');
  }
  p.synth({ eu: apps(1) });
  expect([fs.readdirSync(path.join(p.root, '.fleet')), fs.readdirSync(p.dist())]).toEqual([[], ['eu']]);
});

test('twenty contenders take the lock one at a time', async () => {
  const { root } = project();
  let total = 0;
  const increment = async () => {
    const seen = total;
    expect(failure(() => withLockSync(root, () => 0)).message).toMatch(/another command/);
    await new Promise((resolve) => setTimeout(resolve, 2));
    total = seen + 1;
  };
  await Promise.all(Array.from({ length: 20 }, () => withLock(root, increment)));
  expect(total).toBe(20);
});
