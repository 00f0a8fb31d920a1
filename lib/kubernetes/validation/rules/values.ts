import { quote, suggest } from '../../../core/text';
import { parseQuantity } from '../../quantity';
import type { Field } from '../rule';

export const MAX_INT32 = 2 ** 31 - 1;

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

/** The number in a text such as `25%`, or NaN. */
export function percentOf(text: string): number {
  return /^\d+%$/.test(text) ? Number.parseInt(text, 10) : NaN;
}
