// Objects with the verdict of strict server-side apply. test/e2e/schemas.test.ts holds each against a real server.

import type { KubeObject } from '../../../../lib/kubernetes/objects';

/** `field` is where the object is refused. Without it, the object is valid. */
export type Case = [title: string, object: KubeObject, field?: string];

const metadata = { name: 'a', namespace: 'default' };
const labels = { app: 'a' };

export function workload({ container = {}, pod = {}, spec = {}, top = {}, kind = 'Deployment' } = {}) {
  const containers = [{ name: 'main', image: 'a:1', ...container }];
  const template = { metadata: { labels }, spec: { containers, ...pod } };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata,
    spec: { selector: { matchLabels: labels }, template, ...spec },
    ...top,
  };
}
export const core = (kind: string, fields: object) => ({ apiVersion: 'v1', kind, metadata, ...fields });
const container = (fields: object) => workload({ container: fields });
const service = (spec: object) => core('Service', { spec });
const lease = (renewTime: string) => ({
  ...core('Lease', { spec: { renewTime } }),
  apiVersion: 'coordination.k8s.io/v1',
});
const created = (creationTimestamp: unknown) => core('ConfigMap', { metadata: { ...metadata, creationTimestamp } });
const memory = (amount: unknown) => container({ resources: { limits: { memory: amount } } });
const MAIN = 'spec.template.spec.containers[0]';
const port = { containerPort: 53 };

