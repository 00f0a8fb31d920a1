import { object, values, variants } from './variants';

const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop', uid: '1', controller: true };
const long = (length) => 'a'.repeat(length);

export default [
  ...variants(
    object('v1', 'ServiceAccount', { secrets: [{ name: 'token' }], imagePullSecrets: [{ name: 'pull' }] }),
    [
      ...values('metadata.name', '1.a-b', long(253)),
      ...values('metadata.labels', { 'example.com/A_b.c': long(63), empty: '' }),
      ...values('metadata.annotations', { 'Example.COM/Note': 'any text: /' }, { a: long(256 * 1024 - 1) }),
      ...values('metadata.finalizers', ['example.com/keep', 'orphan']),
      ...values('metadata.ownerReferences', [owner, { ...owner, uid: '2', controller: false }]),
      { 'metadata.generateName': 'shop-' },
    ],
    [
      ...values('metadata.name', 'Shop', 'a_b', 'a..b', 'a-', 'a:b', long(254)),
      ...values('metadata.namespace', 'a.b', long(64)),
      ...values(
        'metadata.labels',
        { 'a/b/c': 'x' },
        { 'Example.com/a': 'x' },
        { '/a': 'x' },
        { a: long(64) },
        { a: '-' },
      ),
      ...values('metadata.annotations', { 'a b': '' }, { a: long(256 * 1024) }, { a: 'é'.repeat(128 * 1024) }),
      ...values('metadata.finalizers', ['keep'], ['a b/c'], ['orphan', 'foregroundDeletion']),
      ...values(
        'metadata.ownerReferences',
        [{ ...owner, uid: '' }],
        [owner, { ...owner, uid: '2' }],
        [{ ...owner, apiVersion: 'apps/' }],
      ),
      { 'metadata.generateName': 'Shop-' },
    ],
  ),
  ...variants(object('v1', 'Namespace'), values('spec.finalizers', ['kubernetes', 'example.com/keep']), [
    ...values('metadata.name', 'a.b', long(64)),
    { 'spec.finalizers': ['keep'] },
  ]),
];
