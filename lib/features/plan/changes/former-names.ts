import { formatPath } from '../../../core/data';
import { escapeRegExp } from '../../../core/text';
import type { Header } from '../../../formats/header';
import { isCustom } from '../../../kubernetes/custom-kinds';
import type { Difference } from '../../../kubernetes/diff-values';
import type { KubeObject } from '../../../kubernetes/objects';
import { HIDDEN, hideSecrets } from '../../../secrets/values';
import type { ChangedFile, ChangedPair } from './changed-file';

/** Old names and keys that may have been made from a hidden value, each with the text to show for it. */
export type FormerNames = ReadonlyMap<string, string>;

const WORD = /[\p{L}\p{N}]+/gu;
const RUN = new RegExp(`${HIDDEN}(?:[^\\p{L}\\p{N}<]*${HIDDEN})+`, 'gu');
/** The maps of built-in kinds whose keys are anyone's choice. */
const FREE_MAP = /^(?:data|stringData|binaryData|labels|annotations|matchLabels|selector|nodeSelector|parameters)$/;
/** The value in `[name=main]`. */
const ITEM_KEY = /(?<=[[,]\w+=)[^,\]]+/g;

/**
 * No header records a hidden value, so any name that goes may hold the old one. A word of such a name is shown only if
 * it is still in use outside today's `secrets`.
 */
export function formerNames(file: ChangedFile, pairs: readonly ChangedPair[], secrets: readonly string[]): FormerNames {
  const names = pairs.flatMap(({ before, after, differences }) => {
    if (before === undefined) return [];
    return after === undefined ? [before.metadata.name] : differences.flatMap((it) => removedKeys(it, before));
  });
  if (names.length === 0) return new Map();
  const inUse = `${file.id} ${valuesOf(file.oldHeader)} ${file.newText}`;
  const known = new Set(hideSecrets(inUse, secrets).replaceAll(HIDDEN, ' ').match(WORD));
  const shown = (name: string): string =>
    name.replace(WORD, (word) => (known.has(word) ? word : HIDDEN)).replace(RUN, HIDDEN);
  const hidden = new Map<string, string>();
  const uses = new Map<string, number>();
  for (const name of new Set(names.sort((a, b) => b.length - a.length))) {
    const text = shown(name);
    if (text === name) continue;
    // Equal lines are shown once, so two names must not come to look the same.
    const use = (uses.get(text) ?? 0) + 1;
    uses.set(text, use);
    hidden.set(name, use > 1 ? `${text}#${use}` : text);
  }
  return hidden;
}

function valuesOf(header: Header | undefined): string {
  return Object.values(header?.values ?? {})
    .filter((value) => typeof value === 'string')
    .join(' ');
}

/** The parts of a removed field's path that a template can choose. */
function removedKeys({ action, field, path }: Difference, owner: KubeObject): string[] {
  if (action !== 'removed') return [];
  const isFree = (at: number): boolean => FREE_MAP.test(String(field[at - 1])) || (at > 0 && isCustom(owner));
  const keys = field.filter((key, at): key is string => typeof key === 'string' && isFree(at));
  // A path has its keys escaped.
  const escaped = keys.map((key) => formatPath([key]).replace(/^\["|"\]$/g, ''));
  return [...escaped, ...(path.match(ITEM_KEY) ?? [])];
}

/** Hides whole names in an object's name, a path or a message. */
export function hideFormer(text: string, names: FormerNames): string {
  let hidden = text;
  for (const [name, shown] of names) {
    if (!hidden.includes(name)) continue;
    // A name such as `data` is also a word of the message, where it follows a space.
    const start = /^[a-z]+$/.test(name) ? '(?<=[/"\'=.])' : '(?<![\\w-])';
    const whole = new RegExp(`${start}${escapeRegExp(name)}(?![\\w/-])`, 'g');
    hidden = hidden.replace(whole, () => shown);
  }
  return hidden;
}
