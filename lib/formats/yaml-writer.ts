import { type DataMap, formatPath, isMap } from '../core/data';
import { fail } from '../core/errors';
import { type KubeObject, objectName } from '../kubernetes/objects';
import { inlineNumber, inlineString, suitsLiteralBlock } from './yaml-scalars';

const LEADING_KEYS = ['apiVersion', 'kind', 'metadata'];
const MAX_DEPTH = 200;
/** Readers look at most 1,024 characters ahead for a key's colon; a longer key needs the `? key` form. */
const MAX_SIMPLE_KEY_BYTES = 1000;
const CACHE_ENTRIES = 4096;
const CACHED_LENGTH = 128;
const LONE_SURROGATE = /\p{Surrogate}/u;

const INDENTS = Array.from({ length: MAX_DEPTH + 2 }, (_, depth) => '  '.repeat(depth));
const keyCache = new Map<string, string>();
const stringCache = new Map<string, string>();

/** Collects its path on the way out, so that writing valid values tracks none. */
class Unwritable {
  readonly path: (string | number)[] = [];
  constructor(
    readonly found: string,
    readonly hint = 'Use only strings, finite numbers, booleans, null, lists and plain maps.',
  ) {}
}

/**
 * Writes objects as YAML documents that YAML 1.1, YAML 1.2, kubectl and kustomize all read alike.
 * The bytes depend on the data alone, not on the order of its keys. `output-reader.ts` relies on the layout.
 *
 * However they are written, kustomize itself refuses U+007F to U+009F, U+FFFE, U+FFFF and keys over 1,022 characters,
 * except that it turns U+0085 into a space; and it drops the key `<<`.
 */
export function writeYaml(objects: readonly KubeObject[]): string {
  let text = '';
  for (const object of objects) {
    try {
      const others = sortedKeys(object).filter((key) => !LEADING_KEYS.includes(key));
      text += `---\n${writeEntries(object, [...LEADING_KEYS, ...others], 0, '')}`;
    } catch (thrown) {
      if (!(thrown instanceof Unwritable)) throw thrown;
      fail(`cannot write ${thrown.found} to a manifest`, {
        object: objectName(object),
        field: formatPath(thrown.path.slice(0, 20)),
        hint: thrown.hint,
      });
    }
  }
  return text;
}

/** What follows a key's colon or an item's dash, up to and with the last line break. */
function writeValue(value: unknown, depth: number, isItem: boolean): string {
  switch (typeof value) {
    case 'string':
      return stringCache.get(value) ?? writeString(value, depth);
    case 'number':
      if (!Number.isFinite(value)) throw new Unwritable(String(value));
      return ` ${inlineNumber(value)}\n`;
    case 'bigint':
      if (BigInt.asIntN(64, value) !== value) throw new Unwritable('an integer of over 64 bits', 'Make it a string.');
      return ` ${value}\n`;
    case 'boolean':
      return value ? ' true\n' : ' false\n';
    case 'object': {
      if (value === null) return ' null\n';
      if (depth > MAX_DEPTH) {
        throw new Unwritable(`a value nested over ${MAX_DEPTH} levels deep`, 'Check for a value that contains itself.');
      }
      const opening = isItem ? ' ' : `\n${INDENTS[depth]}`;
      if (Array.isArray(value)) return writeItems(value, depth, opening) || ' []\n';
      if (isMap(value)) return writeEntries(value, sortedKeys(value), depth, opening) || ' {}\n';
      throw new Unwritable(`an instance of ${value.constructor?.name || 'a class'}`);
    }
    default:
      throw new Unwritable(`a ${typeof value}`);
  }
}

function writeEntries(map: DataMap, keys: readonly string[], depth: number, opening: string): string {
  const indent = INDENTS[depth] as string;
  let text = '';
  let lead = opening;
  for (const key of keys) {
    const value = map[key];
    if (value === undefined) continue;
    try {
      text += lead + (keyCache.get(key) ?? writeKey(key, indent)) + writeValue(value, depth + 1, false);
    } catch (thrown) {
      throw within(key, thrown);
    }
    lead = indent;
  }
  return text;
}

function writeItems(items: readonly unknown[], depth: number, opening: string): string {
  let text = '';
  let lead = opening;
  for (let index = 0; index < items.length; index++) {
    if (items[index] === undefined) continue;
    try {
      text += `${lead}-${writeValue(items[index], depth + 1, true)}`;
    } catch (thrown) {
      throw within(index, thrown);
    }
    lead = INDENTS[depth] as string;
  }
  return text;
}

function writeKey(key: string, indent: string): string {
  requireWholeCharacters(key);
  const text = inlineString(key);
  if (Buffer.byteLength(text) > MAX_SIMPLE_KEY_BYTES) return `? ${text}\n${indent}:`;
  return remember(keyCache, key, `${text}:`);
}

function writeString(value: string, depth: number): string {
  requireWholeCharacters(value);
  if (!suitsLiteralBlock(value)) return remember(stringCache, value, ` ${inlineString(value)}\n`);
  const indent = INDENTS[depth] as string;
  const lines = value.replace(/\n(?=[^\n])/g, `\n${indent}`);
  return value.endsWith('\n') ? ` |\n${indent}${lines}` : ` |-\n${indent}${lines}\n`;
}

function requireWholeCharacters(text: string): void {
  if (!LONE_SURROGATE.test(text)) return;
  throw new Unwritable(
    'text with half a Unicode character (a lone surrogate)',
    'Cut text between characters, and encode binary data as base64.',
  );
}

function remember(cache: Map<string, string>, source: string, written: string): string {
  if (source.length > CACHED_LENGTH) return written;
  if (cache.size >= CACHE_ENTRIES) cache.clear();
  cache.set(source, written);
  return written;
}

/** Most maps have a handful of keys, where an insertion sort is several times as fast as `sort`. */
function sortedKeys(map: DataMap): string[] {
  const keys = Object.keys(map);
  if (keys.length > 16) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] as string;
    let at = next;
    for (; at > 0 && (keys[at - 1] as string) > key; at--) keys[at] = keys[at - 1] as string;
    keys[at] = key;
  }
  return keys;
}

function within(key: string | number, thrown: unknown): unknown {
  if (thrown instanceof Unwritable) thrown.path.unshift(key);
  return thrown;
}