export const BUILT_IN_CASES: Case[] = [
  ['a plain Deployment', workload()],
  ['an unknown field', workload({ spec: { replica: 1 } }), 'spec.replica'],
  ['an unknown field that is null', workload({ spec: { replica: null } }), 'spec.replica'],
  ['a field named as in Object', workload({ spec: { constructor: 1 } }), 'spec.constructor'],
  ['a quoted number', workload({ spec: { replicas: '1' } }), 'spec.replicas'],
  ['a fraction', workload({ spec: { replicas: 1.5 } }), 'spec.replicas'],
  ['an int32 that wraps below zero', workload({ spec: { replicas: 2 ** 31 } }), 'spec.replicas'],
  ['an int32 that wraps to 1', workload({ spec: { replicas: 2 ** 32 + 1 } })],
  ['a large int64', workload({ pod: { terminationGracePeriodSeconds: 2 ** 40 } })],
  ['too large an int64', workload({ top: { status: { observedGeneration: 1e19 } } })],
  ['a quoted boolean', workload({ spec: { paused: 'true' } }), 'spec.paused'],
  ['a number for a string', container({ env: [{ name: 'A', value: 1 }] }), `${MAIN}.env[0].value`],
  ['a string for a list', container({ args: 'x' }), `${MAIN}.args`],
  ['an empty map for a list', container({ args: {} }), `${MAIN}.args`],
  ['an empty list for a map', container({ resources: [] }), `${MAIN}.resources`],
  ['a boolean for a port', service({ ports: [{ port: 1, targetPort: true }] }), 'spec.ports[0].targetPort'],
  ['a fraction for a port', service({ ports: [{ port: 1, targetPort: 1.5 }] }), 'spec.ports[0].targetPort'],
  ['a huge port', service({ ports: [{ port: 1, targetPort: 2 ** 32 + 1 }] }), 'spec.ports[0].targetPort'],
  ['null fields', container({ env: null, resources: null, imagePullPolicy: null, livenessProbe: null })],
  ['a null in a list', container({ args: [null] })],
  ['a null in a map', core('ConfigMap', { data: { a: null } })],
  ['a null quantity', memory(null)],
  ['a null in a keyed list', container({ env: [null] }), `${MAIN}.env[0]`],
  ['a null for a required field', container({ name: null }), `${MAIN}.name`],
  ['an exported status', workload({ top: { status: { replicas: 1, conditions: [{ type: 'Available' }] } } })],
  ['any word in a status', core('Namespace', { metadata: { name: 'a' }, status: { phase: 'Odd' } })],
  ['an unknown field in a status', workload({ top: { status: { odd: 1 } } }), 'status.odd'],
  ['an empty word', container({ imagePullPolicy: '' })],
  ['an unknown word', container({ imagePullPolicy: 'always' }), `${MAIN}.imagePullPolicy`],
  [
    'an unchecked word',
    workload({ pod: { volumes: [{ name: 'a', image: { reference: 'a', pullPolicy: 'Never' } }] } }),
  ],
  ['a StatefulSet with no serviceName', workload({ kind: 'StatefulSet' })],
  [
    'a missing key',
    container({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'a' } } }] }),
    `${MAIN}.env[0].valueFrom.secretKeyRef.key`,
  ],
  ['a repeated variable', container({ env: [{ name: 'A' }, { name: 'A' }] }), `${MAIN}.env[1].name`],
  [
    'a port repeated by default',
    container({ ports: [port, { ...port, protocol: 'TCP' }] }),
    `${MAIN}.ports[1].containerPort`,
  ],
  ['a port in two protocols', container({ ports: [port, { ...port, protocol: 'UDP' }] })],
  [
    'a repeated finalizer',
    core('ConfigMap', { metadata: { ...metadata, finalizers: ['a.b/c', 'a.b/c'] } }),
    'metadata.finalizers[1]',
  ],
  ['a null finalizer', core('ConfigMap', { metadata: { ...metadata, finalizers: [null] } }), 'metadata.finalizers[0]'],
  ['a null label', core('ConfigMap', { metadata: { ...metadata, labels: { a: null } } })],
  ['a null in a selector', service({ selector: { a: null }, ports: [{ port: 1 }] })],
  [
    'a word that an ExternalName ignores',
    service({ type: 'ExternalName', externalName: 'a.b', internalTrafficPolicy: 'x' }),
    'spec.internalTrafficPolicy',
  ],
  ['a repeated argument', container({ args: ['a', 'a'] })],
  ...['1', 1, 0.5, '1.', '.5', '+1', '1e3', '1E+3', '1.5Gi', ' 1Gi ', '1n', '1E', 'Mi', 'm', '.', '+', 'e3', '.Ki'].map(
    (it): Case => [`the quantity ${JSON.stringify(it)}`, memory(it)],
  ),
  ...['', '1K', '1GB', '1 Gi', '1gi', '1e', '1e1.5', '1,5', '0x10', '1mi', '1e3Mi', 'x', true].map(
    (it): Case => [`the quantity ${JSON.stringify(it)}`, memory(it), `${MAIN}.resources.limits.memory`],
  ),
  ...['', 'YQ==', 'YR==', 'YW\nJj\n'].map(
    (a): Case => [`base64 ${JSON.stringify(a)}`, core('Secret', { data: { a } })],
  ),
  ...['YQ', 'YQ== ', 'a-b_', 'YQ==YQ==', 'Y===', 1].map(
    (a): Case => [`base64 ${JSON.stringify(a)}`, core('Secret', { data: { a } }), 'data.a'],
  ),
  ...[null, '2030-01-31T12:00:00Z', '2030-01-31T1:00:00.5+01:00'].map((it): Case => [`the time ${it}`, created(it)]),
  ...['', '2030-01-31', '2030-02-30T12:00:00Z', '2030-01-31T12:00:00'].map(
    (it): Case => [`the time "${it}"`, created(it), 'metadata.creationTimestamp'],
  ),
  ['microseconds', lease('2030-01-31T12:00:00.000000Z')],
  ['no microseconds', lease('2030-01-31T12:00:00Z'), 'spec.renewTime'],
];

const text = { type: 'string' };
const whole = { type: 'integer' };
const map = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const list = (items: object, more = {}) => ({ type: 'array', items, ...more });
const KEEP = { 'x-kubernetes-preserve-unknown-fields': true };

