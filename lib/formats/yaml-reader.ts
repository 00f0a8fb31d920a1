import type { Alias, CST, Document, ErrorCode, LineCounter, ParsedNode, Scalar, YAMLError, YAMLMap } from 'yaml';
import { type DataMap, type FieldPath, isMap, setOwn } from '../core/data';
import { FleetError, fail, failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { count, quote } from '../core/text';
import { describeOddSpace, findOddSpace } from './odd-spaces';
import { withoutBom } from './text';
import { limitYamlSize } from './yaml-size';

/** What differs between reading a data file and reading a manifest. */
export interface YamlRules {
  readonly maxDepth: number;
  readonly maxAliasedValues: number;
  /** In a data file, keys are text as written, and YAML that is valid but likely a mistake is refused. */
  readonly isDataFile?: boolean;
  /** For a program's output and for a frozen release, which the user cannot correct. */
  readonly allowsOddSpaces?: boolean;
  readonly hints: { readonly duplicateKey: string; readonly aliases: string };
  readScalar(node: Scalar.Parsed, key: string | undefined, report: (message: string, hint: string) => null): unknown;
}

/** The lines of a value and of the fields in it. */
export class FieldLines {
  #children: Map<string, FieldLines> | undefined;

  constructor(private readonly line = 1) {}

  /** The lines of a field, which starts at `line` unless it is known already. */
  at(key: string | number, line: number, replaces = false): FieldLines {
    this.#children ??= new Map();
    const child = (!replaces && this.#children.get(String(key))) || new FieldLines(line);
    this.#children.set(String(key), child);
    return child;
  }

  /** Takes over the fields of a merged map that this one lacks. */
  inherit(source: FieldLines): void {
    this.#children ??= new Map();
    for (const [key, child] of source.#children ?? []) if (!this.#children.has(key)) this.#children.set(key, child);
  }

  /** The line of a field, or of the nearest field around it that the file has. */
  get([key, ...rest]: FieldPath): number {
    return (key !== undefined && this.#children?.get(String(key))?.get(rest)) || this.line;
  }
}

type Pair = YAMLMap.Parsed['items'][number];

// The parser's own messages can quote the text, which may be a Secret's.
const SYNTAX_ERRORS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no known escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'an unquoted value starts with a reserved character',
  BLOCK_AS_IMPLICIT_KEY: 'an unquoted value holds ": ", or the next line is indented too far',
  MISSING_CHAR: 'a closing quote or bracket, a comma, a colon or a space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or runs over several lines',
};

let loaded: typeof import('yaml') | undefined;

/** The `yaml` package, loaded when first needed. */
export function loadYaml(): typeof import('yaml') {
  loaded ??= require('yaml') as typeof import('yaml');
  return loaded;
}

/**
 * Reads each document as plain data in which no two places share a value, and throws the problems of all of them.
 * It fills `lines`, if given, under each document's number.
 */
export function readYaml(text: string, file: string, rules: YamlRules, lines?: FieldLines): unknown[] {
  // Kubernetes ends a line at a lone CR too. Otherwise a file that opens with a comment would seem empty.
  return new YamlReader(withoutBom(text).replace(/\r(?!\n)/g, '\n'), file, rules).readDocuments(lines);
}

class YamlReader {
  private readonly yaml = loadYaml();
  private readonly lineCounter: LineCounter = new this.yaml.LineCounter();
  private readonly problems: Problem[] = [];
  private readonly anchors = new Map<string, ParsedNode>();
  /** An anchor's name can be used again, so an alias keeps the node that it meant where it was written. */
  private readonly targets = new Map<Alias, ParsedNode>();
  /** Without the spaces and empty lines at the end. */
  private readonly textLength: number;
  private openAliases = 0;
  private aliasedValues = 0;

  constructor(
    private readonly source: string,
    private readonly file: string,
    private readonly rules: YamlRules,
  ) {
    this.textLength = source.trimEnd().length;
  }

  readDocuments(lines: FieldLines | undefined): unknown[] {
    limitYamlSize(this.source, this.file, this.yaml);
    const composer = new this.yaml.Composer({ schema: 'failsafe', uniqueKeys: false });
    const documents: unknown[] = [];
    // One at a time, so that only one document's tokens are in memory.
    for (const { errors, contents } of composer.compose(this.tokens()) as Iterable<Document.Parsed>) {
      // Later errors in a document mostly follow from its first.
      if (errors[0] !== undefined) this.reportSyntax(errors[0], contents);
      else documents.push(this.readRoot(contents, lines?.at(documents.length, this.lineAt(contents?.range[0] ?? 0))));
    }
    const offset = this.rules.allowsOddSpaces ? undefined : findOddSpace(this.source, this.yaml);
    const space = offset === undefined ? undefined : describeOddSpace(this.source.charAt(offset));
    // It comes alone, since it is the likely cause of the other problems.
    if (space) fail(space.message, { file: this.file, line: this.lineAt(offset as number), hint: space.hint });
    failOnErrors(this.problems);
    return documents;
  }

  private *tokens(): Generator<CST.Token> {
    const parser = new this.yaml.Parser(this.lineCounter.addNewLine);
    this.lineCounter.addNewLine(0);
    for (const lexeme of new this.yaml.Lexer().lex(this.source)) {
      for (const token of parser.next(lexeme)) yield token;
      // This keeps the composer from overflowing the call stack. `read` counts exactly, and through aliases.
      if (parser.stack.length > this.rules.maxDepth + 3) {
        this.stop(parser.offset, this.tooDeep, 'Flatten them, or close an open bracket.');
      }
    }
    yield* parser.end();
  }

  private reportSyntax({ code, pos }: YAMLError, contents: ParsedNode | null): void {
    // The parser often takes a line that starts with a tab for more of the value above, and blames that value.
    const start = this.source.lastIndexOf('\n', pos[0] - 1) + 1;
    const tab = this.source.slice(start, pos[1] + 1).search(/(?<=^ *)\t/m);
    const mayIndentWithTabs = this.yaml.isCollection(contents) && contents.flow;
    if (code === 'TAB_AS_INDENT' || (tab >= 0 && !mayIndentWithTabs)) {
      const offset = tab < 0 ? pos[0] : start + tab;
      this.report(offset, 'not valid YAML: a tab is used to indent', 'Indent with spaces only.');
    } else {
      const reason = SYNTAX_ERRORS[code] ?? code.toLowerCase().replaceAll('_', ' ');
      this.report(pos[0], `not valid YAML: ${reason}`, 'Fix the syntax on this line or just before it.');
    }
  }

  private readRoot(root: ParsedNode | null, lines?: FieldLines): unknown {
    this.anchors.clear();
    this.targets.clear();
    // The limit of a data file counts its top level too.
    return this.read(root, this.rules.isDataFile ? 1 : 0, lines);
  }

  private read(node: ParsedNode | null, depth: number, lines?: FieldLines, key?: string): unknown {
    if (node === null) return null;
    const { yaml, rules } = this;
    const offset = node.range[0];
    if (depth > rules.maxDepth) this.stop(offset, this.tooDeep, 'Look for an alias inside its own anchor.');
    if (this.openAliases === 0) {
      if (node.anchor !== undefined) this.anchors.set(node.anchor, node);
    } else if (++this.aliasedValues > rules.maxAliasedValues) {
      this.stop(offset, `aliases expand to over ${count(rules.maxAliasedValues, 'value')}`, rules.hints.aliases);
    }
    if (yaml.isAlias(node)) return this.readAlias(node, depth, lines, key);
    if (rules.isDataFile && node.tag?.startsWith('!')) {
      return this.report(offset, 'a value starts with "!", which makes it a YAML tag', 'Quote it.');
    }
    if (rules.isDataFile && depth > 1 && this.isCutOff(node)) {
      const hint = 'If the file was cut off, restore it. To set nothing here, write null or delete the line.';
      return this.report(offset, 'the file ends where a value should follow', hint);
    }
    if (yaml.isScalar(node)) return rules.readScalar(node, key, (message, hint) => this.report(offset, message, hint));
    if (yaml.isMap(node)) return this.readMap(node, depth, lines);
    return node.items.map((item, index) => this.read(item, depth + 1, lines?.at(index, this.lineAt(item.range[0]))));
  }

  /** An empty value is null, which would bring back a default. */
  private isCutOff(node: ParsedNode): boolean {
    const [start, end] = node.range;
    const isEmptyBlock = this.yaml.isScalar(node) && node.source === '' && node.type?.startsWith('BLOCK') === true;
    return end >= this.textLength && (start === end || isEmptyBlock);
  }

  private readAlias(alias: Alias.Parsed, depth: number, lines?: FieldLines, key?: string): unknown {
    const target = this.openAliases > 0 ? this.targets.get(alias) : this.anchors.get(alias.source);
    if (target === undefined) {
      const hint = 'Define the anchor earlier in this document, or quote a value that starts with "*".';
      return this.report(alias.range[0], 'an alias names no anchor', hint);
    }
    this.targets.set(alias, target);
    this.openAliases++;
    const value = this.read(target, depth, lines, key);
    this.openAliases--;
    return value;
  }

  private readMap(node: YAMLMap.Parsed, depth: number, lines?: FieldLines): DataMap {
    const { yaml, rules } = this;
    const map: DataMap = {};
    let inherited: DataMap | undefined;
    for (const pair of node.items) {
      const offset = pair.key.range[0];
      const key = rules.isDataFile
        ? yaml.isScalar(pair.key)
          ? pair.key.source
          : null
        : this.read(pair.key, depth + 1);
      if (typeof key === 'object') {
        const message = rules.isDataFile ? 'a key is not text' : 'a key is null, a list or a map';
        this.report(offset, message, 'Quote the key, or a value such as {{ name }}.');
        continue;
      }
      const name = String(key);
      if (name === '<<' && (pair.key as Scalar).type === 'PLAIN') {
        inherited ??= {};
        this.merge(pair, inherited, depth, lines);
      } else if (rules.isDataFile && node.flow && pair.value === null) {
        // It would be read as null, which removes a value: {a: 1,5} would set a to 1 silently.
        const hint = 'Quote a value that holds a comma, write decimals with a point, and put ": " after each key.';
        this.report(offset, 'a key in { } has no value, or a comma has cut a value in two', hint);
      } else if (Object.hasOwn(map, name)) {
        this.report(offset, `duplicate key ${quote(name)}`, rules.hints.duplicateKey);
      } else setOwn(map, name, this.read(pair.value, depth + 1, lines?.at(name, this.lineAt(offset), true), name));
    }
    return inherited ? { ...inherited, ...map } : map;
  }

  /** Adds the maps of a `<<` to `inherited`. The first map to set a key wins. */
  private merge({ key, value }: Pair, inherited: DataMap, depth: number, lines?: FieldLines): void {
    const sourceLines = lines && new FieldLines();
    const read = this.read(value, depth + 1, sourceLines);
    for (const [index, source] of [read].flat(this.rules.isDataFile ? 2 : 1).entries()) {
      if (!isMap(source)) {
        this.report(key.range[0], 'the merge key "<<" is given no map', 'Give it a map or a list of maps.');
        return;
      }
      for (const name of Object.keys(source))
        if (!Object.hasOwn(inherited, name)) setOwn(inherited, name, source[name]);
      if (sourceLines) lines?.inherit(Array.isArray(read) ? sourceLines.at(index, 1) : sourceLines);
    }
  }

  private get tooDeep(): string {
    return `values are nested over ${this.rules.maxDepth} levels deep`;
  }

  private lineAt(offset: number): number {
    return this.lineCounter.linePos(offset).line;
  }

  private report(offset: number, message: string, hint: string): null {
    // What an alias repeats was reported at its anchor.
    if (this.openAliases === 0)
      this.problems.push(error(message, { file: this.file, line: this.lineAt(offset), hint }));
    return null;
  }

  private stop(offset: number, message: string, hint: string): never {
    throw new FleetError([...this.problems, error(message, { file: this.file, line: this.lineAt(offset), hint })]);
  }
}
