import { type DataMap, setOwn } from '../core/data';
import { fail } from '../core/errors';
import { quote } from '../core/text';
import { type FieldLines, MAX_NESTING, Written } from './written';

const STRING_STOP = /["\\\n]/g;
const WORD = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

/** Reads JSON as one document. Unlike `JSON.parse` it keeps `1.10` as written, and refuses duplicate keys. */
export function readWrittenJson(text: string, file: string, lines?: FieldLines): unknown[] {
  const path: (string | number)[] = [];
  let [at, line] = [0, 1];

  function peek(): string | undefined {
    for (; text.charCodeAt(at) <= 32; at++) if (text[at] === '\n') line++;
    return text[at];
  }

  function expected(what: string): never {
    if (at >= text.length) fail('the JSON ends too early', { file, line, hint: 'If it was cut off, restore it.' });
    const hint = 'JSON needs double quotes, and has no comments and no comma after the last item.';
    fail(`not valid JSON: expected ${what}`, { file, line, hint });
  }

  function skip(mark: string): boolean {
    if (peek() !== mark) return false;
    at++;
    return true;
  }

  function readString(): string {
    const start = peek() === '"' ? at : expected('text in a pair of double quotes');
    // One pattern for the whole string would overflow its stack on millions of escapes.
    for (STRING_STOP.lastIndex = at + 1; ; STRING_STOP.lastIndex++) {
      const stop = STRING_STOP.test(text) ? text[STRING_STOP.lastIndex - 1] : undefined;
      if (stop === '"') break;
      if (stop !== '\\') expected('text in a pair of double quotes');
    }
    at = STRING_STOP.lastIndex;
    const token = text.slice(start, at);
    try {
      return token.includes('\\') ? JSON.parse(token) : token.slice(1, -1);
    } catch {
      return expected('a known escape after a backslash');
    }
  }

  function readItems(close: string, readItem: () => void): void {
    if (skip(close)) return;
    do readItem();
    while (skip(','));
    if (!skip(close)) expected(`"," or "${close}"`);
  }

  function readAt(key: string | number): unknown {
    if (path.push(key) > MAX_NESTING) {
      fail(`values are nested over ${MAX_NESTING} levels deep`, { file, line, hint: 'Flatten them.' });
    }
    if (typeof key === 'number') peek();
    lines?.set(path, line);
    const value = read();
    path.pop();
    return value;
  }

  function read(): unknown {
    if (peek() === '"') return readString();
    if (skip('[')) {
      const list: unknown[] = [];
      readItems(']', () => list.push(readAt(list.length)));
      return list;
    }
    if (skip('{')) {
      const map: DataMap = {};
      readItems('}', () => {
        const key = readString();
        if (Object.hasOwn(map, key)) fail(`duplicate key ${quote(key)}`, { file, line, hint: 'Keep one of the two.' });
        if (!skip(':')) expected('":"');
        setOwn(map, key, readAt(key));
      });
      return map;
    }
    WORD.lastIndex = at;
    const word = WORD.exec(text)?.[0] ?? expected('a value');
    at += word.length;
    return word === 'null' ? null : new Written(word);
  }

  if (peek() === undefined) return [];
  const value = readAt(0);
  if (peek() !== undefined) expected('the end of the file');
  return [value];
}
