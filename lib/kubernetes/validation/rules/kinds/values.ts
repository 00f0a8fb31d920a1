import { quote, suggest } from '../../../../core/text';
import {
  DNS_LABEL_RULE,
  isDnsLabel,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  LABEL_KEY_RULE,
  LABEL_VALUE_RULE,
} from '../../../names';
import { parseQuantity } from '../../../quantity';
import type { Field } from '../../field';

/** A rule for a piece of text. */
export interface Format {
  readonly noun: string;
  readonly hint: string;
  readonly test: (text: string) => boolean;
}

const REMEMBERED = 4096;

/** The same keys and values recur in every object, and a look-up is far cheaper than a test. */
function remembering(test: (text: string) => boolean): (text: string) => boolean {
  const passed = new Set<string>();
  return (text) => {
    if (passed.has(text)) return true;
    if (!test(text)) return false;
    if (passed.size === REMEMBERED) passed.clear();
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
export const LABEL_KEY: Format = { noun: 'label key', hint: LABEL_KEY_RULE, test: remembering(isLabelKey) };
export const LABEL_VALUE: Format = { noun: 'label value', hint: LABEL_VALUE_RULE, test: remembering(isLabelValue) };
export const QUALIFIED_NAME: Format = { ...LABEL_KEY, noun: 'name' };
export const ANY_CASE_KEY: Format = {
  noun: 'key',
  hint: LABEL_KEY_RULE,
  test: remembering((text) => isLabelKey(text.toLowerCase())),
};

/** Refuses what is absent or empty, which the server cannot tell apart. */
export function need<T>(value: T | undefined, field: Field, hint = 'Set it.'): value is T {
  if (value !== undefined && value !== '' && !(Array.isArray(value) && value.length === 0)) return true;
  field.refuse(`this field is required, but is ${value === undefined ? 'missing' : 'empty'}`, hint);
  return false;
}

/** Passes what is absent. Where the server takes `""` for absent too, pass `text || undefined`. */
export function checkFormat(text: string | undefined, format: Format, field: Field): void {
  if (text !== undefined && !format.test(text))
    field.refuse(`${quote(text)} is not a legal ${format.noun}`, format.hint);
}

export function needFormat(text: string | undefined, format: Format, field: Field): void {
  if (need(text, field, format.hint)) checkFormat(text, format, field);
}

export function checkChoice(text: string | undefined, choices: readonly string[], field: Field): void {
  if (text !== undefined && !choices.includes(text))
    field.refuse(`${quote(text)} is not supported`, suggest(text, choices));
}

export function needChoice(text: string | undefined, choices: readonly string[], field: Field): void {
  if (text) checkChoice(text, choices, field);
  else need(text, field, suggest('', choices));
}

export function checkRange(value: number | undefined, least: number, most: number, field: Field): void {
  if (value === undefined || (value >= least && value <= most)) return;
  field.refuse(
    `${value} is out of range`,
    most === Infinity ? `Use ${least} or more.` : `Use a number from ${least} to ${most}.`,
  );
}

export function checkPositive(quantity: unknown, field: Field): void {
  if ((parseQuantity(quantity) ?? 1) <= 0)
    field.refuse(`${quote(quantity)} is not above zero`, 'Use a positive amount.');
}

export function checkLength(items: readonly unknown[] | undefined, most: number, field: Field): void {
  if (items !== undefined && items.length > most)
    field.refuse(`the list has ${items.length} items`, `Give at most ${most}.`);
}

export function each<T>(items: readonly T[] | undefined, field: Field, check: (item: T, field: Field) => void): void {
  items?.forEach((item, index) => {
    check(item, field.at(index));
  });
}

/** Refuses each item whose key an earlier one has. Items without a key are passed over. */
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
      (child === undefined ? place : place.at(child)).refuse(
        `${quote(key)} is given twice`,
        'Change or remove one of them.',
      );
    }
    seen.add(key);
  });
}

/** Refuses a field that the rest of the object rules out. */
export function forbid(isSet: unknown, field: Field, when: string): void {
  if (isSet) field.refuse(`this field cannot be set ${when}`, 'Remove it, or change what rules it out.');
}
