import { z } from 'zod';
import { clusterSchema, defaultsSchema, instanceSchema } from '../config/schemas';
import type { AnyTemplate } from '../config/template';
import { type DataMap, isMap, setOwn } from '../core/data';
import { deliverySchema } from '../delivery/schema';
import { patchSchema } from '../kubernetes/patches/patch';
import { nameSchema } from '../kubernetes/settings';
import type { Rollout } from '../resolve/rollout/model';
import { coversMarked } from '../secrets/schema-parts';

const DRAFT = 'http://json-schema.org/draft-07/schema#';
/** Data files may leave text unquoted, so that an editor takes `1.10` or `true` for what the fleet reads as a string. */
const TEXT = ['string', 'number', 'boolean'];
const TEXT_SETTINGS = ['namespace', 'labels', 'annotations', 'context', 'name'];

/** The JSON Schemas of the data files, by file name. */
export function editorSchemas(rollouts: readonly Rollout[]): Map<string, DataMap> {
  const schemas = new Map<string, DataMap>();
  const definitions: DataMap = {};
  const instance = {
    name: asText(toJsonSchema(nameSchema)),
    ...propertiesOf(toJsonSchema(instanceSchema)),
    patches: { type: 'array', items: patchEntrySchema() },
    adjusts: { description: 'Changes an instance that TypeScript declares or places, on this cluster', const: true },
  };
  for (const { template, pinned } of rollouts) {
    const values = valuesSchema(template);
    for (const [release, frozen] of pinned) allowKeysOf(valuesSchema(frozen.template), values, release);
    const own = { [template.name]: values };
    const entry = closed({ ...instance, values: referenceTo(template.name) });
    Object.assign(definitions, own);
    schemas.set(`${template.name}.instance.json`, { $schema: DRAFT, ...entry, definitions: own });
    const items = { ...entry, required: ['name'] };
    schemas.set(`${template.name}.list.json`, { $schema: DRAFT, type: 'array', items, definitions: own });
  }
  const names = rollouts.map(({ template }) => template.name);
  const facts = factsSchemas(rollouts);
  const cluster = clusterFileSchema(names, Object.keys(facts));
  return schemas.set('cluster.json', { $schema: DRAFT, ...cluster, definitions: { ...definitions, ...facts } });
}

/** The facts of each working copy and pinned release, by their name in `definitions`. */
function factsSchemas(rollouts: readonly Rollout[]): DataMap {
  const versions = rollouts.flatMap(({ template, pinned }) => [
    [`${template.name}.facts`, template] as const,
    ...[...pinned].map(([release, frozen]) => [`${template.name}.${release}.facts`, frozen.template] as const),
  ]);
  return Object.fromEntries(
    versions.flatMap(([name, { props }]) =>
      props.facts
        ? [[name, opened(forDataFiles(toJsonSchema(props.facts, 'input'), `#/definitions/${name}`, true))]]
        : [],
    ),
  );
}

/** A key that one template does not know may be another's. */
function opened(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(opened);
  if (!isMap(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, item]) => key !== 'additionalProperties' || item !== false);
  return Object.fromEntries(kept.map(([key, item]) => [key, opened(item)]));
}

/** A cluster's file lists no instances, and holds its defaults as plain data. */
function clusterFileSchema(templates: readonly string[], factsSchemas: readonly string[]): DataMap {
  const { instances: _instances, ...settings } = propertiesOf(toJsonSchema(clusterSchema));
  const byTemplate = closed(Object.fromEntries(templates.map((template) => [template, referenceTo(template)])));
  const defaults = propertiesOf(toJsonSchema(defaultsSchema));
  const entries = templates.map((template) => ({
    ...closed({ ...defaults, template: { const: template }, values: referenceTo(template) }),
    required: ['template', 'values'],
  }));
  const list = { type: 'array', items: entries.length > 0 && { anyOf: entries } };
  const ofDelivery = toJsonSchema(deliverySchema);
  const patches = { type: 'array', items: patchEntrySchema() };
  const delivery = {
    description: "How dist/ reaches the cluster, overriding the fleet's settings. With false, it gets no sync objects",
    anyOf: [{ const: false }, { ...ofDelivery, properties: { ...Object(ofDelivery.properties), patches } }],
  };
  const facts = {
    description: 'What templates may know of the cluster, such as its domain',
    type: 'object',
    ...(factsSchemas.length > 0 && { allOf: factsSchemas.map(referenceTo) }),
  };
  return closed({ ...settings, facts, delivery, defaults: { anyOf: [byTemplate, list] } });
}

/** What a patch holds is checked when it is applied. */
function patchEntrySchema(): DataMap {
  const schema = toJsonSchema(patchSchema);
  const { target, patch } = schema.properties as Record<'target' | 'patch', DataMap>;
  const anyPatch = { description: patch.description, type: ['object', 'array'] };
  return { ...schema, properties: { target: closed(propertiesOf(target)), patch: anyPatch } };
}

function propertiesOf(schema: DataMap): DataMap {
  const properties = Object.entries(schema.properties as DataMap);
  return Object.fromEntries(properties.map(([key, one]) => [key, TEXT_SETTINGS.includes(key) ? asText(one) : one]));
}

function asText(schema: unknown): DataMap {
  const { type, additionalProperties, ...others } = schema as DataMap;
  return type === 'string'
    ? { type: TEXT, ...others }
    : { type, ...others, additionalProperties: asText(additionalProperties) };
}

/** Our own schemas describe their keys on the output side, after the check that the value is a plain map. */
function toJsonSchema(schema: z.ZodType, io: 'input' | 'output' = 'output'): DataMap {
  const { $schema: _draft, ...json } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io,
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }): void {
      // For `forDataFiles`, which leaves out the defaults. zod itself tells only of a mark that no wrapper has dropped.
      if (coversMarked(zodSchema)) jsonSchema.secret = true;
    },
  });
  return json;
}

function closed(properties: DataMap): DataMap {
  return { type: 'object', properties, additionalProperties: false };
}

function referenceTo(template: string): DataMap {
  return { $ref: `#/definitions/${template}` };
}

function valuesSchema(template: AnyTemplate): unknown {
  return forDataFiles(toJsonSchema(template.values, 'input'), `#/definitions/${template.name}`, true);
}

/** A key that the working copy has dropped stays valid while a pinned release reads it. */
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
  const { required, secret, hidden: _hidden, allocate: _allocate, ...result } = schema;
  const hides = isSecret || secret === true;
  const convert = (child: unknown, merges: boolean): unknown => forDataFiles(child, base, merges, hides);
  if (!isLayer && required !== undefined) result.required = required;
  // A map's default may hold a secret field's value.
  if (hides || JSON.stringify(schema).includes('"secret":true')) delete result.default;
  if (typeof result.$ref === 'string') result.$ref = base + result.$ref.slice(1);
  if (result.type === 'string' && result.enum === undefined && result.const === undefined) result.type = TEXT;
  for (const key of ['properties', 'definitions']) {
    const children = result[key];
    if (!isMap(children)) continue;
    result[key] = Object.fromEntries(Object.entries(children).map(([name, child]) => [name, convert(child, isLayer)]));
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
