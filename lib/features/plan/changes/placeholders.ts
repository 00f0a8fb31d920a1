import { type DataMap, type FieldPath, formatPath, valueAt } from '../../../core/data';
import { HIDDEN } from '../../../secrets/values';

/** One part of a change, such as its path or its new value. `pattern` equals `json` until it gets placeholders. */
export interface ChangePart {
  readonly json: string;
  pattern: Pattern;
  /** Set if a placeholder may stand for a value that has itself changed. */
  isEdited?: boolean;
  /** The instance's placeholders. `withEdited` includes the values that have themselves changed. */
  readonly bindings: (withEdited: boolean) => Bindings;
}

/** What is particular to an instance, and so may become a placeholder. */
export interface InstanceFacts {
  readonly id: string;
  readonly namespace: string | undefined;
  /** From the old and the new header, so without secrets. They are the same object if the header is unchanged. */
  readonly oldValues: DataMap | undefined;
  readonly newValues: DataMap | undefined;
}

/** The text of each placeholder, such as `name` or `values.queue`, in one instance. Both are escaped as in JSON. */
type Bindings = ReadonlyMap<string, string>;

/**
 * A JSON text with placeholders. Text and labels alternate, separated by NUL, which JSON never contains. The label of a
 * whole number or boolean starts with `BARE`.
 */
type Pattern = string;

const MAX_ROUNDS = 24;
const SEEDS_PER_ROUND = 3;
/** Up to this many different edits of a value are each shown without a placeholder. */
const EDITS_SHOWN = 5;

const MARK = '\0';
const BARE = '#';
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+/g;
const WORD = /[a-z0-9]/i;
/** With more matches than this, only some of their combinations are tried. */
const MAX_COMBINED = 4;

/**
 * Gives placeholders to the texts that instances have at one field, where that makes different texts equal. An edited
 * value is what the reader wants to see, so it becomes a placeholder only among many different edits. That way one odd
 * tag stands out from 9,999 equal ones.
 */
export function addPlaceholders(parts: readonly ChangePart[]): void {
  const counts = countBy(parts, ({ json }) => json);
  if (counts.size === 1) return;
  assignPatterns(parts, counts, false, 2);
  const isRare = ({ json, pattern }: ChangePart): boolean =>
    pattern === json && (counts.get(json) as number) <= Math.max(1, parts.length / 10);
  assignPatterns(parts.filter(isRare), counts, true, EDITS_SHOWN + 1);
}

/** Each round makes patterns from a few texts, and assigns the pattern that matches the most texts exactly. */
function assignPatterns(
  parts: readonly ChangePart[],
  counts: Map<string, number>,
  withEdited: boolean,
  least: number,
): void {
  if (parts.length < least) return;
  const all = parts.map((part) => ({ part, bindings: part.bindings(withEdited) }));
  let remaining = all.filter(({ part, bindings }) => containsAny(part.json, bindings));
  let seeds = remaining;
  for (let round = 0; round < MAX_ROUNDS && seeds.length > 0 && remaining.length >= least; round++) {
    const step = Math.ceil(seeds.length / SEEDS_PER_ROUND);
    const picked = seeds.filter((_, index) => index % step === 0);
    let best: { pattern: Pattern; taken: ChangePart[] } | undefined;
    for (const pattern of new Set(picked.flatMap(({ part, bindings }) => patternsOf(part.json, bindings)))) {
      const matches = matcherOf(pattern);
      const covered = remaining.filter(({ part, bindings }) => matches(part.json, bindings)).map(({ part }) => part);
      if (covered.length <= (best?.taken.length ?? 1)) continue;
      // If most instances with a text do not match the pattern, the few that do match it by chance.
      const fitting = countBy(covered, ({ json }) => json);
      const texts = [...fitting].filter(([json, fits]) => fits * 2 >= (counts.get(json) as number));
      const explained = new Set(texts.map(([json]) => json));
      const taken = covered.filter((part) => explained.has(part.json));
      if (explained.size >= least && taken.length > (best?.taken.length ?? 1)) best = { pattern, taken };
      if (taken.length === remaining.length) break;
    }
    if (best) for (const part of best.taken) Object.assign(part, { pattern: best.pattern, isEdited: withEdited });
    const tried = new Set(best ? [] : picked.map(({ part }) => part.json));
    remaining = remaining.filter(({ part }) => part.pattern === part.json);
    seeds = seeds.filter(({ part }) => part.pattern === part.json && !tried.has(part.json));
  }
}

function containsAny(json: string, bindings: Bindings): boolean {
  for (const text of bindings.values()) if (json.includes(text)) return true;
  return false;
}

