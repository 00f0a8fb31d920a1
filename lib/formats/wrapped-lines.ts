import { loadYaml } from './yaml-reader';

/** Bounds the time for a hostile file, since each repair scans its document again. */
const MAX_SCANNED = 20_000_000;

/**
 * Go lets a text in quotes, or a list or map in brackets, go on at any indent, and YAML's standard does not. Indent
 * means nothing there, so this adds some. Every line keeps its number.
 */
export function indentWrappedLines(text: string): string {
  let scanned = 0;
  const documents = text.split(/^(?=---\s)/m).map((original) => {
    let document = original;
    for (let from = 0; scanned < MAX_SCANNED; ) {
      scanned += document.length;
      const start = firstCutShort(document, from);
      const length = start === undefined ? undefined : wholeLength(document.slice(start));
      if (start === undefined || length === undefined) break;
      const indent = ' '.repeat(start - document.lastIndexOf('\n', start));
      const repaired = document.slice(start, start + length).replaceAll('\n', `\n${indent}`);
      document = document.slice(0, start) + repaired + document.slice(start + length);
      from = start + 1;
    }
    return document;
  });
  return documents.join('');
}

/** A value in quotes or brackets that is not inside another. */
interface Span {
  readonly start: number;
  /** Nothing if the library's lexer gave up before its end. */
  readonly end?: number;
}

function firstCutShort(text: string, from: number): number | undefined {
  for (const { start, end } of spansOf(text)) if (end === undefined && start >= from) return start;
  return undefined;
}

/** At the start of a text there is no indent to fall short of. */
function wholeLength(text: string): number | undefined {
  for (const { end } of spansOf(text)) return end;
  return undefined;
}

function* spansOf(text: string): Generator<Span> {
  const { Lexer, CST } = loadYaml();
  let [offset, start, depth, isText] = [0, 0, 0, false];
  for (const lexeme of new Lexer().lex(text)) {
    const type: string | null = isText ? 'text' : CST.tokenType(lexeme);
    isText = type === 'scalar';
    if (depth === 0) start = offset;
    // These three are marks of the lexer, and not part of the text.
    if (type !== 'scalar' && type !== 'doc-mode' && type !== 'flow-error-end') offset += lexeme.length;
    const isQuoted = type?.endsWith('quoted-scalar');
    if (type === 'flow-error-end' || (isQuoted && !isClosed(lexeme))) {
      depth = 0;
      yield { start };
    } else if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    else if (
      type === 'flow-map-end' || type === 'flow-seq-end' ? depth > 0 && --depth === 0 : isQuoted && depth === 0
    ) {
      yield { start, end: offset };
    }
  }
}

function isClosed(quoted: string): boolean {
  const quote = quoted.charAt(0);
  const withoutEscapes = quoted.slice(1).replace(quote === '"' ? /\\./gs : /''/g, '');
  return withoutEscapes.endsWith(quote);
}
