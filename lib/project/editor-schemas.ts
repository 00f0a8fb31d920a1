import type { AnyTemplate } from '../config/template';
import { type DataMap, isMap, setOwn } from '../core/data';
import type { LoadedRelease } from '../resolve/releases';
import { closed, DELIVERY_SCHEMA } from './delivery-schema';

const DRAFT = 'http://json-schema.org/draft-07/schema#';
/** Data files may leave text unquoted, so that an editor takes `1.10` or `true` for what the fleet reads as a string. */
const TEXT = ['string', 'number', 'boolean'];
const TEXT_MAP = { type: 'object', additionalProperties: { type: TEXT } };
const NAME = { type: TEXT, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$', maxLength: 63 };
const WHERE = { description: 'A label selector, such as env=prod,region in (eu,us)', type: ['string', 'object'] };
const PATCH = {
  ...closed({
    target: closed({
      kind: { type: 'string' },
      name: { type: TEXT },
      apiVersion: { type: 'string' },
      namespace: { type: TEXT },
    }),
    patch: { description: 'A strategic merge patch (a map) or a JSON patch (a list)', type: ['object', 'array'] },
  }),
  required: ['target', 'patch'],
};

/** The JSON Schemas of the data files, by file name. */
export function editorSchemas(
  templates: readonly AnyTemplate[],
  pinnedOf: (template: AnyTemplate) => Iterable<[string, LoadedRelease]>,
): Map<string, DataMap> {
  const schemas = new Map<string, DataMap>();
  const definitions: DataMap = {};
  for (const template of templates) {
    const values = valuesSchema(template);
    for (const [release, frozen] of pinnedOf(template)) allowKeysOf(valuesSchema(frozen.template), values, release);
    const own = { [template.name]: values };
    const entry = instanceSchema(template);
    Object.assign(definitions, own);
    schemas.set(`${template.name}.instance.json`, { $schema: DRAFT, ...entry, definitions: own });
    const items = { ...entry, required: ['name'] };
    schemas.set(`${template.name}.list.json`, { $schema: DRAFT, type: 'array', items, definitions: own });
  }
  return schemas.set('cluster.json', { $schema: DRAFT, ...clusterSchema(templates), definitions });
}

function instanceSchema(template: AnyTemplate): DataMap {
  return closed({
    name: NAME,
    namespace: NAME,
    labels: TEXT_MAP,
    annotations: TEXT_MAP,
    values: referenceTo(template),
    expiresAt: { description: 'A date, or a time with its zone such as 2027-01-31T12:00:00Z', type: 'string' },
    patches: { type: 'array', items: PATCH },
  });
}

function clusterSchema(templates: readonly AnyTemplate[]): DataMap {
  const byTemplate = closed(Object.fromEntries(templates.map((template) => [template.name, referenceTo(template)])));
  const entries = templates.map((template) => ({
    ...closed({ template: { const: template.name }, where: WHERE, values: referenceTo(template) }),
    required: ['template', 'values'],
  }));
  return closed({
    name: NAME,
    labels: TEXT_MAP,
    context: { description: "The cluster's context in the kubeconfig", type: TEXT },
    kubernetesVersion: { type: ['string', 'number'] },
    managed: { description: 'With false, selectors see the cluster and it gets no folder in dist/', type: 'boolean' },
    delivery: DELIVERY_SCHEMA,
    defaults: { anyOf: [byTemplate, { type: 'array', items: entries.length > 0 && { anyOf: entries } }] },
  });
}

function referenceTo({ name }: AnyTemplate): DataMap {
  return { $ref: `#/definitions/${name}` };
}

function valuesSchema(template: AnyTemplate): unknown {
  const { z } = require('zod') as typeof import('zod');
  const { $schema: _draft, ...schema } = z.toJSONSchema(template.values, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
  });
  return forDataFiles(schema, `#/definitions/${template.name}`, true);
}

/** A key that the working copy has dropped stays legal while a pinned release reads it. */
function allowKeysOf(released: unknown, schema: unknown, release: string): void {
  if (!isMap(released) || !isMap(schema)) return;
  for (const key of ['items', 'additionalProperties']) allowKeysOf(released[key], schema[key], release);
  const { properties } = schema;
  if (!isMap(released.properties) || !isMap(properties)) return;
  for (const [key, child] of Object.entries(released.properties)) {
    if (Object.hasOwn(properties, key)) allowKeysOf(child, properties[key], release);
    else setOwn(properties, key, { description: `The release ${release} reads this, and the working copy does not` });
  }
}

/** Loosens and tightens a schema to what the fleet takes from one layer: any key may be absent, and none unknown. */
function forDataFiles(schema: unknown, base: string, isLayer: boolean, isSecret = false): unknown {
  if (Array.isArray(schema)) return schema.map((item) => forDataFiles(item, base, isLayer, isSecret));
  if (!isMap(schema)) return schema;
  const { required, secret, allocate: _allocate, ...result } = schema;
  const hides = isSecret || secret === true;
  const convert = (child: unknown, merges: boolean): unknown => forDataFiles(child, base, merges, hides);
  if (!isLayer && required !== undefined) result.required = required;
  // A map's default may hold a secret field's value.
  if (hides || JSON.stringify(schema).includes('"secret":true')) delete result.default;
  if (typeof result.$ref === 'string') result.$ref = base + result.$ref.slice(1);
  if (result.type === 'string' && result.enum === undefined && result.const === undefined) result.type = TEXT;
  for (const key of ['properties', 'definitions']) {
    const children = result[key];
    if (isMap(children))
      result[key] = Object.fromEntries(
        Object.entries(children).map(([name, child]) => [name, convert(child, isLayer)]),
      );
  }
  for (const key of ['anyOf', 'oneOf', 'allOf']) if (key in result) result[key] = convert(result[key], isLayer);
  if ('items' in result) result.items = convert(result.items, false);
  if (isMap(result.additionalProperties)) {
    const rest = convert(result.additionalProperties, isLayer);
    result.additionalProperties = isLayer ? { anyOf: [rest, { type: 'null' }] } : rest;
  } else if ('properties' in result) result.additionalProperties = false;
  // With nothing required, more than one option can fit.
  const { oneOf, ...others } = result;
  return oneOf === undefined ? result : { ...others, anyOf: oneOf };
}
