import { isDeepStrictEqual } from 'node:util';
import { isVariable, keysOf, type Leaf, type NameHint, type Piece, type Variable } from './draft';
import type { Instance } from './match-objects';
import { nameHintAt } from './name-variables';
import { allStrings, everyInstance, firstOf, isConstant, mapEach, mostCommon, type PerInstance } from './per-instance';
import { type Segment, splitAtWord, splitIntoSegments, type TextPart, trimShared } from './split-text';

/** A piece of a string, or a rest that matches nothing known and needs a new variable. */
type PieceOrRest = Piece | { readonly rest: PerInstance<string> };

const NAMING_FIELD =
  /(?:^|\/)(?:metadata\/name|(?:labels|matchLabels|selector)\/.*|\w+(?:Ref|Map)\/name|service\/name|subjects\/name|(?:secret|service|claim|serviceAccount)Name)$/;

/** Counts, quantities, durations and booleans, which unrelated settings often have in common. */
const COMMON_VALUE = /^(?:.?|-?\d{1,3}|\d*\.?\d+[A-Za-z]{1,2}|\d+\.\d+|true|false|yes|no|on|off|enabled|disabled)$/i;
const RELATED_NAMES = [/port$/i, /(?:tag|version)$/i];

/** Gives every leaf its content. Leaves that vary in the same way share one variable. */
export class VariableFinder {
  private readonly known: Variable[] = [];
  private readonly recurringMiddles = new Set<string>();

  constructor(private readonly instances: readonly Instance[]) {}

  fill(leaves: readonly Leaf[]): void {
    const texts = new Map<Leaf, TextPart[]>();
    for (const leaf of leaves) {
      const { values, location } = leaf;
      if (leaf.content !== undefined) continue;
      if (allStrings(values)) {
        leaf.content = this.nameOrNamespaceIn(leaf, values);
        if (leaf.content === undefined && !isConstant(values)) texts.set(leaf, splitIntoSegments(location, values));
      } else if (!isConstant(values)) {
        const hint = nameHintAt(location);
        leaf.content = this.variableFor(values, hint);
        leaf.content.uses.push({ location, hint });
      }
    }
    // Short values go first, so that they are known variables when the longer ones that contain them are split.
    const segments = [...texts.values()].flat().filter((segment) => typeof segment !== 'string');
    const lengths = new Map(segments.map((segment) => [segment, meanLength(segment.values)]));
    segments.sort((a, b) => (lengths.get(a) as number) - (lengths.get(b) as number));
    this.findRecurringMiddles(segments);
    const pieces = new Map(segments.map((segment) => [segment, this.piecesOf(segment)]));
    for (const [leaf, parts] of texts) {
      const content = parts.flatMap((part) => (typeof part === 'string' ? part : (pieces.get(part) as Piece[])));
      leaf.content = content.filter((piece) => piece !== '');
    }
  }

  /** Recognizes the namespace, or the name, by the kind of field. This works even with no other instance to compare. */
  private nameOrNamespaceIn({ location }: Leaf, values: PerInstance<string>): Piece[] | undefined {
    const field = keysOf(location).join('/');
    const isNamespace =
      /(?:^|\/)namespace$/.test(field) || (location.object.kind === 'Namespace' && field === 'metadata/name');
    const isOwn = everyInstance(values, (text, index) => text === this.instances[index]?.namespace);
    if (isNamespace && isOwn) return [{ type: 'namespace' }];
    if (values.size > 1 || !NAMING_FIELD.test(field)) return undefined;
    const [index = 0] = values.keys();
    const pieces = splitAtWord(firstOf(values), this.instances[index]?.name ?? '');
    return pieces.flatMap((piece): Piece[] => [{ type: 'name' }, piece]).slice(1);
  }

  /** Finds text that varies in the same way inside different strings, such as a prefix of all names. */
  private findRecurringMiddles(segments: readonly Segment[]): void {
    const surroundings = new Map<string, string>();
    for (const { values } of segments) {
      const [prefix, middle, suffix] = trimShared(values);
      const [key, around] = [keyOf(middle), `${prefix}\n${suffix}`];
      if ((surroundings.get(key) ?? around) !== around && meanLength(middle) >= 2) this.recurringMiddles.add(key);
      surroundings.set(key, around);
    }
  }

  private piecesOf({ values, location, hint }: Segment): Piece[] {
    let parts = this.splitAtKnown(values, hint);
    if (parts.filter(isRest).length > 1) parts = [{ rest: values }];
    const isWhole = parts.length === 1;
    const pieces = parts.flatMap((part): Piece[] => {
      if (!isRest(part)) return [part];
      const [prefix, middle, suffix] = trimShared(part.rest);
      if (isWhole && !this.recurringMiddles.has(keyOf(middle))) return [this.variableFor(values, hint)];
      return [prefix, this.variableFor(middle, hint), suffix];
    });
    const kept = pieces.filter((piece) => piece !== '');
    const own = kept.length === 1 ? hint : fragmentHint(hint, kept, keysOf(location).join('/') === 'metadata/name');
    for (const { uses } of kept.filter(isVariable)) uses.push({ location, hint: own });
    return kept;
  }

