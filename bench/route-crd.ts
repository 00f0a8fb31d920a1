// A small stand-in for the Gateway API's HTTPRoute, with defaults, patterns and rules at the same places.

const text = { type: 'string', maxLength: 253 };
const name = { ...text, pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$' };
const rules = (...all: string[]): object => ({ 'x-kubernetes-validations': all.map((rule) => ({ rule })) });
const list = (items: object, more: object = {}): object => ({ type: 'array', maxItems: 16, items, ...more });
const map = (properties: object, more: object = {}): object => ({ type: 'object', properties, ...more });

const path = map(
  { type: { ...text, default: 'PathPrefix' }, value: text },
  rules("self.value.startsWith('/')", "!self.value.contains('//')", "self.value.matches('^[-\\\\w/.]+$')"),
);
const backend = map(
  { name, kind: { ...text, default: 'Service' }, port: { type: 'integer' }, weight: { type: 'integer', default: 1 } },
  rules("self.kind == 'Service' ? has(self.port) : true"),
);
const rule = map(
  { matches: list(map({ path })), backendRefs: list(backend), filters: list(map({ type: text })) },
  rules(
    "has(self.backendRefs) && size(self.backendRefs) > 0 ? !has(self.filters) || self.filters.all(f, f.type != 'RequestRedirect') : true",
    'self.backendRefs.all(a, self.backendRefs.exists_one(b, a.name == b.name && a.port == b.port))',
    "self.matches.exists(m, m.path.type == 'PathPrefix') || !has(self.filters)",
  ),
);
const spec = map({
  parentRefs: list(map({ name }), rules('self.all(a, self.exists_one(b, a.name == b.name))')),
  hostnames: list(name),
  rules: list(rule, rules('self.map(r, size(r.matches)).sum() <= 128')),
});

export const ROUTE_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'httproutes.gateway.networking.k8s.io' },
  spec: {
    group: 'gateway.networking.k8s.io',
    scope: 'Namespaced',
    names: { kind: 'HTTPRoute', plural: 'httproutes' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: map({ spec }) } }],
  },
};
