// A CRD with rules of every sort, and a valid object. test/e2e/admission.test.ts holds both against a real server.

const text = { type: 'string', maxLength: 64 };
const integer = { type: 'integer' };
const rules = (...all) => ({
  'x-kubernetes-validations': all.map((it) => (typeof it === 'string' ? { rule: it } : it)),
});
const list = (items, more = {}) => ({ type: 'array', maxItems: 8, items, ...more });
const map = (properties, more = {}) => ({ type: 'object', properties, ...more });

export function crdWith(spec: object, top = {}) {
  const schema = { openAPIV3Schema: map({ spec }, top) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'gadgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Gadget', plural: 'gadgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

const port = map(
  {
    name: text,
    number: { ...integer, ...rules({ rule: 'self >= oldSelf', message: 'may only grow' }) },
    protocol: { ...text, default: 'TCP' },
  },
  {
    required: ['name'],
    ...rules({ rule: "self.protocol == 'TCP' || self.number > 1024", message: 'a low port is for TCP' }),
  },
);

export const GADGET_CRD = crdWith(
  map(
    {
      min: { ...integer, default: 1 },
      max: integer,
      ratio: { type: 'number', ...rules('self * 2.0 <= 4.0') },
      class: { ...text, ...rules({ rule: 'self == oldSelf', message: 'is immutable' }) },
      mode: {
        ...text,
        ...rules({ rule: "self != 'legacy' || oldSelf.orValue('') == 'legacy'", optionalOldSelf: true }),
      },
      zones: list(text, {
        'x-kubernetes-list-type': 'set',
        ...rules('self == oldSelf', "sets.intersects(self, ['a', 'b'])"),
      }),
      ports: list(port, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
      steps: list(integer, rules('self.isSorted() && self.sum() <= 100', 'self.all(i, v, v > i)')),
      surge: { 'x-kubernetes-int-or-string': true, ...rules("type(self) == int ? self < 10 : self.endsWith('%')") },
      timeout: { ...text, format: 'duration', ...rules("self <= duration('1h')") },
      until: { ...text, format: 'date-time', ...rules("self > timestamp('2030-01-01T00:00:00Z')") },
      key: { ...text, format: 'byte', ...rules('size(self) == 2') },
      memory: { ...text, ...rules("quantity(self).isLessThan(quantity('2Gi'))") },
      endpoint: { ...text, ...rules("isURL(self) && url(self).getScheme() in ['https', '']") },
      address: { ...text, ...rules("cidr('10.0.0.0/8').containsIP(self)") },
      range: { ...text, ...rules('isCIDR(self) && cidr(self) == cidr(self).masked()') },
      host: { ...text, ...rules('!format.dns1123Subdomain().validate(self).hasValue()', "self.find('[0-9]+') != '0'") },
      note: { ...text, nullable: true },
      namespace: text,
      'max-age': integer,
      env: {
        type: 'object',
        maxProperties: 8,
        additionalProperties: { ...text, ...rules("self != ''") },
        ...rules("self.all(k, k.matches('^[A-Z]+$'))"),
      },
    },
    rules(
      {
        rule: 'self.min <= self.max',
        fieldPath: '.max',
        message: 'is too small',
        messageExpression: "self.min > 1 ? 'is below min' : ''",
      },
      { rule: "self.?__namespace__.orValue('') != 'None' && self.?max__dash__age.orValue(1) > 0", message: 'escaped' },
      { rule: '!has(self.note) || size(self.note) > 1', message: 'the note is short' },
    ),
  ),
  rules({ rule: "!self.metadata.name.startsWith('x')", message: 'the name is reserved' }),
);

export function gadget(spec = {}, name = 'a') {
  return {
    apiVersion: 'example.com/v1',
    kind: 'Gadget',
    metadata: { name, namespace: 'default' },
    spec: { max: 3, ...spec },
  };
}

export const FULL_GADGET = gadget({
  min: 2,
  ratio: 1,
  class: 'fast',
  mode: 'new',
  zones: ['a', 'c'],
  ports: [
    { name: 'web', number: 80 },
    { name: 'dns', number: 5353, protocol: 'UDP' },
  ],
  steps: [1, 2, 50],
  surge: '25%',
  timeout: '30m',
  until: '2031-01-01T00:00:00Z',
  key: 'aGk=',
  memory: '512Mi',
  endpoint: 'https://example.com/a',
  address: '10.1.2.3',
  range: '10.1.0.0/16',
  host: 'a1.example.com',
  note: 'hello',
  namespace: 'a',
  'max-age': 5,
  env: { A: 'b' },
});

/** Changes to the full gadget's spec, with the field at which the update is refused. */
export const UPDATES: [change: object, refusal?: string][] = [
  [{ class: 'slow' }, 'spec.class: is immutable'],
  [{ class: undefined }],
  [{ zones: ['c', 'a'] }],
  [{ zones: ['a'] }, 'spec.zones: it breaks a rule of the CRD'],
  [
    {
      ports: [
        { name: 'new', number: 1 },
        { name: 'web', number: 79 },
      ],
    },
    'spec.ports[1].number: may only grow',
  ],
  [
    {
      ports: [
        { name: 'dns', number: 5354 },
        { name: 'web', number: 80 },
      ],
    },
  ],
  [{ mode: 'legacy' }, 'spec.mode: it breaks a rule of the CRD'],
];
