import { canonicalJson } from '../../../core/canonical-json';
import { type DataMap, isMap, ownValue } from '../../../core/data';
import { count, quote, suggest } from '../../../core/text';
import { type Fault, Field } from '../field';
import { shown } from '../schema/scalars';
import { type CrdSchema, schemaAt } from './crd-schema';
import { FORMATS } from './formats';
import { goPattern } from './go-pattern';

/** The limits that a CRD sets on a value whose structure fits, and whose defaults are filled in. */
export function checkValues(value: unknown, schema: CrdSchema, field: Field): void {
  if (value === null && (schema.type || schema['x-kubernetes-int-or-string']) && !schema.nullable) {
    field.refuse('the CRD does not allow null here', 'Remove it: server-side apply does not drop a null.');
  }
  if (value === null || value === undefined) return;
  if (schema.enum?.length && !schema.enum.some((it) => it === value || canonicalJson(it) === canonicalJson(value))) {
    const words = schema.enum.map((it) => (typeof it === 'string' ? it : quote(it)));
    field.refuse(`${shown(value)} is not a supported value`, suggest(typeof value === 'string' ? value : '', words));
  }
  if (typeof value === 'string') checkText(value, schema, field);
  else if (typeof value === 'number') checkNumber(value, schema, field);
  else if (Array.isArray(value)) checkList(value, schema, field);
  else if (isMap(value)) checkMap(value, schema, field);
  checkAlternatives(value, schema, field);
}

function checkText(text: string, { minLength, maxLength, pattern, format }: CrdSchema, field: Field): void {
  if (minLength || maxLength !== undefined) checkSize([...text].length, minLength, maxLength, 'character', field);
  if (pattern !== undefined && goPattern(pattern)?.test(text) === false) {
    field.refuse(`${quote(text)} does not match the CRD's pattern`, `Make it match ${pattern}`);
  }
  const [test, example] = FORMATS.get(format ?? '') ?? [];
  if (test?.(text) === false) field.refuse(`this text is not in the format ${format}`, `Write it like "${example}".`);
}

function checkNumber(value: number, schema: CrdSchema, field: Field): void {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (value < minimum || (exclusiveMinimum && value === minimum)) {
    field.refuse(`${value} is too small`, `Use ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}.`);
  }
  if (value > maximum || (exclusiveMaximum && value === maximum)) {
    field.refuse(`${value} is too large`, `Use ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}.`);
  }
  if (multipleOf && Math.abs(value / multipleOf - Math.round(value / multipleOf)) > 1e-6) {
    field.refuse(`${value} is not a multiple of ${multipleOf}`, `Round it to a multiple of ${multipleOf}.`);
  }
}

function checkList(list: readonly unknown[], { minItems, maxItems, items }: CrdSchema, field: Field): void {
  checkSize(list.length, minItems, maxItems, 'item', field);
  if (items) for (const [index, item] of list.entries()) checkValues(item, items, field.at(index));
}

function checkMap(map: DataMap, schema: CrdSchema, field: Field): void {
  checkSize(Object.keys(map).length, schema.minProperties, schema.maxProperties, 'field', field);
  const implied = schema['x-kubernetes-embedded-resource'] ? ['apiVersion', 'kind'] : [];
  for (const key of new Set([...(schema.required ?? []), ...implied])) {
    if (ownValue(map, key) === undefined) field.at(key).refuse(`the required field "${key}" is missing`, `Set ${key}.`);
  }
  for (const key in map) {
    const child = schemaAt(schema, key);
    // The server rewrites a resource's metadata before it validates.
    if (child && !(key === 'metadata' && implied.length > 0)) checkValues(map[key], child, field.at(key));
  }
}

function checkSize(size: number, min = 0, max = Infinity, noun: string, field: Field): void {
  if (size < min) field.refuse(`it has only ${count(size, noun)}`, `Give it at least ${min}.`);
  if (size > max) field.refuse(`it has ${count(size, noun)}`, `Give it at most ${max}.`);
}

function checkAlternatives(value: unknown, { allOf, anyOf, oneOf, not }: CrdSchema, field: Field): void {
  for (const part of allOf ?? []) checkValues(value, part, field);
  for (const forms of [anyOf, oneOf]) {
    if (!forms?.length) continue;
    const faults = forms.map((form) => faultsOf(value, form, field));
    const matches = forms.filter((_, index) => faults[index]?.length === 0);
    if (matches.length === 0) {
      const hints = new Set(faults.map(([first]) => first?.hint));
      field.refuse('it has none of the forms that the CRD allows', [...hints].join(' Or: '));
    } else if (forms === oneOf && matches.filter(isExact).length > 1) {
      field.refuse('it has several forms of which the CRD allows only one', 'Keep the fields of one of them.');
    }
  }
  if (not && isExact(not) && faultsOf(value, not, field).length === 0) {
    field.refuse('it has a form that the CRD forbids', `Change it so that it does not match ${quote(not)}.`);
  }
}

function faultsOf(value: unknown, schema: CrdSchema, { minor }: Field): Fault[] {
  const faults: Fault[] = [];
  checkValues(value, schema, Field.root(faults, minor));
  return faults;
}

/** These keywords are checked leniently or elsewhere, so a match here does not prove one on the server. */
function isExact(schema: CrdSchema): boolean {
  return !/"(format|pattern|multipleOf|type)":["\d]/.test(JSON.stringify(schema));
}
