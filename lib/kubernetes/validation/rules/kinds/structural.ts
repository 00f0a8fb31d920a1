import type { JSONSchemaProps } from 'kubernetes-types/apiextensions/v1';
import { isMap, ownValue } from '../../../../core/data';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkDistinct, each, forbid, need, needChoice } from './values';

interface Schema extends JSONSchemaProps {
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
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
] as const;
const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

/** The main rules that make a CRD's schema "structural". */
export function checkRootSchema(schema: Schema, field: Field): void {
  checkChoice(schema.type || undefined, ['object'], field.at('type'));
  const { apiVersion, kind, metadata } = schema.properties ?? {};
  const properties = field.at('properties');
  checkChoice(apiVersion?.type, ['string'], properties.at('apiVersion').at('type'));
  checkChoice(kind?.type, ['string'], properties.at('kind').at('type'));
  checkChoice(metadata?.type, ['object'], properties.at('metadata').at('type'));
  for (const key in metadata?.properties) {
    forbid(
      key !== 'name' && key !== 'generateName',
      properties.at('metadata').at('properties').at(key),
      'in a schema for metadata',
    );
  }
  checkSchema(schema, field);
}

function checkSchema(given: unknown, field: Field): void {
  const schema = readSchema(given, field);
  if (schema === undefined) return;
  const { type, properties, items, additionalProperties } = schema;
  if (type || !(schema['x-kubernetes-int-or-string'] || schema[PRESERVE])) needChoice(type, TYPES, field.at('type'));
  if (schema[PRESERVE] === false) field.at(PRESERVE).refuse('this cannot be false', 'Leave it out.');
  for (const key of UNSUPPORTED) {
    const value: unknown = schema[key];
    if (isMap(value) ? Object.keys(value).length > 0 : value)
      field.at(key).refuse(`a CRD's schema cannot use ${key}`, 'Remove it.');
  }
  if (type === 'array') need(items, field.at('items'), 'Give the schema of the items.');
  if (Array.isArray(items) && items.length > 0)
    field.at('items').refuse('items is a list', 'Give one schema for all items.');
  if (isMap(items)) checkSchema(items, field.at('items'));
  if (isMap(additionalProperties)) checkSchema(additionalProperties, field.at('additionalProperties'));
  if (additionalProperties !== undefined && additionalProperties !== true) {
    forbid(Object.keys(properties ?? {}).length, field.at('additionalProperties'), 'beside properties');
  }
  for (const [key, property] of Object.entries(properties ?? {})) checkSchema(property, field.at('properties').at(key));
  checkListType(schema, field);
}

/** The server's own schema does not reach below `items` and `additionalProperties`, so types are not certain here. */
function readSchema(given: unknown, field: Field): Schema | undefined {
  if (!isMap(given)) return void field.refuse(`${quote(given)} is not a schema`, 'Give a map with a "type".');
  const entries = Object.entries(given).filter(([, value]) => value !== null);
  const misfit = entries.find(([key, value]) => ownValue(SHAPES, key)?.(value) === false);
  if (misfit === undefined) return Object.fromEntries(entries);
  return void field.at(misfit[0]).refuse(`${quote(misfit[1])} has the wrong type`, 'Write it as OpenAPI defines it.');
}

function checkListType(schema: Schema, field: Field): void {
  const listType = schema['x-kubernetes-list-type'];
  const keys = schema['x-kubernetes-list-map-keys'];
  const place = field.at('x-kubernetes-list-map-keys');
  checkChoice(listType, ['atomic', 'set', 'map'], field.at('x-kubernetes-list-type'));
  forbid(listType && schema.type !== 'array', field.at('x-kubernetes-list-type'), 'unless the type is array');
  if (listType !== 'map') forbid(keys?.length, place, 'unless the list type is map');
  else if (need(keys, place, 'Name the properties that tell the items apart.')) {
    const item: Schema = isMap(schema.items) ? schema.items : {};
    checkDistinct(keys, place, (key) => key);
    each(keys, place, (key, at) => {
      const property = item.properties?.[key];
      if (
        !property ||
        (!(Array.isArray(item.required) && item.required.includes(key)) && property.default === undefined)
      ) {
        at.refuse(
          `an item can lack the key ${key}`,
          'Make it a property of the items that is required or has a default.',
        );
      }
    });
  }
}
