import type {
  CustomResourceColumnDefinition,
  CustomResourceDefinition,
  CustomResourceDefinitionNames,
  CustomResourceDefinitionVersion,
} from 'kubernetes-types/apiextensions/v1';
import { isMap, ownValue } from '../../../core/data';
import { quote } from '../../../core/text';
import { type CrdSchema, compilePattern } from '../custom/crd-schema';
import type { Field } from '../rule';
import { checkFormat, DOMAIN, type Format, LETTER_LABEL, needFormat } from '../rules/formats';
import { checkChoice, checkDistinct, each, forbid, need, needChoice } from '../rules/values';
import { checkClient, checkReviewVersions } from './webhooks';

const APPROVAL = 'api-approved.kubernetes.io';
const COLUMN_TYPES = ['string', 'integer', 'number', 'boolean', 'date'];
const COLUMN_FORMATS = ['int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'];
const KIND: Format = {
  noun: 'kind',
  hint: 'Use at most 63 letters, digits and "-", starting with a letter.',
  test: (text) => LETTER_LABEL.test(text.toLowerCase()),
};

export function checkCrd({ metadata, spec }: CustomResourceDefinition, root: Field): void {
  const field = root.at('spec');
  if (!need(spec, field)) return;
  const { group, names, versions, conversion } = spec;
  needFormat(group, DOMAIN, field.at('group'));
  needChoice(spec.scope, ['Namespaced', 'Cluster'], field.at('scope'));
  if (need(names, field.at('names'))) checkNames(names, field.at('names'));
  if (group && names?.plural && metadata?.name !== `${names.plural}.${group}`) {
    const hint = `Name it "${names.plural}.${group}".`;
    root
      .at('metadata')
      .at('name')
      .error(`${quote(metadata?.name)} is not the plural and the group`, hint);
  }
  const isApproved = /^unapproved|^[a-z][-+.\w]*:\/\/[^/]/i.test(metadata?.annotations?.[APPROVAL] ?? '');
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(group) && !isApproved) {
    const hint = 'Use a group of your own, or give the URL of its approval here.';
    root.atPath(['metadata', 'annotations', APPROVAL]).error(`the group ${group} belongs to Kubernetes`, hint);
  }
  forbid(spec.preserveUnknownFields, field.at('preserveUnknownFields'), 'here', `Use ${PRESERVE} in the schema.`);
  const stored = versions?.filter(({ storage }) => storage).length ?? 0;
  if (stored !== 1) field.at('versions').error(`${stored} versions have "storage: true"`, 'Set it on exactly one.');
  checkDistinct(versions, field.at('versions'), ({ name }) => name, 'name');
  each(versions, field.at('versions'), checkVersion);
  if (!conversion) return;
  const webhook = field.at('conversion').at('webhook');
  needChoice(conversion.strategy, ['None', 'Webhook'], field.at('conversion').at('strategy'));
  const { clientConfig, conversionReviewVersions: reviewVersions } = conversion.webhook ?? {};
  if (conversion.strategy === 'Webhook') {
    checkClient(clientConfig, webhook.at('clientConfig'));
    checkReviewVersions(reviewVersions, webhook.at('conversionReviewVersions'));
  } else forbid(clientConfig ?? reviewVersions?.length, webhook, 'unless the strategy is Webhook');
}

function checkNames(names: CustomResourceDefinitionNames, field: Field): void {
  needFormat(names.plural, LETTER_LABEL, field.at('plural'));
  checkFormat(names.singular || undefined, LETTER_LABEL, field.at('singular'));
  needFormat(names.kind, KIND, field.at('kind'));
  checkFormat(names.listKind || undefined, KIND, field.at('listKind'));
  if (names.kind && names.kind === names.listKind)
    field.at('listKind').error('listKind is the same as kind', 'Leave it out.');
  for (const key of ['shortNames', 'categories'] as const)
    each(names[key], field.at(key), (name, place) => checkFormat(name, LETTER_LABEL, place));
}

function checkVersion(version: CustomResourceDefinitionVersion, field: Field): void {
  needFormat(version.name, LETTER_LABEL, field.at('name'));
  if (!version.deprecated)
    forbid(
      version.deprecationWarning !== undefined,
      field.at('deprecationWarning'),
      'unless the version is deprecated',
    );
  const schema = version.schema?.openAPIV3Schema;
  const place = field.at('schema').at('openAPIV3Schema');
  if (need(schema, place, 'Give a schema, if only "type: object".')) checkRootSchema(schema as CrdSchema, place);
  each(version.additionalPrinterColumns, field.at('additionalPrinterColumns'), checkColumn);
  const scale = version.subresources?.scale;
  if (!scale) return;
  const at = field.at('subresources').at('scale');
  checkJsonPath(scale.specReplicasPath, ['.spec.'], at.at('specReplicasPath'));
  checkJsonPath(scale.statusReplicasPath, ['.status.'], at.at('statusReplicasPath'));
  if (scale.labelSelectorPath)
    checkJsonPath(scale.labelSelectorPath, ['.spec.', '.status.'], at.at('labelSelectorPath'));
}

