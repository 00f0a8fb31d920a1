import { type DataMap, setOwn } from '../core/data';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import { describeOddSpace } from './odd-spaces';
import { failOnTooMany, MAX_NESTING, MAX_VALUES, Written } from './written';
import type { FieldLines } from './yaml-reader';

const SYNTAX_HINT = 'JSON needs double quotes, and has no comments and no comma after the last item.';
const QUOTED_TEXT = 'text in a pair of double quotes';
const KNOWN_ESCAPE = 'a known escape after a backslash';
/** By the parser's name for an error in a string. */
const EXPECTED_IN_STRING: Readonly<Record<string, string>> = {
  InvalidCharacter: 'an escape such as \\t in place of a control character',
  InvalidEscapeCharacter: KNOWN_ESCAPE,
  InvalidUnicode: KNOWN_ESCAPE,
  UnexpectedEndOfString: QUOTED_TEXT,
};

/** A list or map whose closing bracket is still to come. */
interface Open {
  readonly value: unknown[] | DataMap;
  readonly lines: FieldLines | undefined;
  /** In a map, the key whose value comes next. */
  key?: string;
}

/** Reads JSON as one document. Unlike `JSON.parse` it keeps `1.10` as written, and refuses duplicate keys. */
export function readWrittenJson(text: string, file: string, lines?: FieldLines): unknown[] {
  const { visit, printParseErrorCode } = require('jsonc-parser') as typeof import('jsonc-parser');
  const documents: unknown[] = [];
  const parents: Open[] = [];
  let open: Open = { value: documents, lines };
  let last: 'key' | 'value' | 'punctuation' = 'punctuation';
  let values = 0;

  // The parser counts lines from 0.
  function add(value: unknown, row: number): FieldLines | undefined {
    if (parents.length >= MAX_NESTING) {
      fail(`values are nested over ${MAX_NESTING} levels deep`, { file, line: row + 1, hint: 'Flatten them.' });
    }
    if (++values > MAX_VALUES) failOnTooMany(MAX_VALUES, 'value', file, row + 1);
    const key = open.key ?? (open.value as unknown[]).length;
    if (Array.isArray(open.value)) open.value.push(value);
    else setOwn(open.value, key as string, value);
    open.key = undefined;
    return open.lines?.at(key, row + 1);
  }

  function begin(value: Open['value'], row: number): void {
    const child = { value, lines: add(value, row), key: undefined };
    parents.push(open);
    open = child;
    last = 'punctuation';
  }

  function end(offset: number, _length: number, row: number): void {
    // The parser also ends what is open when the text runs out.
    if (offset >= text.length) endsEarly(row);
    open = parents.pop() as Open;
    last = 'value';
  }

  function endsEarly(row: number): never {
    fail('the JSON ends too early', { file, line: row + 1, hint: 'If it was cut off, restore it.' });
  }

  function refuse(code: number, offset: number, length: number, row: number): void {
    const [name, token] = [printParseErrorCode(code), text.slice(offset, offset + length)];
    // A tab that was typed in a string has only one meaning.
    if (name === 'InvalidCharacter' && !token.includes('\\')) return;
    if (offset >= text.length) endsEarly(row);
    const space = name === 'InvalidSymbol' ? describeOddSpace(token) : undefined;
    if (space !== undefined) fail(space.message, { file, line: row + 1, hint: space.hint });
    const reason = name === 'InvalidCommentToken' ? 'it has a comment' : `expected ${expected(name, token)}`;
    fail(`not valid JSON: ${reason}`, { file, line: row + 1, hint: SYNTAX_HINT });
  }

  function expected(errorName: string, token: string): string {
    const isList = Array.isArray(open.value);
    if (last === 'key') return '":"';
    if (last === 'value') return parents.length === 0 ? 'the end of the file' : `"," or "${isList ? ']' : '}'}"`;
    if (token === (isList ? ']' : '}') && open.key === undefined && parents.length > 0)
      return 'an item after the comma';
    return EXPECTED_IN_STRING[errorName] ?? (isList || open.key !== undefined ? 'a value' : QUOTED_TEXT);
  }

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, row) => begin({}, row),
      onArrayBegin: (_offset, _length, row) => begin([], row),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(key, _offset, _length, row): void {
        if (Object.hasOwn(open.value, key)) {
          fail(`duplicate key ${quote(key)}`, { file, line: row + 1, hint: 'Keep one of the two.' });
        }
        open.key = key;
        last = 'key';
        open.lines?.at(key, row + 1);
      },
      onLiteralValue(value: unknown, offset, length, row): void {
        add(
          value === null || typeof value === 'string' ? value : new Written(text.slice(offset, offset + length)),
          row,
        );
        last = 'value';
      },
      onSeparator(): void {
        last = 'punctuation';
      },
      onError: refuse,
    },
    { disallowComments: true, allowEmptyContent: true },
  );
  return documents;
}
