import * as fs from 'node:fs';
import { idMatcher } from '../../lib/core/id-glob';
import { app, apps, failure, project, refusal, tenant } from '../output/support';

afterEach(() => {
  delete process.env.FLEET_ALLOW_DELETE;
});

test.each([
  ['eu/app/a', true],
  ['eu', true],
  ['eu/*', true],
  ['**', true],
  ['**/a', true],
  ['*/app/?', true],
  ['e', false],
  ['*/a', false],
  ['eu/app/a?', false],
  ['us/**', false],
])('the glob %s matching eu/app/a is %s', (glob, expected) => {
  expect(idMatcher([glob])('eu/app/a')).toBe(expected);
});

test('a malformed glob is an error even when nothing is removed', () => {
  expect(failure(() => project().synth({ eu: apps(1) }, { allowDelete: ['eu/[ab]'] })).message).toMatch(
    /not an id glob/,
  );
});

test.each([
  [10, 7, false],
  [10, 6, true],
  [40, 36, false],
  [40, 35, true],
  [1, 0, true],
])('going from %i to %i instances is refused: %s', (before, after, isRefused) => {
  const p = project();
  p.synth({ eu: apps(before) });
  const state = p.state();
  if (isRefused) {
    const globs = /FLEET_ALLOW_DELETE='(.*)'/.exec(refusal(() => p.synth({ eu: apps(after) })))[1];
    expect(p.state()).toEqual(state);
    process.env.FLEET_ALLOW_DELETE = globs;
  }
  expect(p.synth({ eu: apps(after) }).removed).toHaveLength(before - after);
});

describe('each limit allows its own number, and refuses one more', () => {
  /** Gives each cluster `size` instances, and then takes the given numbers away. */
  function removing(guard, size, amounts) {
    const p = project(guard);
    const lists = (left) => Object.fromEntries(amounts.map((amount, index) => [`c${index}`, apps(left(amount))]));
    p.synth(lists(() => size));
    return () => p.synth(lists((amount) => size - amount));
  }

  test.each([
    ['maxPerCluster, by default', undefined, 10, [3], [4], /4 instances of 10 .* more than 3 and over 10%/],
    ['maxPerCluster', { maxPerCluster: 5 }, 10, [5], [6], /more than 5 and/],
    ['maxPerCluster of 0', { maxPerCluster: 0 }, 5, [0], [1], /more than 0 and/],
    ['maxPercent, by default', undefined, 100, [10], [11], /11 instances of 100 .* over 10%/],
    ['maxPercent', { maxPercent: 25 }, 20, [5], [6], /over 25%/],
    ['maxTotal, by default', { maxPercent: 100 }, 30, [25, 25], [25, 26], /51 instances .* more than 50 in all/],
    ['maxTotal', { maxTotal: 3 }, 5, [2, 1], [2, 2], /4 instances .* more than 3 in all/],
  ])('%s', (_limit, guard, size, allowed, refused, message) => {
    expect(removing(guard, size, allowed)().removed).toHaveLength(allowed.reduce((a, b) => a + b));
    expect(refusal(removing(guard, size, refused))).toMatch(message);
  });
});

test('a removed cluster needs approval for all its instances, and is left alone when not selected', () => {
  const p = project();
  p.synth({ eu: apps(2), us: apps(2) });
  expect(p.synth({ eu: apps(2) }, { clusters: ['eu'] }).removed).toEqual([]);
  refusal(() => p.synth({ eu: apps(2) }, { clusters: [] }));
  expect(refusal(() => p.synth({ eu: apps(2) }, { allowDelete: ['us/app/i0'] }))).toMatch(/"us" would leave the fleet/);
  p.synth({ eu: apps(2) }, { clusters: ['us'], allowDelete: ['us/**'] });
  expect(fs.readdirSync(p.dist())).toEqual(['eu']);
});

test('a volume claim that leaves a remaining file is guarded', () => {
  const p = project();
  p.synth({ eu: [app.instance('db', { values: { claim: true } })] });
  expect(refusal(() => p.synth({ eu: [app.instance('db', {})] }))).toContain('PersistentVolumeClaim/apps/db');
});

test('an unprotected namespace goes once the data of its instances may, and a kept one freely', () => {
  const p = project();
  const [a, b] = [tenant.instance('a', {}), tenant.instance('b', {})];
  p.synth({ eu: [a, b, ...apps(1)] });
  expect(p.synth({ eu: [a, b] }).shared.removed).toEqual(['eu/_fleet/namespace-apps']);
  expect(refusal(() => p.synth({ eu: [a] }))).toContain("--allow-data-loss 'eu/tenant/b'");
  expect(p.synth({ eu: [a] }, { allowDataLoss: ['eu/tenant/b'] }).shared.removed).toEqual(['eu/_fleet/namespace-b']);
});

