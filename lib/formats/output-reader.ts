import { type DataMap, isMap, setOwn } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import { readManifests } from './manifest-reader';
import { inlineNumber, inlineString, resolvePlainScalar, suitsLiteralBlock } from './yaml-scalars';

type Container = DataMap | unknown[];

interface Line {
  readonly level: number;
  /** From the outside in: undefined for each dash, then the key if there is one. */
  readonly steps: readonly (string | undefined)[];
  /** `nested`: the value is on the lines below. */
  readonly form: 'scalar' | 'nested' | '{}' | '[]' | '|' | '|-';
  readonly scalar?: unknown;
}

const LINE = /^((?: {2}){0,64})((?:- ){0,64})(?:("(?:[^"\\]|\\.){0,900}"|[^"].{0,900}?):(?: |$))?(.*)$/;
const CACHE_ENTRIES = 8192;
const CACHED_LENGTH = 200;
/** A fleet's files share most of their lines. */
const lineCache = new Map<string, Line>();

/** The objects of a file in `dist/`, as `readManifests` gives them. Only an edited file needs its slow parser. */
export function readOutputObjects(text: string, source: string): KubeObject[] {
  return readAsWritten(text) ?? readManifests(text, source).map(({ object }) => object);
}

/** Reads text in exactly the form that `writeYaml` gives it. Gives undefined at the first line that differs. */
export function readAsWritten(text: string): KubeObject[] | undefined {
  if (!text.endsWith('\n') || text.includes('\r')) return undefined;
  const lines = text.split('\n');
  const objects: KubeObject[] = [];
  let at = 0;
  while (lines[at]?.startsWith('#')) at++;
  while (at < lines.length - 1) {
    if (lines[at] !== '---') return undefined;
    const next = lines.indexOf('---', at + 1);
    const end = next < 0 ? lines.length - 1 : next;
    const object = readDocument(lines, at + 1, end);
    if (object === undefined || !isWholeObject(object)) return undefined;
    objects.push(object);
    at = end;
  }
  return objects;
}

function readDocument(lines: readonly string[], start: number, end: number): DataMap | undefined {
  const root: DataMap = {};
  // The containers on the way to the last value, and the key in each (undefined in a list).
  const open: Container[] = [root];
  const keys: (string | undefined)[] = [];
  let depth = 1;
  let isAwaitingValue = false;
  for (let at = start; at < end; ) {
    const text = lines[at++] as string;
    const line = lineCache.get(text) ?? readLine(text);
    if (line === undefined || (isAwaitingValue ? line.level !== depth : line.level >= depth)) return undefined;
    depth = line.level;
    for (const key of line.steps) {
      if (isAwaitingValue) {
        open[depth] = key === undefined ? [] : {};
        put(open[depth - 1] as Container, keys[depth - 1], open[depth]);
      } else {
        const container = open[depth] as Container;
        if (Array.isArray(container) !== (key === undefined)) return undefined;
        if (key !== undefined && Object.hasOwn(container, key)) return undefined;
      }
      keys[depth++] = key;
      isAwaitingValue = true;
    }
    if (line.form === 'nested') continue;
    let value = line.form === '{}' ? {} : line.form === '[]' ? [] : line.scalar;
    if (line.form === '|' || line.form === '|-') {
      const indent = '  '.repeat(depth);
      const block: string[] = [];
      while (at < end && (lines[at] === '' || lines[at]?.startsWith(indent))) {
        block.push((lines[at++] as string).slice(indent.length));
      }
      value = block.join('\n') + (line.form === '|' ? '\n' : '');
      if (block.at(-1) === '' || !suitsLiteralBlock(value as string)) return undefined;
    }
    put(open[depth - 1] as Container, keys[depth - 1], value);
    isAwaitingValue = false;
  }
  return isAwaitingValue ? undefined : root;
}

function put(container: Container, key: string | undefined, value: unknown): void {
  if (key === undefined) (container as unknown[]).push(value);
  else setOwn(container as DataMap, key, value);
}

function readLine(text: string): Line | undefined {
  const match = LINE.exec(text);
  if (match === null) return undefined;
  const [, indent = '', dashes = '', writtenKey, rest = ''] = match;
  const steps: (string | undefined)[] = Array(dashes.length / 2).fill(undefined);
  if (writtenKey !== undefined) {
    const key = readScalar(writtenKey);
    if (typeof key !== 'string' || writtenKey.length > 1000) return undefined;
    steps.push(key);
  }
  const form =
    rest === '' ? 'nested' : rest === '{}' || rest === '[]' || rest === '|' || rest === '|-' ? rest : 'scalar';
  const scalar = form === 'scalar' ? readScalar(rest) : null;
  if (steps.length === 0 || scalar === undefined || (form === 'nested' && writtenKey === undefined)) return undefined;
  const line: Line = { level: indent.length / 2, steps, form, scalar };
  if (lineCache.size >= CACHE_ENTRIES) lineCache.clear();
  if (text.length <= CACHED_LENGTH) lineCache.set(text, line);
  return line;
}

/** The value of a scalar, if the writer would have written it this way. */
function readScalar(text: string): unknown {
  let value: unknown;
  try {
    value = text.startsWith('"') ? JSON.parse(text) : resolvePlainScalar(text);
  } catch {
    return undefined;
  }
  if (typeof value === 'string') return inlineString(value) === text ? value : undefined;
  if (typeof value === 'number') return inlineNumber(value) === text ? value : undefined;
  return typeof value !== 'bigint' && String(value) === text ? value : undefined;
}

/** False for whatever `readManifests` would refuse, flatten or tidy. */
function isWholeObject(object: DataMap): object is KubeObject {
  const { apiVersion, kind, metadata } = object;
  if (!isMap(metadata) || !isText(apiVersion) || !isText(kind) || kind.endsWith('List')) return false;
  return isText(metadata.name) && (metadata.namespace === undefined || isText(metadata.namespace));
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
