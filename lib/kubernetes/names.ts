export const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const LABEL_WORD = /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/;

export const DNS_LABEL_RULE =
  'Use at most 63 lower-case letters, digits and "-", starting and ending with a letter or digit.';
export const LABEL_KEY_RULE =
  'Use at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit, after an optional "domain/".';
export const LABEL_VALUE_RULE =
  'Use a string of at most 63 letters, digits, "-", "_" and ".", starting and ending with a letter or digit.';

export function isDnsLabel(text: unknown): text is string {
  return typeof text === 'string' && text.length <= 63 && DNS_LABEL.test(text);
}

export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every((part) => DNS_LABEL.test(part));
}

/** The rule for label and annotation keys, which Kubernetes calls a qualified name. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  const name = text.slice(slash + 1);
  return name.length <= 63 && LABEL_WORD.test(name) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
}

export function isLabelValue(text: unknown): text is string {
  return typeof text === 'string' && (text === '' || (text.length <= 63 && LABEL_WORD.test(text)));
}

/** Turns a construct id into a part of an object's name: `CommonApp` gives `common-app`. */
export function toNamePart(id: string): string {
  if (DNS_LABEL.test(id)) return id;
  return id
    .replace(/([a-z0-9])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word !== '')
    .join('-');
}
