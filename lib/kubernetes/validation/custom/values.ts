import { canonicalJson } from '../../../core/canonical-json';
import { type DataMap, isMap, ownValue, toJson } from '../../../core/data';
import type { FieldProblem } from '../../../core/field';
import { hasErrors } from '../../../core/problem';
import { count, quote, suggest } from '../../../core/text';
import { collect, type Field } from '../rule';
import { CIDR, IP } from '../rules/addresses';
import { isBase64, isDate, isDateTime, shown } from '../schema/scalars';
import { type CrdSchema, compilePattern, PATTERN_HINT, schemaAt } from './crd-schema';
import { asGoDuration } from './duration';

const UUID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i;

/** Tests of the common formats, each with an example. They accept all that the server does, and a little more. */
const FORMATS: ReadonlyMap<string, readonly [test: (text: string) => boolean, example: string]> = new Map([
  ['byte', [isBase64, 'aGk=']],
  ['cidr', [CIDR.test, '10.0.0.0/8']],
  ['date', [isDate, '2030-01-31']],
  ['date-time', [isDateTime, '2030-01-31T12:00:00Z']],
  ['datetime', [isDateTime, '2030-01-31T12:00:00Z']],
  ['duration', [(text) => asGoDuration(text) !== undefined, '1h30m']],
  ['email', [(text) => /.@./.test(text), 'name@example.com']],
  ['ipv4', [(text) => IP.test(text) && text.includes('.'), '10.0.0.1']],
  ['ipv6', [(text) => IP.test(text) && text.includes(':'), 'fd00::1']],
  ['uri', [(text) => /^(\/|\*$|[a-z][a-z\d+.-]*:)/i.test(text), 'https://example.com/path']],
  ['uuid', [(text) => UUID.test(text), '123e4567-e89b-12d3-a456-426614174000']],
]);

/** The limits that a CRD sets on a value whose structure fits, and whose defaults are filled in. */
export function checkValues(value: unknown, schema: CrdSchema, field: Field): void {
  if (value === null && (schema.type || schema['x-kubernetes-int-or-string']) && !schema.nullable) {
    field.error('the CRD does not allow null here', 'Remove it: server-side apply does not drop a null.');
  }
  if (value === null || value === undefined) return;
  if (schema.enum?.length && !schema.enum.some((it) => it === value || canonicalJson(it) === canonicalJson(value))) {
    const words = schema.enum.map((it) => (typeof it === 'string' ? it : quote(it)));
    field.error(`${shown(value)} is not a supported value`, suggest(typeof value === 'string' ? value : '', words));
  }
  if (typeof value === 'string') checkText(value, schema, field);
  else if (typeof value === 'number' || typeof value === 'bigint') checkNumber(value, schema, field);
  else if (Array.isArray(value)) checkList(value, schema, field);
  else if (isMap(value)) checkMap(value, schema, field);
  checkAlternatives(value, schema, field);
}

function checkText(text: string, { minLength, maxLength, pattern, format }: CrdSchema, field: Field): void {
  if (minLength || maxLength !== undefined) checkSize([...text].length, minLength, maxLength, 'character', field);
  if (typeof pattern === 'string' && compilePattern(pattern, field)?.test(text) === false) {
    field.error(`${quote(text)} does not match the CRD's pattern`, `Make it match ${pattern}`);
  }
  const [test, example] = FORMATS.get(format ?? '') ?? [];
  if (test?.(text) === false) field.error(`this text is not in the format ${format}`, `Write it like "${example}".`);
}

function checkNumber(value: number | bigint, schema: CrdSchema, field: Field): void {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (value < minimum || (exclusiveMinimum && value === minimum)) {
    field.error(`${value} is too small`, `Use ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}.`);
  }
  if (value > maximum || (exclusiveMaximum && value === maximum)) {
    field.error(`${value} is too large`, `Use ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}.`);
  }
  if (multipleOf && Math.abs(Number(value) / multipleOf - Math.round(Number(value) / multipleOf)) > 1e-6) {
    field.error(`${value} is not a multiple of ${multipleOf}`, `Round it to a multiple of ${multipleOf}.`);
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
    if (ownValue(map, key) === undefined) field.at(key).error(`the required field "${key}" is missing`, `Set ${key}.`);
  }
  for (const key in map) {
    const child = schemaAt(schema, key);
    // The server rewrites a resource's metadata before it validates.
    if (child && !(key === 'metadata' && implied.length > 0)) checkValues(map[key], child, field.at(key));
  }
}

function checkSize(size: number, min = 0, max = Infinity, noun: string, field: Field): void {
  if (size < min) field.error(`it has only ${count(size, noun)}`, `Give it at least ${min}.`);
  if (size > max) field.error(`it has ${count(size, noun)}`, `Give it at most ${max}.`);
}

function checkAlternatives(value: unknown, { allOf, anyOf, oneOf, not }: CrdSchema, field: Field): void {
  for (const part of allOf ?? []) checkValues(value, part, field);
  for (const forms of [anyOf, oneOf]) {
    if (!forms?.length) continue;
    const problems = forms.map((form) => problemsOf(value, form, field));
    const matches = forms.filter((_, index) => problems[index]?.length === 0);
    if (problems.every(hasErrors)) {
      const hints = new Set(problems.map(([first]) => first?.hint));
      field.error('it has none of the forms that the CRD allows', [...hints].join(' Or: '));
    } else if (forms === oneOf && matches.filter(isExact).length > 1) {
      field.error('it has several forms of which the CRD allows only one', 'Keep the fields of one of them.');
    }
  }
  if (not && isExact(not) && problemsOf(value, not, field).length === 0) {
    field.error('it has a form that the CRD forbids', `Change it so that it does not match ${quote(not)}.`);
  }
}

/** Tries a value against one alternative. A pattern that does not compile is reported even if another one matches. */
function problemsOf(value: unknown, schema: CrdSchema, field: Field): FieldProblem[] {
  const problems = collect(field.context, (root) => checkValues(value, schema, root));
  for (const { severity, path, message, hint } of problems) {
    if (hint === PATTERN_HINT) field.atPath(path)[severity === 'error' ? 'error' : 'warn'](message, hint);
  }
  return problems;
}

/** These keywords are checked leniently or elsewhere, so a match here does not prove one on the server. */
function isExact(schema: CrdSchema): boolean {
  return !/"(format|multipleOf|type)":["\d]/.test(toJson(schema));
}