  /** Splits strings at the name, the namespace or a known variable, whichever is longest. */
  private splitAtKnown(values: PerInstance<string>, hint: NameHint): PieceOrRest[] {
    if (isConstant(values)) return [firstOf(values)];
    let best: { piece: Piece; pieces: PerInstance<string[]>; length: number } | undefined;
    const consider = (piece: Piece, valueFor: (index: number) => unknown): void => {
      const wordOf = (index: number): string => String(valueFor(index));
      if (!everyInstance(values, (text, index) => text.includes(wordOf(index)))) return;
      const words = mapEach(values, (_text, index) => wordOf(index));
      const length = meanLength(words);
      if (length <= (best?.length ?? 0) || isConstant(words)) return;
      const pieces = splitEvenly(values, words);
      if (pieces === undefined || (isVariable(piece) && !isSameSetting(piece, values, hint))) return;
      best = { piece, pieces, length };
    };
    for (const type of ['name', 'namespace'] as const) consider({ type }, (index) => this.instances[index]?.[type]);
    for (const variable of this.known) {
      const isWord = (value: unknown): boolean => typeof value === 'string' || Number.isSafeInteger(value);
      const isInAll = everyInstance(values, (_text, index) => variable.values.has(index));
      if (isInAll && everyInstance(variable.values, isWord)) consider(variable, (index) => variable.values.get(index));
    }
    if (best === undefined) return [{ rest: values }];
    const { piece, pieces } = best;
    const between = firstOf(pieces).map((_text, at) => mapEach(pieces, (own) => own[at]));
    return between.flatMap((own) => [piece, ...this.splitAtKnown(own, hint)]).slice(1);
  }

  private variableFor(values: PerInstance, hint: NameHint): Variable {
    const found = this.known.find(
      (variable) =>
        everyInstance(values, (value, index) => isDeepStrictEqual(value, variable.values.get(index))) &&
        isSameSetting(variable, values, hint),
    );
    if (found !== undefined) return found;
    const variable: Variable = { kind: 'value', values, uses: [] };
    this.known.push(variable);
    return variable;
  }
}

/** Splits each text at its word into the same number of pieces. Undefined if a text lacks its word. */
function splitEvenly(values: PerInstance<string>, words: PerInstance<string>): PerInstance<string[]> | undefined {
  const pieces = mapEach(values, (text, index) => splitAtWord(text, words.get(index) as string));
  const fewest = [...pieces.values()].reduce((least, own) => Math.min(least, own.length), Number.POSITIVE_INFINITY);
  if (fewest < 2) return undefined;
  // An instance named `web` has its name twice in `web-web`.
  return mapEach(pieces, (own, index) => [...own.slice(0, fewest - 1), own.slice(fewest - 1).join(words.get(index))]);
}

/** A variable that is only part of a string gets a low rank, so that any other use names it first. */
function fragmentHint(hint: NameHint, pieces: readonly Piece[], isName: boolean): NameHint {
  if (!isName) return { ...hint, rank: hint.rank - 5 };
  return { ...hint, word: isVariable(pieces[0] as Piece) ? 'namePrefix' : 'nameSuffix', rank: -1 };
}

function isRest(part: PieceOrRest): part is { readonly rest: PerInstance<string> } {
  return typeof part !== 'string' && 'rest' in part;
}

function meanLength(values: PerInstance<string>): number {
  return [...values.values()].reduce((sum, text) => sum + text.length, 0) / values.size;
}

function keyOf(values: PerInstance<string>): string {
  return JSON.stringify([...values].sort(([a], [b]) => a - b));
}

/** Whether a variable that equals a field in these instances is really the same setting, and not a coincidence. */
function isSameSetting(variable: Variable, instances: PerInstance, hint: NameHint): boolean {
  const shared = [...instances.keys()].map((index) => variable.values.get(index));
  const { count, distinct } = mostCommon(shared);
  if (distinct < 2 || typeof shared[0] === 'boolean') return false;
  if (distinct >= 3 && shared.length - count >= 4) return true;
  if (shared.some((value) => typeof value === 'object' || !COMMON_VALUE.test(String(value)))) return true;
  const isRelated = (other: NameHint): boolean =>
    (other.word === hint.word && hint.rank >= 3) ||
    RELATED_NAMES.some((pattern) => pattern.test(other.word) && pattern.test(hint.word));
  return variable.uses.some((use) => isRelated(use.hint));
}