/** A field's schema, values that it takes, and values that it refuses. */
const FIELDS: Record<string, [schema: object, valid: unknown[], invalid: unknown[]]> = {
  text: [{ ...text, minLength: 1, maxLength: 2 }, ['a', '😀😀'], [null, '', 'abc', 1, []]],
  whole: [{ ...whole, minimum: 0, maximum: 9, exclusiveMaximum: true, multipleOf: 3 }, [0, 6], [-3, 9, 4, 1.5, '3']],
  word: [{ ...text, enum: ['On', 'Off'] }, ['On'], ['on', '']],
  port: [
    { 'x-kubernetes-int-or-string': true, anyOf: [whole, text], pattern: '^h' },
    [1, 'http'],
    [true, 1.5, {}, 'x', null],
  ],
  closed: [map({ a: text }), [{}], [{ a: null }, { b: 1 }, { b: null }, []]],
  bare: [{ type: 'object' }, [{}, { a: 1 }, { a: { b: null } }], [1, null]],
  anyMap: [{ type: 'object', additionalProperties: true }, [{ a: 1 }, { a: { b: 1 } }], ['a']],
  open: [map({ inner: map({ a: text }) }, KEEP), [{ b: { c: [null] } }, { inner: { b: 1 } }], [{ inner: 1 }]],
  anything: [KEEP, [null, 1, 'a', [{ a: 1 }], { a: 1 }], []],
  openList: [list(map({ a: text }), KEEP), [[{ a: 'a' }], [{ b: 1 }]], [[{ a: 1 }]]],
  counts: [
    { type: 'object', additionalProperties: whole, maxProperties: 1 },
    [{ a: 1 }],
    [{ a: null }, { a: 'x' }, { a: 1, b: 1 }],
  ],
  needed: [map({ a: text }, { required: ['a'] }), [{ a: '' }], [{}, { a: null }]],
  defaulted: [map({ a: { ...text, default: 'x' } }, { required: ['a'] }), [{}, { a: null }], []],
  nullable: [map({ a: { ...text, nullable: true } }, { required: ['a'] }), [{ a: null }], [{}]],
  items: [list(text, { minItems: 1, maxItems: 2 }), [['a', 'a']], [[], ['a', 'b', 'c'], [null], [1]]],
  set: [list(text, { 'x-kubernetes-list-type': 'set' }), [['a', 'b']], [['a', 'a']]],
  keyed: [
    list(map({ a: text, b: { ...whole, default: 1 } }, { required: ['a'] }), {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['a', 'b'],
    }),
    [[{ a: 'x' }, { a: 'x', b: 2 }]],
    [[{ a: 'x' }, { a: 'x', b: 1 }]],
  ],
  embedded: [
    map({ spec: text }, { 'x-kubernetes-embedded-resource': true }),
    [{ apiVersion: 'v1', kind: 'A', metadata: { name: 'a' }, spec: 'a' }],
    [{ kind: 'A' }, { apiVersion: 'v1', kind: 'A', other: 1 }],
  ],
  either: [
    map({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    [{ a: '' }],
    [{}, { a: '', b: '' }],
  ],
  never: [{ ...text, not: { enum: ['x'] } }, ['y'], ['x']],
  caseless: [{ ...text, pattern: '(?i)^abc$' }, ['ABC'], ['abd']],
  posix: [{ ...text, pattern: '\\A[[:alpha:]\\_]+\\pN\\z' }, ['a_1'], ['a', '11']],
  loose: [{ ...text, pattern: '^(?P<a>[\\w-.]+)\\:{x}].$' }, ['a-.:{x}]\r'], ['a']],
  quoted: [{ ...text, pattern: '^\\Qa.b\\E(?i:c)$' }, ['a.bC'], ['axbc', 'A.bc']],
  negated: [{ ...text, pattern: '^[[:^alpha:]][\\S]\\101$' }, ['1xA'], ['axA', '1 A', '1x1']],
  script: [{ ...text, pattern: '^\\p{Greek}+$' }, ['αβ'], ['ab']],
  lines: [{ ...text, pattern: '(?m)^b$' }, ['a\nb\nc'], ['ab', 'a\rb']],
  nested: [{ ...text, pattern: '^(a+)+$' }, ['aaa'], [`${'a'.repeat(60)}b`]],
  onePattern: [{ ...text, oneOf: [{ pattern: '^a' }, { pattern: 'b$' }] }, ['a', 'b'], ['ab', 'c']],
  ipv4: [
    { ...text, format: 'ipv4' },
    ['10.0.0.1', '010.0.0.01', '::ffff:10.0.0.1'],
    ['10.0.0.256', '::1', 'x:10.0.0.1'],
  ],
  ipv6: [{ ...text, format: 'ipv6' }, ['fd00::1', '::ffff:10.0.0.1'], ['10.0.0.1', 'fe80::1%eth0', '1::2::3']],
  cidr: [
    { ...text, format: 'cidr' },
    ['10.0.0.0/8', '010.0.0.0/08', 'fd00::/64'],
    ['10.0.0.0/33', '10.0.0.0', ':::/8'],
  ],
  time: [{ ...text, format: 'date-time' }, ['2030-01-31T12:00:00Z', '2030-01-31t12:00:00.5+01:00'], ['2030-01-31', '']],
  bytes: [{ ...text, format: 'byte' }, ['YQ=='], ['a']],
  duration: [{ ...text, format: 'duration' }, ['1h30m', '0', '3 days'], ['soon']],
  address: [{ ...text, anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] }, ['10.0.0.1', '::1'], ['10.0.0', 'host']],
  range: [{ ...text, format: 'cidr' }, ['10.0.0.0/8', 'fd00::/8'], ['10.0.0.0', '10.0.0.0/33']],
  link: [{ ...text, format: 'uri' }, ['https://example.com', '/a'], ['example.com']],
  id: [{ ...text, format: 'uuid' }, ['123E4567e89b12d3a456426614174000'], ['1']],
  odd: [{ ...text, format: 'odd' }, ['a'], []],
};

const openAPIV3Schema = map({
  metadata: map({ name: { ...text, maxLength: 5 } }),
  spec: map(Object.fromEntries(Object.entries(FIELDS).map(([name, [schema]]) => [name, schema]))),
  status: map({ phase: { ...text, enum: ['Up'] }, since: text }, { required: ['since'] }),
});

export const WIDGET_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, subresources: { status: {} } },
      { name: 'v1beta1', served: true, storage: false, deprecated: true, schema: { openAPIV3Schema } },
      { name: 'v1alpha1', served: false, storage: false, schema: { openAPIV3Schema } },
    ],
  },
};

