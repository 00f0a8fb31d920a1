import * as fs from 'node:fs';
import fc from 'fast-check';
import { add } from '../../../lib/features/instances/add';
import { expire } from '../../../lib/features/instances/expire';
import { move } from '../../../lib/features/instances/move';
import { remove } from '../../../lib/features/instances/remove';
import { set as setValues } from '../../../lib/features/instances/set';
import { check } from '../../../lib/fleet/check';
import { synth } from '../../../lib/fleet/synth';
import { saveSources } from '../../../lib/project/source-edits';
import { editProject } from './support';

const LIST = 'clusters/eu/app.yaml';

async function start(files = {}) {
  const p = editProject(files);
  const at = { cwd: p.root, now: new Date('2030-01-01T00:00:00Z') };
  await synth(at);
  return { p, at, state: () => ({ ...p.tree('clusters'), ...p.tree('dist') }) };
}

test('add reads values by the schema and writes a readable file', async () => {
  const { p, at } = await start({ 'schemas/app.instance.json': '{}', 'keys/id.pub': 'ssh-ed25519 AAAA\n' });
  const given = { set: { size: '3', 'env.TAG': '1.10' }, setFile: { text: 'id.pub' }, callerFolder: p.path('keys') };
  const result = await add({ ...at, ...given, id: 'eu/app/a', ttl: '2h' });
  expect(result).toMatchObject({ added: ['eu/app/a'], files: [{ file: 'clusters/eu/app/a.yaml', action: 'created' }] });
  expect(p.read('clusters/eu/app/a.yaml')).toBe(`# yaml-language-server: $schema=../../../schemas/app.instance.json
expiresAt: "2030-01-01T02:00:00Z"
values:
  size: 3
  env:
    TAG: "1.10"
  text: |
    ssh-ed25519 AAAA
`);
});

test('add and set save a secret value only when they are told to, and a hidden one always', async () => {
  const { p, at, state } = await start({ 'password.txt': 'walrus' });
  const before = state();
  const set = { 'login.password': 'walrus' };
  for (const given of [
    { set },
    { setFile: { 'login.password': 'password.txt' } },
    { values: { login: { password: 'walrus' } } },
  ]) {
    const thrown = await add({ ...at, ...given, id: 'eu/app/a' }).catch((failure) => failure);
    expect(thrown.message).toContain('a secret would be saved in clear text');
    expect(thrown.message).not.toContain('walrus');
  }
  expect(state()).toEqual(before);
  await add({ ...at, set: { 'login.key': 'public' }, id: 'eu/app/b' });
  await expect(setValues({ ...at, set, id: 'eu/app/b' })).rejects.toThrow('would be saved in clear text');
  await setValues({ ...at, set, id: 'eu/app/b', allowPlainSecrets: true });
  await add({ ...at, set, id: 'eu/app/a', allowPlainSecrets: true });
  expect(p.read('clusters/eu/app/a.yaml')).toContain('password: walrus');
});

test('a dry run or a faulty edit changes no file', async () => {
  const { at, state } = await start({ [LIST]: '- name: old\n  expiresAt: 2020-01-01\n' });
  const before = state();
  expect((await add({ ...at, id: 'eu/app/a', dryRun: true })).added).toEqual(['eu/app/a']);
  await expect(add({ ...at, id: 'eu/app/a', set: { size: 'big' } })).rejects.toThrow('values.size');
  await expect(add({ ...at, id: 'eu/app/old' })).rejects.toThrow('clusters/eu/app.yaml:1, though it has expired');
  await expect(add({ ...at, id: 'eu/app/..' })).rejects.toThrow('not the id');
  await expect(remove({ ...at, id: 'eu/app/coded' })).rejects.toThrow(/TypeScript[\s\S]*clusters\/index.ts:\d+/);
  expect(state()).toEqual(before);
});

test('add and then remove restores every file byte for byte', async () => {
  const { p, at, state } = await start({ [LIST]: '# Apps\r\n- name: one\r\n' });
  const before = state();
  const property = fc.asyncProperty(
    fc.constantFrom('eu', 'us'),
    fc.string({ unit: 'grapheme' }),
    async (cluster, text) => {
      await add({ ...at, id: `${cluster}/app/new`, set: { text } });
      expect(state()).not.toEqual(before);
      await remove({ ...at, id: `${cluster}/app/new` });
      expect(state()).toEqual(before);
      expect(p.exists(`clusters/${cluster}/app`)).toBe(false);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 8 });
}, 30_000);

