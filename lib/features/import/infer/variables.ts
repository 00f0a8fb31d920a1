import { type Cells, everyCell, firstCell, isConstant, isSame, isText, mapCells } from './cells';
import { isVariable, type Piece, type Slot, type Variable } from './draft';
import { covers, isSameSetting } from './evidence';
import type { Identity } from './identities';
import { type Hint, hintAt, keysOf } from './place';
import { type Span, spansOf } from './texts';
import { splitAtWord, trimShared } from './words';

/** A piece of text, or a stretch that nothing known explains. */
type Cut = Piece | { readonly rest: Cells<string> };

const NAMING_FIELD =
  /(?:^|\/)(?:metadata\/name|(?:labels|matchLabels|selector)\/.*|\w+(?:Ref|Map)\/name|service\/name|subjects\/name|(?:secret|service|claim|serviceAccount)Name)$/;

/** Gives every slot its content, with one variable for each value that recurs. */
export class Variables {
  private readonly known: Variable[] = [];
  private readonly recurringCores = new Set<string>();

  constructor(private readonly identities: readonly Identity[]) {}

  fill(slots: readonly Slot[]): void {
    const texts = new Map<Slot, (string | Span)[]>();
    for (const slot of slots) {
      const { cells, place } = slot;
      if (slot.content !== undefined) continue;
      if (isText(cells)) {
        slot.content = this.ownIdentity(slot, cells);
        if (slot.content === undefined && !isConstant(cells)) texts.set(slot, spansOf(slot, cells));
      } else if (!isConstant(cells)) {
        const hint = hintAt(place);
        slot.content = this.variableFor(cells, hint);
        slot.content.uses.push({ place, hint });
      }
    }
    // Short values first, so that they are known when the longer ones that hold them are cut.
    const spans = [...texts.values()].flat().filter((span) => typeof span !== 'string');
    const lengths = new Map(spans.map((span) => [span, meanLength(span.cells)]));
    spans.sort((a, b) => (lengths.get(a) as number) - (lengths.get(b) as number));
    this.findRecurringCores(spans);
    const pieces = new Map(spans.map((span) => [span, this.explain(span)]));
    for (const [slot, parts] of texts) {
      const content = parts.flatMap((part) => (typeof part === 'string' ? part : (pieces.get(part) as Piece[])));
      slot.content = content.filter((piece) => piece !== '');
    }
  }

  /** Where instances give no contrast, only a field's meaning shows that it holds the name or namespace. */
  private ownIdentity({ place }: Slot, cells: Cells<string>): Piece[] | undefined {
    const field = keysOf(place).join('/');
    const isNamespace =
      /(?:^|\/)namespace$/.test(field) || (place.object.kind === 'Namespace' && field === 'metadata/name');
    const isOwn = everyCell(cells, (text, index) => text === this.identities[index]?.namespace);
    if (isNamespace && isOwn) return [{ type: 'namespace' }];
    if (cells.size > 1 || !NAMING_FIELD.test(field)) return undefined;
    const [index = 0] = cells.keys();
    const pieces = splitAtWord(firstCell(cells), this.identities[index]?.name ?? '');
    return pieces.flatMap((piece): Piece[] => [{ type: 'name' }, piece]).slice(1);
  }

  /** Finds what differs in the same way inside different texts, such as a prefix of all names. */
  private findRecurringCores(spans: readonly Span[]): void {
    const frames = new Map<string, string>();
    for (const { cells } of spans) {
      const [prefix, core, suffix] = trimShared(cells);
      const [key, frame] = [keyOf(core), `${prefix}\n${suffix}`];
      if ((frames.get(key) ?? frame) !== frame && meanLength(core) >= 2) this.recurringCores.add(key);
      frames.set(key, frame);
    }
  }

