import { isInteger, memoize } from '../../../core/data';
import { quote } from '../../../core/text';
import { parseQuantity } from '../../quantity';

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const TIME = /^(\d{4}-\d\d-\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const CLOCK = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/;

/** What each form wants, and how to write it. */
export const WANTED = {
  string: ['a string', 'Write it as text: a number, true or false needs quotes.'],
  enum: ['a string', 'Write it as text.'],
  boolean: ['true or false', 'Write true or false, without quotes.'],
  int32: ['a whole number', 'Write a whole number, without quotes.'],
  int64: ['a whole number', 'Write a whole number, without quotes.'],
  number: ['a number', 'Write a number, without quotes.'],
  intOrString: ['a whole number or a string', 'Write a number such as 80, or text such as "http" or "25%".'],
  quantity: ['a quantity', 'Write a number with an optional suffix, such as 250m, 2, 512Mi or 1G.'],
  bytes: ['base64 text', "Encode it as padded base64. Plain text goes in a Secret's stringData or a ConfigMap's data."],
  time: ['a time', 'Write it like "2030-01-31T12:00:00Z".'],
  microTime: ['a time with microseconds', 'Write it like "2030-01-31T12:00:00.000000Z".'],
  any: ['anything', ''],
  struct: ['a map', 'Write its fields as key: value.'],
  map: ['a map', 'Write its entries as key: value.'],
  list: ['a list', 'Write a list, even for one item.'],
} as const;

export type Form = keyof typeof WANTED;

export function fitsScalar(value: unknown, form: Exclude<Form, 'struct' | 'map' | 'list' | 'enum'>): boolean {
  switch (form) {
    case 'string':
    case 'boolean':
    case 'number':
      return typeof value === form;
    case 'int32':
      return Number.isInteger(value);
    case 'int64':
      return isInteger(value);
    case 'intOrString':
      return typeof value === 'string' || (Number.isInteger(value) && isInt32(value as number));
    case 'quantity':
      return isQuantity(value);
    case 'bytes':
      return typeof value === 'string' && isBase64(value);
    case 'time':
      return typeof value === 'string' && isTime(value);
    case 'microTime':
      return typeof value === 'string' && isTime(value) && TIME.exec(value)?.[2]?.length === 7;
    case 'any':
      return true;
  }
}

/** A fleet repeats a few quantities many times. */
const isQuantity = memoize((value: unknown): boolean => parseQuantity(value) !== undefined);

/** The server reads a quantity with no digits, such as `Mi`, as zero. */
export function isBareSuffix(value: unknown): boolean {
  if (typeof value !== 'string' || value.trim() === '') return false;
  return parseQuantity(value.trim().replace(/^[+-]?\.?/, '$&0')) === 0 && parseQuantity(value) === undefined;
}

export function isInt32(value: number): boolean {
  return value >= -(2 ** 31) && value < 2 ** 31;
}

/** As Go decodes it: padded, and with line breaks ignored. */
export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && BASE64.test(joined);
}

export function isDate(text: string): boolean {
  const date = new Date(`${text}T00:00:00Z`);
  return !Number.isNaN(date.getTime()) && date.toISOString().slice(0, 10) === text;
}

/** The format `date-time` of a custom resource, which is more lenient than a time in a built-in kind. */
export function isDateTime(text: string): boolean {
  const [date = '', clock = ''] = text.toLowerCase().split('t');
  return isDate(date) && CLOCK.test(clock);
}

function isTime(text: string): boolean {
  return isDate(TIME.exec(text)?.[1] ?? '');
}

/** A scalar as it is, and anything larger by its type alone, since it may hold a secret. */
export function shown(value: unknown): string {
  return typeof value === 'object' ? typeName(value) : quote(value);
}

export function typeName(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'string' ? 'other text' : `a ${typeof value}`;
}
