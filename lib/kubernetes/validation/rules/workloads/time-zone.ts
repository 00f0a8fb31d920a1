import { quote } from '../../../../core/text';
import type { Field } from '../../field';

/** Node knows more abbreviations, such as `PST`, which the IANA database does not. */
const ABBREVIATIONS = 'CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' ');
/** In the IANA database, but unknown to some supported versions of Node. */
const UNKNOWN_TO_NODE = ['Factory', 'America/Coyhaique'];

// Asking `Intl` is slow.
const verdicts = new Map<string, boolean>();

export function checkTimeZone(name: string, field: Field): void {
  if (!verdicts.has(name)) verdicts.set(name, isTimeZone(name));
  if (verdicts.get(name)) return;
  field.refuse(
    `${quote(name)} is not a time zone`,
    'Use an IANA name with its capitals, such as Europe/Berlin or Etc/UTC.',
  );
}

function isTimeZone(name: string): boolean {
  if (UNKNOWN_TO_NODE.includes(name)) return true;
  if (name.length === 3) return ABBREVIATIONS.includes(name);
  if (!/^[A-Z][-+\w]*(?:\/[A-Z][-+\w]*)*$/.test(name) || name.startsWith('SystemV/')) return false;
  try {
    // `Intl` ignores case, and the server does not.
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    return known === name || known.toLowerCase() !== name.toLowerCase();
  } catch {
    return false;
  }
}
