import { deepFreeze } from '../../lib/core/data';
import { applyPatches } from '../../lib/kubernetes/patches';
import { problemsOf, widget } from '../formats/samples';

const pod = (spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a', namespace: 'ns' }, spec });
const apply = (object, patch) =>
  applyPatches(deepFreeze([object]), deepFreeze([{ target: { kind: object.kind }, patch }]))[0];
const withMain = (fields) => ({ containers: [{ name: 'main', ...fields }] });
const patchMain = (old, patch) => apply(pod(withMain(old)), { spec: withMain(patch) }).spec.containers[0];
const env = (variables) => ({ env: Object.entries(variables).map(([name, value]) => ({ name, value })) });

describe('a strategic merge patch', () => {
  test('merges lists by key, replaces others, and deletes with null', () => {
    const old = { image: 'a', args: ['a'], tty: true, ...env({ A: '1' }) };
    expect(patchMain(old, { args: ['b'], tty: null, image: undefined })).toEqual({
      name: 'main',
      image: 'a',
      args: ['b'],
      ...env({ A: '1' }),
    });
  });

  test.each([
    [{ ZONE: 'a', LOG: 'a' }, { ADDR: 'db.$(ZONE)', ZONE: 'b' }, ['ZONE', 'LOG', 'ADDR']],
    [{ ADDR: 'a', LOG: 'a' }, { ADDR: '$(HOST)', HOST: '$(ZONE)', ZONE: 'b' }, ['ZONE', 'HOST', 'ADDR', 'LOG']],
    [{ A: '$(B)', B: 'a' }, { C: '$$(D)', D: 'a' }, ['A', 'B', 'C', 'D']],
  ])('keeps $(VAR) working in %j patched with %j', (old, patch, names) => {
    expect(patchMain(env(old), env(patch)).env.map(({ name }) => name)).toEqual(names);
  });

  test('tells a UDP port from the TCP port of the same number', () => {
    const ports = [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 53 }];
    expect(patchMain({ ports: [ports[1]] }, { ports: [ports[0]] }).ports).toEqual(ports);
  });

  test('replaces the lists of a custom resource', () => {
    const patched = apply(widget({ containers: [{ name: 'a' }], b: 1 }), { spec: withMain({}) });
    expect(patched.spec).toEqual({ ...withMain({}), b: 1 });
  });

  test('deletes an object and keeps the indexes', () => {
    const patches = [{ target: { kind: 'Pod', name: 'a' }, patch: { $patch: 'delete' } }];
    expect(applyPatches([pod({}), widget(1)], patches)).toEqual([undefined, widget(1)]);
  });

  test('shares nothing with the patch, and treats __proto__ as a key', () => {
    const patch = JSON.parse('{"spec":{"__proto__":{"a":1},"list":[{}]}}');
    const { spec } = apply(widget({}), patch);
    expect(JSON.stringify(spec)).toBe(JSON.stringify(patch.spec));
    expect(spec.list[0]).not.toBe(patch.spec.list[0]);
  });
});

test.each([
  [{ op: 'add', path: '/spec/list/-', value: 3 }, { list: [1, 2, 3] }],
  [{ op: 'add', path: '/spec/list/0', value: null }, { list: [null, 1, 2] }],
  [
    { op: 'add', path: '/spec/a~1b~01', value: 0 },
    { list: [1, 2], 'a/b~1': 0 },
  ],
  [{ op: 'remove', path: '/spec/list/0' }, { list: [2] }],
  [{ op: 'replace', path: '/spec/list/1', value: 3 }, { list: [1, 3] }],
  [{ op: 'replace', path: '', value: widget(5) }, 5],
  [{ op: 'move', from: '/spec/list/0', path: '/spec/list/1' }, { list: [2, 1] }],
  [{ op: 'copy', from: '/spec/list/1', path: '/spec/list/0' }, { list: [2, 1, 2] }],
  [{ op: 'test', path: '/spec', value: { list: [1, 2] } }, { list: [1, 2] }],
])('the JSON patch %j gives %j', (operation, spec) => {
  expect(apply(widget({ list: [1, 2] }), [operation]).spec).toEqual(spec);
});

test.each([
  ['spec: {}', '', 'found text'],
  [{ op: 'remove', path: '/spec' }, '', 'outside a list'],
  [{ metadata: { name: 'any' } }, '', 'cannot change metadata.name'],
  [{ spec: { containers: [{ image: 'b' }] } }, '.spec.containers[0]', 'no "name"'],
  [{ spec: { containers: [{ $patch: 'delete' }, { name: 'b' }] } }, '.spec.containers', 'names no item'],
  [{ spec: { tolerations: [{ key: 'a', $patch: 'delete' }] } }, '.spec.tolerations', 'replaced whole'],
  [{ spec: { $patch: 'remove' } }, '.spec.$patch', 'unknown directive'],
  [[{ op: 'delete', path: '/spec' }], '[0].op', 'found "delete"'],
  [[{ op: 'remove', path: 'spec.a' }], '[0].path', 'JSON pointer'],
  [[{ op: 'add', path: '/spec/a' }], '[0].value', 'no value'],
  [[{ op: 'remove', path: '/spec/constructor' }], '[0].path', 'spec has no "constructor"'],
  [[{ op: 'replace', path: '/spec/containers/1', value: {} }], '[0].path', 'a list of 1'],
  [[{ op: 'test', path: '/kind', value: 'hunter2' }], '[0].value', 'failed'],
  [[{ op: 'remove', path: '/metadata' }], '', 'no metadata.name'],
])('the patch %j is refused', (patch, field, message) => {
  const problems = problemsOf(() => apply(pod(withMain({})), patch));
  expect(problems).toMatchObject([{ field: `patches[0].patch${field}`, message: expect.stringContaining(message) }]);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('the problems of all patches are reported at once', () => {
  const patches = [{ target: { kind: 'Job' }, patch: {} }, { target: { knd: 'Pod' }, patch: {} }, { patch: {} }, null];
  expect(problemsOf(() => applyPatches([pod({}), widget(1)], patches))).toMatchObject([
    { field: 'patches[0].target', hint: 'Target one of: Pod/ns/a, Widget/a.' },
    { field: 'patches[1].target.knd', hint: 'Did you mean "kind"?' },
    { field: 'patches[2].target' },
    { field: 'patches[3]' },
  ]);
});
