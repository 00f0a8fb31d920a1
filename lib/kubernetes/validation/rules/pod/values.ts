import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { PORT_NAME } from '../kinds/addresses';
import {
  checkDistinct,
  checkFormat,
  checkRange,
  DNS_LABEL,
  LABEL_KEY,
  need,
  needFormat,
  SUBDOMAIN,
} from '../kinds/values';

export const MAX_INT32 = 2 ** 31 - 1;

/** The server cannot tell an empty string or list from an absent one. */
export function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (Array.isArray(value) && value.length === 0);
}

/** `where` ends the sentence "… is not allowed". */
export function forbid(value: unknown, field: Field, where: string, hint = 'Remove it.'): void {
  if (value !== undefined) field.refuse(`${field.path.at(-1)} is not allowed ${where}`, hint);
}

export function notNegative(value: number | undefined, field: Field): void {
  checkRange(value, 0, Infinity, field);
}

export function exactlyOne<T extends object>(holder: T, keys: readonly (keyof T & string)[], field: Field): void {
  let found = 0;
  for (const key of keys) if (holder[key] !== undefined) found++;
  if (found === 1) return;
  const given = keys.filter((key) => holder[key] !== undefined);
  const message = found === 0 ? 'no alternative is chosen' : `${given.join(' and ')} exclude each other`;
  field.refuse(message, `Set exactly one of: ${keys.join(', ')}.`);
}

/** Refuses each item that repeats an earlier one's value of a key. */
export function unique<T>(items: readonly T[] | undefined, key: keyof T & string, field: Field): void {
  checkDistinct(items, field, (item) => item[key] || undefined, key);
}

export function dnsLabel(text: string | undefined, field: Field): void {
  needFormat(text, DNS_LABEL, field);
}

export function dnsSubdomain(text: string | undefined, field: Field): void {
  needFormat(text, SUBDOMAIN, field);
}

export function labelKey(text: string | undefined, field: Field): void {
  needFormat(text, LABEL_KEY, field);
}

export function portNumberOrName(port: number | string | undefined, field: Field): void {
  if (!need(port, field)) return;
  if (typeof port === 'number') checkRange(port, 1, 65535, field);
  else checkFormat(port, PORT_NAME, field);
}

export function noBacksteps(path: string, field: Field): void {
  if (path.split('/').includes('..')) field.refuse(`${quote(path)} contains ".."`, 'Write the path without "..".');
}

export function relativePath(path: string, field: Field): void {
  if (path.startsWith('/')) field.refuse(`${quote(path)} is an absolute path`, 'Remove the leading "/".');
  else noBacksteps(path, field);
}
