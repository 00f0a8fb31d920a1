import { HIDDEN } from './values';

/** Hiding shorter texts, such as a header's `1`, would garble a message and protect nothing. */
const SHORTEST_SECRET = 6;
const SECRET_VARIABLE = /TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR_)|KEY/i;
const LONGEST_MESSAGE = 400;

export function hideTexts(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret?.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length)
    .reduce((shown, secret) => shown.replaceAll(secret, HIDDEN), text);
}

/** Makes what a user's function said fit for a log and for git: one short line, without what looks like a credential. */
export function redact(text: string): string {
  const variables = Object.entries(process.env).filter(([name]) => SECRET_VARIABLE.test(name));
  const secrets = variables.flatMap(([, value = '']) => [value.trim(), encodeURIComponent(value.trim())]);
  const line = hideTexts(text, secrets)
    .slice(0, LONGEST_MESSAGE * 10)
    .replace(/(:\/\/)[^\s/]+@/g, `$1${HIDDEN}@`)
    .replace(/(https?:\/\/[^\s?]+\?)[^\s"']+/g, `$1${HIDDEN}`)
    .replace(/\b(Bearer|Basic) [\w.~+/=-]{8,}/g, `$1 ${HIDDEN}`)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE)}…` : line;
}