test('remove fixes a fleet whose fault is the entry that it names', async () => {
  const { p, at } = await start({ [LIST]: '- name: a\n- name: b\n', 'clusters/eu/app/c.yaml': 'values: {}\n' });
  p.write({ [LIST]: '- name: a\n  values: { size: big }\n- name: b\n' });
  expect((await remove({ ...at, id: 'eu/app/a' })).removed).toEqual(['eu/app/a']);
  p.write({ 'clusters/eu/app/c.yaml': 'values: {\n' });
  expect((await remove({ ...at, id: 'eu/app/c' })).removed).toEqual(['eu/app/c']);
  expect(p.list('clusters/eu')).toEqual([LIST]);
});

test('the trailer covers all removals since the last commit, and check --base takes it', async () => {
  const { p, at } = await start({ 'clusters/eu/app.csv': 'name\na\nb\nc\nd\n' });
  const base = p.commit();
  for (const name of 'abc') expect((await remove({ ...at, id: `eu/app/${name}` })).trailer).toBeUndefined();
  const { trailer } = await remove({ ...at, id: 'eu/app/d' });
  await expect(check({ ...at, base })).rejects.toMatchObject({ refused: true });
  p.commit(`Remove four\n\n${trailer}`);
  expect((await check({ ...at, base })).upToDate).toBe(true);
}, 30_000);

test('expire removes past entries, names those in TypeScript, and needs no trailer', async () => {
  const { p, at } = await start({
    [LIST]: '- name: b\n- name: a\n  expiresAt: 2030-06-01\n  values: { disk: true }\n',
  });
  const base = p.commit();
  expect(await expire(at)).toMatchObject({ expired: [], files: [] });
  const later = { ...at, now: new Date('2032-01-01') };
  const result = await expire(later);
  expect(result).toMatchObject({ expired: ['eu/app/a'], inCode: [{ id: 'us/app/timed', file: 'clusters/index.ts' }] });
  expect([result.removed, result.trailer, p.read(LIST)]).toEqual([
    ['eu/app/a', 'us/app/timed'],
    undefined,
    '- name: b\n',
  ]);
  expect((await check({ ...later, base })).upToDate).toBe(true);
}, 30_000);

test('move keeps values, comments and expiry, and spells out aliases', async () => {
  const a = '# for billing\n- name: a\n  expiresAt: 2035-01-01\n  values: { text: 1.10 } # pinned\n';
  const { p, at } = await start({
    [LIST]: `- name: z\n  values: &v { size: 2 }\n${a}- name: b # shares\n  values: *v\n`,
  });
  await move({ ...at, id: 'eu/app/a', cluster: 'us' });
  expect(p.read('clusters/us/app/a.yaml')).toBe(a.replace(/^[- ] /gm, ''));
  await move({ ...at, id: 'eu/app/b', cluster: 'us' });
  expect(p.read('clusters/us/app/b.yaml')).toBe('# shares\nvalues:\n  size: 2\n');
});

test('move turns the notes of a CSV row into comments, and does not guess at an ambiguous cell', async () => {
  const { p, at } = await start({ 'clusters/eu/app.csv': '# owner;name;size;#\nAnn;a;2,0;"two\nlines"\nBob;b;3;\n' });
  await move({ ...at, id: 'eu/app/a', cluster: 'us' });
  expect(p.read('clusters/us/app/a.yaml')).toBe('# owner: Ann\n# two\n# lines\nvalues:\n  size: 2\n');
  expect(p.read('clusters/eu/app.csv')).toBe('# owner;name;size;#\nBob;b;3;\n');
  p.write({ 'clusters/eu/app.csv': 'name;size\nb;3.000\n' });
  await expect(move({ ...at, id: 'eu/app/b', cluster: 'us' })).rejects.toThrow(/could mark thousands/);
});

test.each([
  ['between its two files', '- name: a\n- name: b\n'],
  ['before the output', '- name: b\n'],
])('a move that was killed %s is finished by running it again', async (_when, list) => {
  const { p, at } = await start({ [LIST]: '- name: a\n- name: b\n' });
  p.write({ [LIST]: list, 'clusters/us/app/a.yaml': 'name: a\n' });
  expect(await move({ ...at, id: 'eu/app/a', cluster: 'us' })).toMatchObject({
    added: ['us/app/a'],
    removed: ['eu/app/a'],
  });
  expect(p.read(LIST)).toBe('- name: b\n');
});

test('sources are put back when the output cannot be written', () => {
  const p = editProject({ 'clusters/eu/app/a.yaml': 'a' });
  const edits = [
    { file: 'clusters/eu/app/a.yaml', before: 'a', after: null },
    { file: 'clusters/us/app/a.yaml', before: null, after: 'a' },
  ];
  const before = p.tree('clusters');
  expect(() => saveSources(p.root, edits, () => fs.readFileSync(p.path('clusters/eu/app/a.yaml')))).toThrow('ENOENT');
  expect([p.tree('clusters'), p.exists('clusters/us')]).toEqual([before, false]);
});