  private explain({ cells, place, hint }: Span): Piece[] {
    let cuts = this.cut(cells, hint);
    const rests = cuts.filter(isRest).length;
    if (rests > 1) cuts = [{ rest: cells }];
    const isWhole = cuts.length === 1;
    const pieces = cuts.flatMap((cut): Piece[] => {
      if (!isRest(cut)) return [cut];
      const [prefix, core, suffix] = trimShared(cut.rest);
      if (isWhole && !this.recurringCores.has(keyOf(core))) return [this.variableFor(cells, hint)];
      return [prefix, this.variableFor(core, hint), suffix];
    });
    const kept = pieces.filter((piece) => piece !== '');
    const own = kept.length === 1 ? hint : fragmentHint(hint, kept, keysOf(place).join('/') === 'metadata/name');
    for (const { uses } of kept.filter(isVariable)) uses.push({ place, hint: own });
    return kept;
  }

  /** Cuts text at the name, the namespace or a known variable, whichever is longest. */
  private cut(cells: Cells<string>, hint: Hint): Cut[] {
    if (isConstant(cells)) return [firstCell(cells)];
    let best: { piece: Piece; pieces: Cells<string[]>; length: number } | undefined;
    const consider = (piece: Piece, valueFor: (index: number) => unknown): void => {
      const wordOf = (index: number): string => String(valueFor(index));
      if (!everyCell(cells, (text, index) => text.includes(wordOf(index)))) return;
      const words = mapCells(cells, (_text, index) => wordOf(index));
      const length = meanLength(words);
      if (length <= (best?.length ?? 0) || isConstant(words)) return;
      const pieces = splitAlike(cells, words);
      if (pieces === undefined || (isVariable(piece) && !isSameSetting(piece, cells, hint))) return;
      best = { piece, pieces, length };
    };
    for (const type of ['name', 'namespace'] as const) consider({ type }, (index) => this.identities[index]?.[type]);
    for (const variable of this.known) {
      const isWord = (value: unknown): boolean => typeof value === 'string' || Number.isSafeInteger(value);
      if (!covers(variable, cells) || !everyCell(variable.cells, isWord)) continue;
      consider(variable, (index) => variable.cells.get(index));
    }
    if (best === undefined) return [{ rest: cells }];
    const { piece, pieces } = best;
    const between = firstCell(pieces).map((_text, at) => mapCells(pieces, (own) => own[at]));
    return between.flatMap((own) => [piece, ...this.cut(own, hint)]).slice(1);
  }

  private variableFor(cells: Cells, hint: Hint): Variable {
    const found = this.known.find(
      (variable) =>
        everyCell(cells, (value, index) => isSame(value, variable.cells.get(index))) &&
        isSameSetting(variable, cells, hint),
    );
    if (found !== undefined) return found;
    const variable: Variable = { kind: 'value', cells, uses: [] };
    this.known.push(variable);
    return variable;
  }
}

/** Splits each text at its word, if that gives them all the same number of pieces. */
function splitAlike(cells: Cells<string>, words: Cells<string>): Cells<string[]> | undefined {
  const pieces = mapCells(cells, (text, index) => splitAtWord(text, words.get(index) as string));
  const fewest = [...pieces.values()].reduce((least, own) => Math.min(least, own.length), Number.POSITIVE_INFINITY);
  if (fewest < 2) return undefined;
  // An instance named `web` has its name twice in `web-web`.
  return mapCells(pieces, (own, index) => [...own.slice(0, fewest - 1), own.slice(fewest - 1).join(words.get(index))]);
}

/** A part of a text is named after the text only if nothing names it better. */
function fragmentHint(hint: Hint, pieces: readonly Piece[], isName: boolean): Hint {
  if (!isName) return { ...hint, rank: hint.rank - 5 };
  return { ...hint, word: isVariable(pieces[0] as Piece) ? 'namePrefix' : 'nameSuffix', rank: -1 };
}

function isRest(cut: Cut): cut is { readonly rest: Cells<string> } {
  return typeof cut !== 'string' && 'rest' in cut;
}

function meanLength(cells: Cells<string>): number {
  return [...cells.values()].reduce((sum, text) => sum + text.length, 0) / cells.size;
}

function keyOf(cells: Cells<string>): string {
  return JSON.stringify([...cells].sort(([a], [b]) => a - b));
}
