import { types } from 'node:util';
import { type MarkedValue, nextOf } from './stand-ins';

/** Shown in place of a secret. */
export const HIDDEN = '<secret>';

/** Fewer characters than this are in most messages by chance. */
const SHORTEST_PART = 4;
const WORD = /[^\s"'`,;()[\]{}]+/g;
const NUMBER = /^[(#]?([1-9]\d?)[).,:;]?$/;
const ENCODED = /^(?=.*[\d%+=]).{8}/;

/** The texts of marked values as messages and objects commonly hold them, longest first. */
export function textsOf(marked: readonly MarkedValue[]): string[] {
  const encodings = marked
    .flatMap(({ value }) => leafTexts(value))
    .flatMap((text) => [
      text,
      JSON.stringify(text).slice(1, -1),
      Buffer.from(text).toString('base64'),
      encodeURIComponent(Buffer.from(text).toString()),
    ]);
  return [...new Set(encodings)].filter((text) => text !== '').sort((a, b) => b.length - a.length);
}

export function leafTexts(value: unknown): string[] {
  if (value instanceof URL) return [value.href];
  if (types.isUint8Array(value)) return [Buffer.from(value).toString()];
  if (types.isDate(value)) return [String(value.toJSON())];
  if (types.isSet(value) || types.isMap(value)) return leafTexts([...value]);
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leafTexts);
  return typeof value === 'boolean' || value === undefined ? [] : [String(value)];
}

/** Hides whole secrets in a text that the user's code or a check made from the values. */
export function hideSecrets(text: string, secrets: readonly string[]): string {
  return secrets.reduce((hidden, secret) => {
    const whole = hidden.replaceAll(secret, HIDDEN);
    // Messages cut long values, which leaves a secret's start before the ellipsis.
    const start = secret.length > 8 ? whole.indexOf(secret.slice(0, 8)) : -1;
    const end = start < 0 ? -1 : whole.indexOf('…', start);
    return end < 0 ? whole : whole.slice(0, start) + HIDDEN + whole.slice(end + 1);
  }, text);
}

/** Hides the secrets in a message, and each word that has a few characters in a row in common with one. */
export function hideParts(message: string, secrets: readonly string[]): string {
  const all = secrets.join('\n');
  const sharesPart = (word: string): boolean => {
    for (let at = 0; at + SHORTEST_PART <= word.length; at++) {
      if (all.includes(word.slice(at, at + SHORTEST_PART))) return true;
    }
    return false;
  };
  return hideSecrets(message, secrets)
    .split(HIDDEN)
    .map((text) => text.replace(WORD, (word) => (sharesPart(word) ? HIDDEN : word)))
    .join(HIDDEN);
}

/**
 * Hides the words of a message that were others when the same code ran with stand-ins, which finds a secret in any
 * encoding. If that run gave no such message, it hides whatever is like a part of a secret, or looks encoded.
 */
export function hideChanged(message: string, other: string | undefined, secrets: readonly string[]): string {
  const [words, others] = [message.split(/(\s+)/), other?.split(/(\s+)/)];
  if (words.length !== others?.length) {
    return hideParts(message, secrets).replace(WORD, (word) => (ENCODED.test(word) ? HIDDEN : word));
  }
  const isSafe = (word: string, twin = ''): boolean => word === twin || isLineNumber(word, twin, secrets);
  const kept = words.map((word, at) => (isSafe(word, others[at]) ? word : HIDDEN)).join('');
  // A stand-in keeps the punctuation, and the code may have had the real value from elsewhere.
  const distinctive = secrets.filter((text) => text.length >= 2 * SHORTEST_PART || !/[a-z\d]/i.test(text));
  return hideSecrets(kept, distinctive);
}

/**
 * Whether a word says where in a text of several lines the fault is, as in "key 2". A stand-in often fails on another
 * line. Digits that are quoted from the text differ too, but only in the way that a stand-in changes each of them.
 */
function isLineNumber(word: string, twin: string, secrets: readonly string[]): boolean {
  const lines = secrets.reduce((most, text) => Math.max(most, text.trim().split('\n').length), 0);
  const isInRange = (one: string): boolean => Number(NUMBER.exec(one)?.[1]) <= lines;
  return isInRange(word) && isInRange(twin) && twin !== word.replace(/\d/g, nextOf);
}