export const widget = (fields: object) => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata, ...fields });

export const CUSTOM_CASES: Case[] = [
  ['no spec', widget({})],
  ['a null spec', widget({ spec: null }), 'spec'],
  ['a null status', widget({ status: null })],
  ['a null in a status', widget({ status: { phase: null } })],
  ['an unknown field at the top', widget({ spek: {} }), 'spek'],
  ['an unknown field in metadata', widget({ metadata: { ...metadata, label: {} } }), 'metadata.label'],
  ['labels', widget({ metadata: { ...metadata, labels, creationTimestamp: null } })],
  ['a limit on the name', widget({ metadata: { ...metadata, name: 'abcdef' } }), 'metadata.name'],
  ['a status that is dropped', widget({ status: { phase: 'Down' } })],
  ['a status of the wrong type', widget({ status: { phase: 1 } }), 'status.phase'],
  ['a status that is kept', widget({ apiVersion: 'example.com/v1beta1', status: {} }), 'status.since'],
  ...Object.entries(FIELDS).flatMap(([name, [, valid, invalid]]) =>
    [...valid, ...invalid].map((value, index): Case => {
      const field = index < valid.length ? undefined : `spec.${name}`;
      return [`${name}: ${JSON.stringify(value)}`, widget({ spec: { [name]: value } }), field];
    }),
  ),
];
