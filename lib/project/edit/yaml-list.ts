import type { CST, Document, ParsedNode, YAMLSeq } from 'yaml';
import { fail } from '../../core/errors';
import { bomOf, lineAt, withoutBom } from '../../formats/text';
import { loadYaml } from '../../formats/yaml-reader';

/** Offsets in a text: the first character, and the one after the last. */
type Range = readonly [start: number, end: number];

/** A YAML or JSON list without the named entries, and with every other byte. Null when no entry is left. */
export function removeFromYamlList(text: string, file: string, names: ReadonlySet<unknown>): string | null {
  const documents = findEntries(text);
  const leaves = (entry: ListEntry): boolean => names.has(entry.name);
  if (documents.every((entries) => entries.every(leaves))) return null;

  const cuts: Range[] = [];
  for (const entries of documents) {
    const leaving = entries.filter(leaves);
    if (leaving.length === 0) continue;
    if (text.includes('*')) requireUnusedAnchors(text, file, leaving, entries);
    for (const { range, comma } of leaving) cuts.push(range, ...(comma ? [comma] : []));
    // JSON allows no comma after what is now the last entry.
    const stray = entries.findLast((entry) => !leaves(entry))?.comma;
    if (stray && entries.at(-1)?.comma === undefined) cuts.push(stray);
  }
  return cutRanges(text, cuts);
}

function requireUnusedAnchors(text: string, file: string, leaving: ListEntry[], entries: ListEntry[]): void {
  const owners = new Map<string, ListEntry>();
  const isLeaving = new Set(leaving);
  for (const entry of entries) {
    loadYaml().visit(entry.node, {
      Value(_key, { anchor }): void {
        if (anchor !== undefined) owners.set(anchor, entry);
      },
      Alias(_key, { source, range }): void {
        const owner = owners.get(source);
        if (owner === undefined || !isLeaving.has(owner) || isLeaving.has(entry)) return;
        fail(`"${entry.name}" uses the anchor &${source}, which would go with the entry "${owner.name}"`, {
          file,
          line: lineAt(text, range?.[0] ?? 0),
          hint: `Move &${source} and what it marks to this line, in place of *${source}, and run the command again.`,
        });
      },
    });
  }
}

/** An entry of a YAML list, taken out to be a file of its own. */
interface LiftedEntry {
  /** As it was written. It may mean something else alone, as with an alias, so read it back before trusting it. */
  readonly text: string;
  readonly comments: readonly string[];
}

export function liftEntry(list: string, name: string): LiftedEntry | undefined {
  const entry = findEntries(list)
    .flat()
    .find((candidate) => candidate.name === name);
  if (entry === undefined) return undefined;
  const { range, dash, node } = entry;
  const written = list.slice(...range);
  const comments = [...new (loadYaml().Lexer)().lex(written)].filter((token, index, all) => {
    // The lexer puts U+001F before a scalar's text, which in a block may start like a comment.
    return token.startsWith('#') && all[index - 1] !== '\x1f';
  });
  if (dash === undefined) return { text: written, comments };

  const column = node.range[0] - lineStart(list, node.range[0]);
  const undashed = `${list.slice(range[0], dash)} ${list.slice(dash + 1, range[1])}`;
  return { text: undashed.replace(new RegExp(`^ {1,${Math.max(1, column)}}`, 'gm'), ''), comments };
}

/** One instance in the text of a YAML or JSON list. */
interface ListEntry {
  readonly name: unknown;
  readonly document: Document.Parsed;
  readonly node: ParsedNode;
  /** Its text, with its own comments. */
  readonly range: Range;
  /** In a `- ` list, where its dash is. */
  readonly dash?: number;
  /** In a `[ ]` list, the comma after it with the spaces that follow. */
  readonly comma?: Range;
}

const COMMENT = /^[ \t]*#/;
const DOCUMENT_MARKER = /^(?:---|\.\.\.)(?:\s|$)/;
/** An editor's setting, or an entry that was commented out: neither is about the entry below. */
const FOREIGN_COMMENT = /^[ \t]*#[ \t]*(?:yaml-language-server:|-[ \t]+(?:\{|\w+:))/m;

/** The entries of each document. A document that is a map is one entry. */
export function findEntries(text: string): ListEntry[][] {
  const { isMap, isSeq, parseAllDocuments } = loadYaml();
  // The parser counts a byte-order mark as indentation in places; a line break keeps the offsets without that.
  const source = bomOf(text) ? `\n${withoutBom(text)}` : text;
  const options = { schema: 'failsafe', merge: true, keepSourceTokens: true, uniqueKeys: false } as const;
  return parseAllDocuments(source, options).map((document) => {
    const { contents } = document;
    if (isSeq(contents)) return (contents.flow ? flowEntries : blockEntries)(text, document, contents);
    if (!isMap(contents)) return [];
    const name = nameOf(contents, document);
    const start = lineStart(text, contents.range[0]);
    const from = document.directives.docStart ? document.range[0] : withComments(text, start, 0, name);
    return [{ name, document, node: contents, range: [from, blockEnd(text, start, text.length, -1)] }];
  });
}

