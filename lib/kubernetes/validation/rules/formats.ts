import { quote } from '../../../core/text';
import {
  DNS_LABEL_RULE,
  isDnsLabel,
  isDnsSubdomain,
  isLabelKey,
  isLabelValue,
  LABEL_KEY_RULE,
  LABEL_VALUE_RULE,
} from '../../names';
import type { Field } from '../rule';
import { need } from './values';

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

/** Such as `example.com/ingress`. */
export function controllerName(most: number): Format {
  return {
    noun: 'controller name',
    hint: `Write a domain and a path, such as example.com/controller, in at most ${most} characters.`,
    test: (text) => text.length <= most && SUBDOMAIN.test(/^([^/]+)\/[\w/\-.~%!$&'()*+,;=:]+$/.exec(text)?.[1] ?? ''),
  };
}

/** Passes what is absent. Where the server takes `""` for absent too, pass `text || undefined`. */
export function checkFormat(text: string | undefined, format: Format, field: Field): void {
  if (text !== undefined && !format.test(text))
    field.error(`${quote(text)} is not a valid ${format.noun}`, format.hint);
}

export function needFormat(text: string | undefined, format: Format, field: Field): void {
  if (need(text, field, format.hint)) checkFormat(text, format, field);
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
