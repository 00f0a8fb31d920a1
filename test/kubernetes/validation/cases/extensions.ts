import { object, values, variants } from './variants';

const clientConfig = { service: { name: 'hook', namespace: 'a', path: '/check/v1', port: 443 } };
const hook = {
  name: 'check.example.com',
  clientConfig,
  sideEffects: 'None',
  admissionReviewVersions: ['v1'],
  failurePolicy: 'Ignore',
  timeoutSeconds: 30,
  objectSelector: { matchLabels: { a: 'b' } },
  rules: [
    {
      operations: ['CREATE', 'UPDATE'],
      apiGroups: [''],
      apiVersions: ['*'],
      resources: ['*', 'pods/exec'],
      scope: '*',
    },
  ],
};
const hooks = (kind) => object('admissionregistration.k8s.io/v1', `${kind}WebhookConfiguration`, { webhooks: [hook] });
const SCHEMA = 'spec.versions[0].schema.openAPIV3Schema';
const properties = {
  size: { 'x-kubernetes-int-or-string': true },
  free: { 'x-kubernetes-preserve-unknown-fields': true },
  tags: { type: 'object', additionalProperties: { type: 'string' } },
  ports: {
    type: 'array',
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
    items: { type: 'object', required: ['name'], properties: { name: { type: 'string' } } },
  },
};
const version = {
  name: 'v1',
  served: true,
  storage: true,
  schema: { openAPIV3Schema: { type: 'object', properties } },
  additionalPrinterColumns: [{ name: 'Size', type: 'string', jsonPath: '.size' }],
  subresources: { status: {}, scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' } },
};
const spec = {
  group: 'example.com',
  scope: 'Namespaced',
  names: { plural: 'shops', kind: 'Shop', shortNames: ['sh'] },
  versions: [version],
};

export default [
  ...variants(hooks('Mutating'), [{ 'webhooks[0].reinvocationPolicy': 'IfNeeded' }], [{ webhooks: [hook, hook] }]),
  ...variants(
    hooks('Validating'),
    [{ 'webhooks[0].clientConfig': { url: 'https://hook.example.com:8443/a' } }],
    [
      { 'webhooks[0].name': 'example.com' },
      { 'webhooks[0].sideEffects': 'Some' },
      { 'webhooks[0].timeoutSeconds': 31 },
      { 'webhooks[0].admissionReviewVersions': ['v2'] },
      ...values(
        'webhooks[0].clientConfig',
        {},
        { url: 'http://a' },
        { url: 'https://a?b' },
        { ...clientConfig, url: 'https://a' },
      ),
      { 'webhooks[0].clientConfig.service.path': 'check' },
      { 'webhooks[0].rules[0].operations': ['*', 'CREATE'] },
      ...values('webhooks[0].rules[0].resources', ['*', 'pods'], ['pods/*', 'pods/exec']),
    ],
  ),
  ...variants(
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec }, 'shops.example.com'),
    [{ 'spec.conversion': { strategy: 'Webhook', webhook: { clientConfig, conversionReviewVersions: ['v1'] } } }],
    [
      { 'metadata.name': 'shop.example.com' },
      [{ 'metadata.name': 'shops.a.k8s.io', 'spec.group': 'a.k8s.io' }, 'metadata.annotations'],
      ...values('spec.versions', [], [version, { ...version, name: 'v2' }], [version, { ...version, storage: false }]),
      { 'spec.names.kind': 'My Shop' },
      { 'spec.preserveUnknownFields': true },
      ...values(
        `${SCHEMA}.properties.size`,
        ...['(?=a)', '(a)\\1', 'a{1001}', '['].map((pattern) => ({ type: 'string', pattern })),
      ),
      { [`${SCHEMA}.properties.tags.additionalProperties.type`]: 1.5 },
      { 'spec.conversion': { strategy: 'Webhook' } },
      ...values(SCHEMA, undefined, {}, { type: 'string' }),
      ...values(`${SCHEMA}.properties.size`, {}, { type: 'array' }, { type: 'int' }, { type: 'string', $ref: '#/a' }),
      [{ [`${SCHEMA}.properties.ports.items.required`]: [] }, SCHEMA],
    ],
  ),
];
