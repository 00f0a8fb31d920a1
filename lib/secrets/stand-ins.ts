import { isDeepStrictEqual, types } from 'node:util';
import { type FieldPath, isMap, setOwn } from '../core/data';
import type { Mark } from './marks';
import { declaresKey, type Schema, schemasAt, unwrapped } from './schema-parts';

/** A marked value among an instance's values. */
export interface MarkedValue {
  readonly path: FieldPath;
  readonly mark: Mark;
  readonly value: unknown;
  /** Those that describe it, unwrapped. They give a choice's other options, and the keys that are not data. */
  readonly schemas: readonly Schema[];
}

/** What to use in place of some marked values. */
export type StandIns = ReadonlyMap<MarkedValue, unknown>;

/** A stand-in is `alike` in length and punctuation, so that code can still parse it, or `unlike` in both. */
type Style = 'alike' | 'unlike';

/** Each character becomes the next of its run, so that hex stays hex, and a number keeps its digits and its size. */
const RUNS = ['123456789', '01', 'abcdef', 'ghijklmnopqrstuvwxyz', 'ABCDEF', 'GHIJKLMNOPQRSTUVWXYZ'];
const MAX_ATTEMPTS_PER_VALUE = 32;
const ONE_YEAR_AND_A_BIT = 34_218_061_001;

export function standInsFor(marked: readonly MarkedValue[], style: Style = 'alike'): StandIns {
  return new Map(marked.map((one) => [one, new Variation(style).of(one)]));
}

/** A copy of the values with the stand-ins in their places. */
export function withStandIns<Values>(values: Values, marked: readonly MarkedValue[], standIns: StandIns): Values {
  const replaced = marked.filter((one) => standIns.has(one));
  return replaced.reduce((copy, one) => withValueAt(copy, one.path, standIns.get(one)), values);
}

export function withValueAt<Root>(root: Root, [key, ...rest]: FieldPath, value: unknown): Root {
  if (key === undefined) return value as Root;
  if (Array.isArray(root)) return root.map((item, at) => (at === key ? withValueAt(item, rest, value) : item)) as Root;
  if (!isMap(root)) return root;
  return { ...root, [key]: withValueAt(root[key], rest, value) };
}

/**
 * Runs some code with other values in place of the marked ones. `attempt` says whether the code took them. If it
 * insists on a prefix or a syntax, ever smaller parts of a value are changed. Gives the values for which it took nothing.
 */
export function tryStandIns(marked: readonly MarkedValue[], attempt: (standIns: StandIns) => boolean): MarkedValue[] {
  const [tookAlike, tookUnlike] = [attempt(standInsFor(marked)), attempt(standInsFor(marked, 'unlike'))];
  const isAlone = marked.length === 1;
  return marked.filter((one) => {
    const whole = new Variation('unlike');
    const unlike = whole.of(one);
    if (whole.isOpaque) return true;
    // Such as an empty text or a literal, which holds nothing to give away.
    if (isDeepStrictEqual(unlike, one.value)) return false;
    let isTaken = tookUnlike || (!isAlone && attempt(new Map([[one, unlike]])));
    const ranges: [number, number][] = [[0, whole.position]];
    for (const [index, [from, to]] of ranges.entries()) {
      if (index >= MAX_ATTEMPTS_PER_VALUE) break;
      const standIn = new Variation('alike', from, to).of(one);
      if (isDeepStrictEqual(standIn, one.value)) continue;
      if (tookAlike || (!(isAlone && index === 0) && attempt(new Map([[one, standIn]])))) isTaken = true;
      else if (to - from > 1) ranges.push([from, (from + to) >> 1], [(from + to) >> 1, to]);
    }
    return !isTaken;
  });
}

/** Changes a value, or only the characters and other scalars that are in a range of all that it holds. */
class Variation {
  position = 0;
  /** Whether it met an object of a class whose contents it cannot change. */
  isOpaque = false;

  constructor(
    private readonly style: Style,
    private readonly from = 0,
    private readonly to = Number.POSITIVE_INFINITY,
  ) {}

  of({ value, schemas }: Pick<MarkedValue, 'value' | 'schemas'>): unknown {
    if (value === null || value === undefined) return value;
    const choices = schemas.flatMap((schema) => [...(schema._zod.values ?? [])]).filter((choice) => choice != null);
    if (choices.includes(value as string)) {
      const step = this.style === 'alike' ? 1 : -1;
      return this.#takesNext() ? choices.at((choices.indexOf(value as string) + step) % choices.length) : value;
    }
    if (typeof value === 'string') return this.#text(value);
    if (typeof value === 'boolean') return this.#takesNext() ? !value : value;
    if (typeof value === 'number') return Number(this.#digits(value));
    if (typeof value === 'bigint') return BigInt(this.#digits(value));
    const child = (item: unknown, key: string | number): unknown =>
      this.of({ value: item, schemas: unwrapped(schemasAt(schemas, key)) });
    if (Array.isArray(value)) return value.map(child);
    if (!isMap(value)) return this.#object(value);
    const map = {};
    for (const [key, item] of Object.entries(value)) {
      setOwn<unknown>(map, declaresKey(schemas, key) ? key : this.#text(key), child(item, key));
    }
    return map;
  }

  /** What transforms commonly make. */
  #object(value: unknown): unknown {
    const plain = (item: unknown): unknown => this.of({ value: item, schemas: [] });
    if (types.isDate(value)) return this.#takesNext() ? new Date(value.getTime() + ONE_YEAR_AND_A_BIT) : value;
    if (types.isUint8Array(value)) return value.map((byte) => (this.#takesNext() ? byte + 1 : byte));
    if (types.isSet(value)) return new Set(plain([...value]) as unknown[]);
    if (types.isMap(value)) return new Map(plain([...value]) as [unknown, unknown][]);
    if (value instanceof URL) {
      const href = value.protocol + this.#text(value.href.slice(value.protocol.length));
      return URL.canParse(href) ? new URL(href) : value;
    }
    this.isOpaque = true;
    return value;
  }

  #text(text: string): string {
    // An escape such as \n or %2F is left whole, since code may decode it.
    const changed = text.replace(/\\\w|%[\da-f]{2}|\S/giu, (character) => {
      if (!this.#takesNext()) return character;
      const next = nextOf(character);
      return this.style === 'unlike' && next === character ? 'q' : next;
    });
    return this.style === 'unlike' && text !== '' ? `${changed}q7` : changed;
  }

  #digits(value: number | bigint): string {
    const changed = String(value).replace(/\d/g, (digit) => (this.#takesNext() ? nextOf(digit) : digit));
    return this.style === 'alike' ? changed : value > 1000 ? '7' : '54321';
  }

  #takesNext(): boolean {
    return this.position++ >= this.from && this.position <= this.to;
  }
}

/** What a stand-in has in place of a character. */
export function nextOf(character: string): string {
  if ((character.codePointAt(0) ?? 0) > 127) return character === 'é' ? 'è' : 'é';
  const run = character.length === 1 ? RUNS.find((one) => one.includes(character)) : undefined;
  return run?.[(run.indexOf(character) + 1) % run.length] ?? character;
}