export function countBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** The placeholders for the old or the new side of an instance's changes, computed on first use. */
export function bindingsOf(facts: InstanceFacts, side: 'oldValues' | 'newValues'): (withEdited: boolean) => Bindings {
  const known: Bindings[] = [];
  return (withEdited) => {
    const isAll = withEdited || facts.oldValues === facts.newValues;
    known[Number(isAll)] ??= collectBindings(facts, facts[side], isAll);
    return known[Number(isAll)] as Bindings;
  };
}

function collectBindings(facts: InstanceFacts, values: unknown, isAll: boolean): Bindings {
  const { id, namespace, oldValues, newValues } = facts;
  const [cluster = '', , name = ''] = id.split('/');
  const bindings = new Map([['name', escapeText(name)]]);
  if (namespace) bindings.set('namespace', escapeText(namespace));
  bindings.set('cluster', escapeText(cluster));
  const visit = (value: unknown, path: FieldPath): void => {
    if (typeof value === 'object') {
      for (const [key, item] of Object.entries(value ?? {})) visit(item, [...path, Array.isArray(value) ? +key : key]);
    } else if (value !== undefined && value !== '' && value !== HIDDEN) {
      if (!isAll && valueAt(oldValues, path) !== valueAt(newValues, path)) return;
      bindings.set(escapeText(formatPath(['values', ...path])), escapeText(String(value)));
    }
  };
  visit(values, []);
  return bindings;
}

export function escapeText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The ways to write a JSON text with placeholders, simplest first. There are several, since a match may be chance. */
export function patternsOf(json: string, bindings: Bindings): Pattern[] {
  const found = [...bindings].filter((binding) => json.includes(binding[1]) && substitute(json, [binding]) !== json);
  const longest = [...found].sort((a, b) => b[1].length - a[1].length);
  let choices: [string, string][][] = [[]];
  for (const binding of found.filter((it) => longest.indexOf(it) < MAX_COMBINED)) {
    choices = [...choices, ...choices.map((choice) => [...choice, binding])];
  }
  choices = [...found.map((binding) => [binding]), ...choices.filter((choice) => choice.length > 1), found];
  const totalLength = (choice: [string, string][]): number => choice.reduce((sum, [, text]) => sum + text.length, 0);
  choices.sort((a, b) => a.length - b.length || totalLength(b) - totalLength(a));
  const patterns = choices.map((choice) => substitute(json, choice));
  return [...new Set(patterns)].filter((pattern) => pattern !== json);
}

/** Returns a test of whether the pattern, filled in for an instance, gives exactly its text. */
export function matcherOf(pattern: Pattern): (json: string, bindings: Bindings) => boolean {
  const parts = pattern.split(MARK).map((part, index) => (index % 2 === 1 && part[0] === BARE ? part.slice(1) : part));
  return (json, bindings) => {
    let at = 0;
    for (let index = 0; index < parts.length; index++) {
      const text = index % 2 === 0 ? parts[index] : bindings.get(parts[index] as string);
      if (text === undefined || !json.startsWith(text, at)) return false;
      at += text.length;
    }
    return at === json.length;
  };
}

/** Parses a pattern into a value, with each placeholder as `<label>`. */
export function readPattern(pattern: Pattern): unknown {
  const showLabel = (label: string): string => (label[0] === BARE ? `"<${label.slice(1)}>"` : `<${label}>`);
  const parts = pattern.split(MARK).map((part, index) => (index % 2 === 0 ? part : showLabel(part)));
  return JSON.parse(parts.join(''));
}

function substitute(json: string, bindings: readonly [string, string][]): Pattern {
  const longestFirst = [...bindings].sort((a, b) => b[1].length - a[1].length);
  return json.replace(TOKEN, (token) => {
    if (token[0] === '"') {
      const plain = longestFirst.filter(([, text]) => token.includes(text));
      return plain.length === 0 ? token : `"${substituteWords(JSON.parse(token) as string, plain)}"`;
    }
    const label = longestFirst.find(([, text]) => text === token)?.[0];
    return label === undefined ? token : MARK + BARE + label + MARK;
  });
}

/** Replaces whole words only, so that `web` is not found in `webhook`. */
function substituteWords(text: string, [binding, ...others]: readonly [string, string][]): string {
  if (binding === undefined) return escapeText(text);
  const word = JSON.parse(`"${binding[1]}"`) as string;
  let pattern = '';
  let start = 0;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, Math.max(at + 1, start))) {
    if (WORD.test(text[at - 1] ?? '') || WORD.test(text[at + word.length] ?? '')) continue;
    pattern += substituteWords(text.slice(start, at), others) + MARK + binding[0] + MARK;
    start = at + word.length;
  }
  return pattern + substituteWords(text.slice(start), others);
}