function checkColumn({ name, type, format, jsonPath }: CustomResourceColumnDefinition, field: Field): void {
  need(name, field.at('name'));
  needChoice(type, COLUMN_TYPES, field.at('type'));
  checkChoice(format || undefined, COLUMN_FORMATS, field.at('format'));
  checkJsonPath(jsonPath, ['.'], field.at('jsonPath'));
}

function checkJsonPath(path: string | undefined, starts: readonly string[], field: Field): void {
  if (need(path, field) && !starts.some((start) => path.startsWith(start))) {
    field.error(`${quote(path)} is not a valid path here`, `Start it with ${starts.map(quote).join(' or ')}.`);
  }
}

const isText = (value: unknown): boolean => typeof value === 'string';
const SHAPES: Readonly<Record<string, (value: unknown) => boolean>> = {
  type: isText,
  properties: isMap,
  required: Array.isArray,
  'x-kubernetes-list-type': isText,
  'x-kubernetes-list-map-keys': Array.isArray,
};
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];
const UNSUPPORTED = [
  '$ref',
  'id',
  'definitions',
  'dependencies',
  'patternProperties',
  'additionalItems',
  'uniqueItems',
];
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

/** The main rules that make a CRD's schema "structural". */
function checkRootSchema(schema: CrdSchema, field: Field): void {
  checkChoice(schema.type || undefined, ['object'], field.at('type'));
  const { apiVersion, kind, metadata } = schema.properties ?? {};
  const properties = field.at('properties');
  checkChoice(apiVersion?.type, ['string'], properties.at('apiVersion').at('type'));
  checkChoice(kind?.type, ['string'], properties.at('kind').at('type'));
  checkChoice(metadata?.type, ['object'], properties.at('metadata').at('type'));
  for (const key in metadata?.properties) {
    const isAllowed = key === 'name' || key === 'generateName';
    forbid(!isAllowed, properties.at('metadata').at('properties').at(key), 'in a schema for metadata');
  }
  checkSchema(schema, field);
}

function checkSchema(given: unknown, field: Field): void {
  const schema = readSchema(given, field);
  if (schema === undefined) return;
  const { type, properties, items, additionalProperties } = schema;
  if (type || !(schema['x-kubernetes-int-or-string'] || schema[PRESERVE])) needChoice(type, TYPES, field.at('type'));
  if (schema[PRESERVE] === false) field.at(PRESERVE).error('this cannot be false', 'Leave it out.');
  for (const key of UNSUPPORTED) {
    const value = schema[key as keyof CrdSchema];
    if (isMap(value) ? Object.keys(value).length > 0 : value)
      field.at(key).error(`a CRD's schema cannot use ${key}`, 'Remove it.');
  }
  if (type === 'array') need(items, field.at('items'), 'Give the schema of the items.');
  if (Array.isArray(items) && items.length > 0)
    field.at('items').error('items is a list', 'Give one schema for all items.');
  if (isMap(items)) checkSchema(items, field.at('items'));
  if (isMap(additionalProperties)) checkSchema(additionalProperties, field.at('additionalProperties'));
  if (additionalProperties !== undefined && additionalProperties !== true) {
    forbid(Object.keys(properties ?? {}).length, field.at('additionalProperties'), 'beside properties');
  }
  for (const [key, property] of Object.entries(properties ?? {})) checkSchema(property, field.at('properties').at(key));
  if (typeof schema.pattern === 'string') compilePattern(schema.pattern, field.at('pattern'));
  checkListType(schema, field);
}

/** The server's own schema does not reach below `items` and `additionalProperties`, so types are not certain here. */
function readSchema(given: unknown, field: Field): CrdSchema | undefined {
  if (!isMap(given)) return void field.error(`${quote(given)} is not a schema`, 'Give a map with a "type".');
  const entries = Object.entries(given).filter(([, value]) => value !== null);
  const mistyped = entries.find(([key, value]) => ownValue(SHAPES, key)?.(value) === false);
  if (mistyped === undefined) return Object.fromEntries(entries);
  const [key, value] = mistyped;
  return void field.at(key).error(`${quote(value)} has the wrong type`, 'Write it as OpenAPI defines it.');
}

function checkListType(schema: CrdSchema, field: Field): void {
  const listType = schema['x-kubernetes-list-type'];
  const keys = schema['x-kubernetes-list-map-keys'];
  const place = field.at('x-kubernetes-list-map-keys');
  checkChoice(listType, ['atomic', 'set', 'map'], field.at('x-kubernetes-list-type'));
  forbid(listType && schema.type !== 'array', field.at('x-kubernetes-list-type'), 'unless the type is array');
  if (listType !== 'map') forbid(keys?.length, place, 'unless the list type is map');
  else if (need(keys, place, 'Name the properties that tell the items apart.')) {
    const item: CrdSchema = isMap(schema.items) ? schema.items : {};
    checkDistinct(keys, place, (key) => key);
    each(keys, place, (key, at) => {
      const property = item.properties?.[key];
      const isRequired = Array.isArray(item.required) && item.required.includes(key);
      if (property && (isRequired || property.default !== undefined)) return;
      const hint = 'Make it a property of the items that is required or has a default.';
      at.error(`an item can lack the key ${key}`, hint);
    });
  }
}