test('a file that moves removes nothing', () => {
  const p = project();
  const lists = { eu: [app.instance('db', { values: { claim: true } })] };
  p.synth(lists);
  fs.renameSync(p.dist('eu/app'), p.dist('eu/old'));
  expect(p.synth(lists)).toMatchObject({ added: [], changed: ['eu/app/db'], removed: [] });
  expect(fs.readdirSync(p.dist('eu')).sort()).toEqual(['_fleet', 'app']);
});

test('expired instances need no approval, declared or not, and check only notes them', () => {
  const p = project();
  const lists = { eu: [tenant.instance('a', { expiresAt: '2030-01-01T00:00:00Z', values: { claim: true } })] };
  const [early, late] = [{ now: new Date('2029-01-01') }, { now: new Date('2031-01-01') }];
  p.synth(lists, early);
  expect(p.check(lists, late)).toMatchObject({ upToDate: true, expired: ['eu/tenant/a'], removed: [] });
  expect(p.check({ eu: [...lists.eu, ...apps(1)] }, late)).toMatchObject({ upToDate: false, added: ['eu/app/i0'] });
  refusal(() => p.synth({ eu: [] }, early));
  refusal(() => p.synth({ eu: [tenant.instance('a', {})] }, late));
  expect(p.synth({ eu: [] }, { ...late, dryRun: true }).removed).toEqual(['eu/tenant/a']);
  expect(p.synth(lists, late).removed).toEqual(['eu/tenant/a']);
});

test.each(['', 'eu', 'eu/app'])('the last commit stands in when dist/%s is missing', (folder) => {
  const p = project();
  p.synth({ eu: apps(6) });
  p.commit();
  fs.rmSync(p.dist(folder), { recursive: true });
  refusal(() => p.synth({ eu: apps(1) }));
  p.synth({ eu: apps(6) });
  expect(p.git('status', '--porcelain')).toBe('');
});

test('an approved removal is not asked about again before it is committed', () => {
  const p = project();
  p.synth({ eu: apps(6), us: apps(1) });
  p.commit();
  p.synth({ eu: apps(1) }, { allowDelete: ['**'] });
  expect(p.synth({ eu: apps(2) }).added).toEqual(['eu/app/i1']);
  expect(p.synth({ eu: apps(2) }).added).toEqual([]);
});

test('a trailer approves until dist/ is next committed', () => {
  const p = project();
  p.synth({ eu: apps(12) });
  p.commit();
  p.commit('Shrink\n\nAllow-Delete: eu/app/*');
  expect(p.synth({ eu: apps(6) }).removed).toHaveLength(6);
  p.commit();
  refusal(() => p.synth({ eu: apps(1) }));
});

test('check guards against a base, with the trailers since it', () => {
  const p = project();
  p.synth({ eu: apps(6) });
  p.commit('Start\n\nAllow-Delete: **');
  p.git('tag', 'base');
  p.synth({ eu: apps(1) }, { allowDelete: ['eu'] });
  p.commit();
  expect(p.check({ eu: apps(1) }).upToDate).toBe(true);
  refusal(() => p.check({ eu: apps(1) }, { base: 'base' }));
  p.commit('Approve\n\nAllow-Delete: eu/app/i1, eu/app/*');
  expect(p.check({ eu: apps(1) }, { base: 'base' }).upToDate).toBe(true);
});

test('a base that cannot be read is a failure that names the cause', () => {
  const p = project();
  const reason = (base) => failure(() => p.check({ eu: apps(1) }, { base })).message;
  p.synth({ eu: apps(1) });
  expect(reason('main')).toMatch(/not in a git repository/);
  p.commit();
  expect(reason('mian')).toMatch(/names no commit/);
  p.commit();
  fs.writeFileSync(`${p.top}/.git/shallow`, p.git('rev-parse', 'HEAD'));
  expect(reason('HEAD~1')).toMatch(/shallow clone/);
});

test('a generated file that cannot be parsed is a failure, not an empty baseline', () => {
  const p = project();
  p.synth({ eu: apps(2) });
  fs.appendFileSync(p.dist('eu/app/i1.yaml'), 'broken: [\n');
  expect(failure(() => p.synth({ eu: apps(1) }))).toMatchObject({
    refused: false,
    message: expect.stringContaining('dist/eu/app/i1.yaml'),
  });
});
