import type { CustomResourceDefinitionVersion as CrdVersion } from 'kubernetes-types/apiextensions/v1';
import { type DataMap, isInteger, isMap, valueAt } from '../../../core/data';
import { quote, suggest } from '../../../core/text';
import { groupOf, type KubeObject } from '../../objects';
import type { Field } from '../rule';
import { type Form, shown, WANTED } from '../schema/scalars';
import { checkRepeats } from '../schema/walk';
import { type CrdSchema, schemaAt, withDefaults } from './crd-schema';
import { checkRules, checkTransitions, type Skip } from './rules';
import { checkValues } from './values';

/** Checks all of a custom resource but the shape of its metadata. */
export function checkCustomResource(object: KubeObject, crd: KubeObject, root: Field, skip: Skip): void {
  const group = groupOf(object.apiVersion);
  const listed = valueAt(crd, ['spec', 'versions']);
  const served: CrdVersion[] = Array.isArray(listed) ? listed.filter((it) => isMap(it) && it.served !== false) : [];
  const version = served.find(({ name }) => `${group}/${name}` === object.apiVersion);
  const current = served.filter((it) => !it.deprecated).map(({ name }) => `${group}/${name}`);
  const hint = current.length > 0 ? `Use ${current.join(' or ')}.` : 'See which versions the CRD serves.';
  if (version === undefined) {
    root.at('apiVersion').error(`the CRD of ${object.kind} does not serve ${quote(object.apiVersion)}`, hint);
    return;
  }
  if (version.deprecated) root.at('apiVersion').warn(`${object.kind} in ${object.apiVersion} is deprecated`, hint);
  const schema = version.schema?.openAPIV3Schema;
  if (!isMap(schema)) return;
  try {
    checkStructure(object, schema, root, 'root');
    const filled = asStored(object, version);
    checkValues(filled, schema, root);
    if (root.isValid) checkRules(filled, schema, root, skip);
  } catch (error) {
    // A CRD is the user's input too, and a keyword in it may hold anything.
    if (!(error instanceof TypeError)) throw error;
    root.warn(`the schema in the CRD of ${object.kind} is malformed`, 'Run cdk8s-fleet validate on the CRD.');
  }
}

/** Runs the CRD's rules that compare an object with the one it replaces. `after` has passed the other checks. */
export function checkCustomUpdate(
  before: KubeObject,
  after: KubeObject,
  crd: KubeObject,
  root: Field,
  skip: Skip,
): void {
  const version = versionOf(after, crd);
  const schema = version?.schema?.openAPIV3Schema as CrdSchema | undefined;
  if (version) checkTransitions(asStored(before, version), asStored(after, version), schema, root, skip);
}

export function versionOf({ apiVersion }: KubeObject, crd: KubeObject): CrdVersion | undefined {
  const listed = valueAt(crd, ['spec', 'versions']);
  return Array.isArray(listed) ? listed.find((it) => apiVersion.endsWith(`/${it?.name}`)) : undefined;
}

/** A copy with the defaults. The server drops the status of what is applied, where that is a subresource. */
export function asStored(object: KubeObject, version: CrdVersion): KubeObject {
  const filled = { ...(withDefaults(object, version.schema?.openAPIV3Schema as CrdSchema | undefined) as KubeObject) };
  if (version.subresources?.status) delete filled.status;
  return filled;
}

/** Below a field that preserves unknown fields, the server refuses none, though it may drop them. */
type Within = 'root' | 'open' | 'closed';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/** By a schema's `type`: what a message calls it, and its test. */
const TYPES = new Map<unknown, readonly [form: Form, fits: (value: unknown) => boolean]>([
  ['string', ['string', (value) => typeof value === 'string']],
  ['boolean', ['boolean', (value) => typeof value === 'boolean']],
  ['integer', ['int64', isInteger]],
  ['number', ['number', (value) => typeof value === 'number' || isInteger(value)]],
  ['object', ['map', isMap]],
  ['array', ['list', Array.isArray]],
]);
const INT_OR_STRING = ['intOrString', (value: unknown) => typeof value === 'string' || isInteger(value)] as const;

/** What server-side apply refuses before it validates anything: wrong types, unknown fields and repeated items. */
function checkStructure(value: unknown, schema: CrdSchema, field: Field, within: Within): void {
  if (value === null || value === undefined) return;
  const [form, fits] = schema['x-kubernetes-int-or-string'] ? INT_OR_STRING : (TYPES.get(schema.type) ?? []);
  if (form !== undefined && !fits?.(value)) {
    field.error(`expected ${WANTED[form][0]}, found ${shown(value)}`, WANTED[form][1]);
  } else if (Array.isArray(value)) checkItems(value, schema, field, within);
  else if (isMap(value)) checkFields(value, schema, field, within);
}

function checkFields(map: DataMap, schema: CrdSchema, field: Field, within: Within): void {
  const isResource = within === 'root' || schema['x-kubernetes-embedded-resource'];
  const keeps = schema[PRESERVE] || schema.additionalProperties === true;
  const isOpen = within === 'open' || schema[PRESERVE];
  const names = Object.keys(schema.properties ?? {});
  for (const key in map) {
    if (map[key] === undefined || (isResource && RESOURCE_FIELDS.includes(key))) continue;
    const child = schemaAt(schema, key);
    if (child !== undefined) checkStructure(map[key], child, field.at(key), isOpen ? 'open' : 'closed');
    else if (keeps) continue;
    else if (!isOpen && (names.length > 0 || isResource)) {
      field.at(key).error(`unknown field ${quote(key)}`, suggest(key, names));
    } else if (map[key] !== null) {
      field.at(key).mistake(`the server drops the unknown field ${quote(key)}`, suggest(key, names));
    }
  }
}

function checkItems(items: readonly unknown[], schema: CrdSchema, field: Field, within: Within): void {
  const itemSchema = schema[PRESERVE] || !schema.items ? { ...schema.items, [PRESERVE]: true } : schema.items;
  for (const [index, item] of items.entries()) checkStructure(item, itemSchema, field.at(index), within);
  const type = schema['x-kubernetes-list-type'];
  if (type !== 'set' && type !== 'map') return;
  const keys = schema['x-kubernetes-list-map-keys'] ?? [];
  const unique = Object.fromEntries(keys.map((key) => [key, schema.items?.properties?.[key]?.default ?? null]));
  checkRepeats(items, unique, (path, message, hint) => field.atPath(path).error(message, hint));
}
