import type { Alias, CST, Document, ErrorCode, ParsedNode, YAMLError } from 'yaml';
import { fail } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { count } from '../core/text';
import { withoutBom } from './text';

/** The parser keeps some hundred bytes for each token of a document, however short the token is. */
const MAX_TOKENS = 3_000_000;

// The parser's own messages can quote the text, which may be a Secret's.
const SYNTAX_FAULTS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes starts no known escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'an unquoted value starts with a reserved character',
  BLOCK_AS_IMPLICIT_KEY: 'an unquoted value holds ": ", or the next line is indented too far',
  MISSING_CHAR: 'a closing quote or bracket, a comma, a colon or a space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or runs over several lines',
  TAB_AS_INDENT: 'a tab is used to indent',
};

let loaded: typeof import('yaml') | undefined;

/** The `yaml` package, loaded when first needed. */
export function loadYaml(): typeof import('yaml') {
  loaded ??= require('yaml') as typeof import('yaml');
  return loaded;
}

/** Parses a file into nodes with untyped scalars, and refuses one that would exhaust the stack or the heap. */
export class YamlParser {
  private readonly yaml = loadYaml();
  private readonly lines = new this.yaml.LineCounter();

  constructor(
    private readonly file: string,
    private readonly maxDepth: number,
  ) {}

  /** One at a time, so that only one document's tokens are in memory. */
  documents(text: string): Iterable<Document.Parsed> {
    // Kubernetes ends a line at a lone CR too. Otherwise a file that opens with a comment would seem empty.
    const source = withoutBom(text).replace(/\r(?!\n)/g, '\n');
    if (source.length > MAX_TOKENS) this.countTokens(source);
    return new this.yaml.Composer({ schema: 'failsafe', uniqueKeys: false }).compose(this.tokens(source));
  }

  lineAt(offset: number): number {
    return this.lines.linePos(offset).line;
  }

  problemAt(offset: number, message: string, hint: string): Problem {
    return error(message, { file: this.file, line: this.lineAt(offset), hint });
  }

  syntaxProblem({ code, pos }: YAMLError): Problem {
    const reason = SYNTAX_FAULTS[code] ?? code.toLowerCase().replaceAll('_', ' ');
    return this.problemAt(pos[0], `not valid YAML: ${reason}`, 'Fix the syntax on this line or just before it.');
  }

  private *tokens(source: string): Generator<CST.Token> {
    const parser = new this.yaml.Parser(this.lines.addNewLine);
    this.lines.addNewLine(0);
    for (const lexeme of new this.yaml.Lexer().lex(source)) {
      for (const token of parser.next(lexeme)) yield token;
      // The stack also holds the document and a scalar. The readers count exactly, and through aliases.
      if (parser.stack.length > this.maxDepth + 3) {
        const place = { file: this.file, line: this.lineAt(parser.offset) };
        const hint = 'Flatten them, or close an open bracket.';
        fail(`values are nested over ${this.maxDepth} levels deep`, { ...place, hint });
      }
    }
    yield* parser.end();
  }

  private countTokens(source: string): void {
    const { DOCUMENT, FLOW_END, SCALAR } = this.yaml.CST;
    let [tokens, previous] = [0, ''];
    for (const lexeme of new this.yaml.Lexer().lex(source)) {
      if (lexeme === '---' && previous !== SCALAR) tokens = 0;
      previous = lexeme;
      const isText = lexeme !== '' && lexeme !== DOCUMENT && lexeme !== FLOW_END && lexeme !== SCALAR;
      if (isText && ++tokens > MAX_TOKENS) {
        const hint = 'Split it into documents, with "---" between them, or into files.';
        fail(`a YAML document has over ${count(MAX_TOKENS, 'token')}`, { file: this.file, hint });
      }
    }
  }
}

/** Follows aliases for a reader that visits nodes in the file's order, and counts what they expand to. */
export class Aliases {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly targets = new Map<Alias, ParsedNode>();
  private open = 0;
  private values = 0;

  constructor(private readonly maxValues: number) {}

  /** Whether the reader is inside what an alias repeats. */
  get isOpen(): boolean {
    return this.open > 0;
  }

  startDocument(): void {
    this.anchors.clear();
    this.targets.clear();
  }

  /** To be called for each node. Gives a message once aliases have expanded too far. */
  visit(node: ParsedNode): string | undefined {
    if (this.open === 0) {
      if (node.anchor !== undefined) this.anchors.set(node.anchor, node);
    } else if (++this.values > this.maxValues) return `aliases expand to over ${count(this.maxValues, 'value')}`;
    return undefined;
  }

  /** What `read` makes of the alias's anchor, or undefined if it has none. */
  follow(alias: Alias.Parsed, read: (target: ParsedNode) => unknown): unknown {
    const target = this.open > 0 ? this.targets.get(alias) : this.anchors.get(alias.source);
    if (target === undefined) return undefined;
    this.targets.set(alias, target);
    this.open++;
    const value = read(target);
    this.open--;
    return value;
  }
}