function blockEntries(text: string, document: Document.Parsed, list: YAMLSeq.Parsed): ListEntry[] {
  const dashes = (list.srcToken as CST.BlockSequence).items.flatMap(
    ({ start }) => start.find((token) => token.type === 'seq-item-ind')?.offset ?? [],
  );
  let floor = 0;
  return list.items.map((node, index) => {
    const dash = dashes[index] as number;
    const start = lineStart(text, dash);
    const next = dashes[index + 1];
    const name = nameOf(node, document);
    const from = withComments(text, start, floor, name);
    floor = blockEnd(text, start, next === undefined ? text.length : lineStart(text, next), dash - start);
    return { name, document, node, dash, range: [from, floor] };
  });
}

function flowEntries(text: string, document: Document.Parsed, list: YAMLSeq.Parsed): ListEntry[] {
  const tokens = (list.srcToken as CST.FlowCollection).items;
  let floor = list.range[0];
  return list.items.map((node, index) => {
    const name = nameOf(node, document);
    const start = tokens[index]?.start.find(({ type }) => type === 'anchor' || type === 'tag')?.offset ?? node.range[0];
    const end = node.range[1];
    const commaAt = tokens[index + 1]?.start.find(({ type }) => type === 'comma')?.offset;
    const comma = commaAt === undefined ? undefined : ([commaAt, afterSpaces(text, commaAt + 1)] as const);
    const rest = /[ \t]*,?[ \t]*(?:#.*)?\r?\n/y;
    rest.lastIndex = end;
    const hasOwnLines = rest.test(text) && text.slice(lineStart(text, start), start).trim() === '';
    const range: Range = hasOwnLines
      ? [withComments(text, lineStart(text, start), floor, name), rest.lastIndex]
      : [start, end];
    floor = range[1];
    return { name, document, node, range, comma };
  });
}

/** Spaces before a comment stay, since it needs one. */
function afterSpaces(text: string, offset: number): number {
  let end = offset;
  while (text[end] === ' ' || text[end] === '\t') end++;
  return text[end] === '#' ? offset : end;
}

/** The end of a block's last line: its content, or a comment that is indented under it. */
function blockEnd(text: string, start: number, limit: number, column: number): number {
  let end = lineEnd(text, start);
  let isUnbroken = true;
  for (let at = end; at < limit; at = lineEnd(text, at)) {
    const line = text.slice(at, lineEnd(text, at));
    if (DOCUMENT_MARKER.test(line)) break;
    if (line.trim() === '') continue;
    isUnbroken = !COMMENT.test(line) || (isUnbroken && line.indexOf('#') > column);
    if (isUnbroken) end = at + line.length;
  }
  return end;
}

/** Moves a line's start up over the comments that touch it. Those that open the file are its title, unless they name the entry. */
function withComments(text: string, start: number, floor: number, name: unknown): number {
  const top = lineStart(text, 0);
  let from = start;
  while (from > Math.max(floor, top)) {
    const above = lineStart(text, from - 1);
    const line = text.slice(above, from);
    if (above < floor || !COMMENT.test(line)) break;
    if (FOREIGN_COMMENT.test(line)) {
      if (!line.includes('yaml-language-server:')) return start;
      break;
    }
    from = above;
  }
  const opensFile = text.slice(top, from).replace(/^#.*yaml-language-server:.*\r?\n/, '') === '';
  const words = text.slice(from, start).toLowerCase();
  return opensFile && !words.split(/[^a-z0-9-]+/).includes(String(name)) ? start : from;
}

function nameOf(node: ParsedNode, document: Document.Parsed): unknown {
  const own = loadYaml().isMap(node) ? node.get('name') : undefined;
  return typeof own === 'string' ? own : (node?.toJS(document) as { name?: unknown } | null)?.name;
}

/** The text without the ranges, which may overlap. */
function cutRanges(text: string, ranges: readonly Range[]): string {
  let kept = '';
  let at = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (start > at) kept += text.slice(at, start);
    at = Math.max(at, end);
  }
  return kept + text.slice(at);
}

/** Where the line of an offset starts. A byte-order mark belongs to the file, not to its first line. */
export function lineStart(text: string, offset: number): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return start || bomOf(text).length;
}

/** Where the next line starts, or the text ends. */
export function lineEnd(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}
