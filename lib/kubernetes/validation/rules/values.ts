import { quote, suggest } from '../../../core/text';
import {
  DNS_LABEL_RULE,
  isDnsLabel,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  LABEL_KEY_RULE,
  LABEL_VALUE_RULE,
} from '../../names';
import { parseQuantity } from '../../quantity';
import type { Field } from '../rule';

export const MAX_INT32 = 2 ** 31 - 1;

/** A rule for a piece of text. */
export interface Format {
  readonly noun: string;
  readonly hint: string;
  readonly test: (text: string) => boolean;
}

const CACHE_SIZE = 4096;

/** The same keys and values recur in every object, and a look-up is far cheaper than a test. */
function cached(test: (text: string) => boolean): (text: string) => boolean {
  const passed = new Set<string>();
  return (text) => {
    if (passed.has(text)) return true;
    if (!test(text)) return false;
    if (passed.size === CACHE_SIZE) passed.clear();
    passed.add(text);
    return true;
  };
}

export const DNS_LABEL: Format = { noun: 'name', hint: DNS_LABEL_RULE, test: isDnsLabel };
export const SUBDOMAIN: Format = {
  noun: 'name',
  hint: 'Use at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end and around each ".".',
  test: (text) => isDnsLabel(text) || isDnsSubdomain(text),
};
export const LETTER_LABEL: Format = {
  noun: 'name',
  hint: 'Use at most 63 lower-case letters, digits and "-", starting with a letter and ending with a letter or digit.',
  test: (text) => isDnsLabel(text) && text >= 'a',
};
export const PATH_SEGMENT: Format = {
  noun: 'name',
  hint: 'Use a name without "/" and "%", other than "." and "..".',
  test: (text) => !/^\.{0,2}$|[/%]/.test(text),
};
export const DOMAIN: Format = {
  noun: 'domain name',
  hint: 'Use a lower-case DNS name with at least one ".", such as example.com.',
  test: (text) => /\../.test(text) && isDnsSubdomain(text.replace(/\.$/, '')),
};

export const DATA_KEY: Format = {
  noun: 'key',
  hint: 'Use at most 253 letters, digits, "-", "_" and ".", not starting with "..". For a path, use "items" in the volume.',
  test: (text) => /^(?!\.\.|\.$)[-.\w]{1,253}$/.test(text),
};
export const LABEL_KEY: Format = { noun: 'label key', hint: LABEL_KEY_RULE, test: cached(isLabelKey) };
export const LABEL_VALUE: Format = { noun: 'label value', hint: LABEL_VALUE_RULE, test: cached(isLabelValue) };
export const QUALIFIED_NAME: Format = { ...LABEL_KEY, noun: 'name' };
export const ANY_CASE_KEY: Format = {
  noun: 'key',
  hint: LABEL_KEY_RULE,
  test: cached((text) => isLabelKey(text.toLowerCase())),
};

/** The server cannot tell an empty string or list from an absent one. */
export function isEmpty(value: unknown): boolean {
  return value === undefined || value === '' || (Array.isArray(value) && value.length === 0);
}

/** Refuses what is absent or empty. */
export function need<T>(value: T | undefined, field: Field, hint = 'Set it.'): value is T {
  if (!isEmpty(value)) return true;
  field.error(`this field is required, but is ${value === undefined ? 'missing' : 'empty'}`, hint);
  return false;
}

/** Passes what is absent. Where the server takes `""` for absent too, pass `text || undefined`. */
export function checkFormat(text: string | undefined, format: Format, field: Field): void {
  if (text !== undefined && !format.test(text))
    field.error(`${quote(text)} is not a valid ${format.noun}`, format.hint);
}

export function needFormat(text: string | undefined, format: Format, field: Field): void {
  if (need(text, field, format.hint)) checkFormat(text, format, field);
}

export function checkChoice(text: string | undefined, choices: readonly string[], field: Field): void {
  if (text !== undefined && !choices.includes(text))
    field.error(`${quote(text)} is not supported`, suggest(text, choices));
}

export function needChoice(text: string | undefined, choices: readonly string[], field: Field): void {
  if (text) checkChoice(text, choices, field);
  else need(text, field, suggest('', choices));
}

export function checkRange(value: number | undefined, least: number, most: number, field: Field): void {
  if (value === undefined || (value >= least && value <= most)) return;
  const hint = most === Infinity ? `Use ${least} or more.` : `Use a number from ${least} to ${most}.`;
  field.error(`${value} is out of range`, hint);
}

export function checkPositive(quantity: unknown, field: Field): void {
  if ((parseQuantity(quantity) ?? 1) <= 0)
    field.error(`${quote(quantity)} is not above zero`, 'Use a positive amount.');
}

export function checkLength(items: readonly unknown[] | undefined, most: number, field: Field): void {
  if (items !== undefined && items.length > most)
    field.error(`the list has ${items.length} items`, `Give at most ${most}.`);
}

export function each<T>(items: readonly T[] | undefined, field: Field, check: (item: T, field: Field) => void): void {
  items?.forEach((item, index) => {
    check(item, field.at(index));
  });
}

/** Refuses each item whose key an earlier one has. Items without a key are skipped. */
export function checkDistinct<T>(
  items: readonly T[] | undefined,
  field: Field,
  keyOf: (item: T) => unknown,
  child?: string,
): void {
  if (items === undefined || items.length < 2) return;
  const seen = new Set<unknown>();
  each(items, field, (item, place) => {
    const key = keyOf(item);
    if (key !== undefined && seen.has(key)) {
      const at = child === undefined ? place : place.at(child);
      at.error(`${quote(key)} is given twice`, 'Change or remove one of them.');
    }
    seen.add(key);
  });
}

/** Refuses a field that the rest of the object rules out. `when` ends the sentence "… is not allowed". */
export function forbid(
  isSet: unknown,
  field: Field,
  when: string,
  hint = 'Remove it, or change what rules it out.',
): void {
  if (isSet) field.error(`${field.path.at(-1)} is not allowed ${when}`, hint);
}

/** Such as `example.com/ingress`. */
export function controllerName(most: number): Format {
  return {
    noun: 'controller name',
    hint: `Write a domain and a path, such as example.com/controller, in at most ${most} characters.`,
    test: (text) => text.length <= most && SUBDOMAIN.test(/^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(text)?.[1] ?? ''),
  };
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
  field.error(message, `Set exactly one of: ${keys.join(', ')}.`);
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

export function labelValue(text: string | undefined, field: Field): void {
  checkFormat(text, LABEL_VALUE, field);
}

/** The number in a text such as `25%`, or NaN. */
export function percentOf(text: string): number {
  return /^\d+%$/.test(text) ? Number.parseInt(text, 10) : NaN;
}

export function noParentSteps(path: string, field: Field): void {
  if (path.split('/').includes('..')) field.error(`${quote(path)} contains ".."`, 'Write the path without "..".');
}

export function relativePath(path: string, field: Field): void {
  if (path.startsWith('/')) field.error(`${quote(path)} is an absolute path`, 'Remove the leading "/".');
  else noParentSteps(path, field);
}

export function absolutePath(path: string | undefined, field: Field): void {
  if (path && !path.startsWith('/')) field.error(`${quote(path)} is a relative path`, 'Start it with "/".');
}
