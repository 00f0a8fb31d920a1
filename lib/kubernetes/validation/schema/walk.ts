import { type DataMap, type FieldPath, setOwn, toJson } from '../../../core/data';
import type { FieldProblem } from '../../../core/field';
import { quote, suggest } from '../../../core/text';
import { fitsScalar, isBareSuffix, isInt32, shown, typeName, WANTED } from './scalars';
import type { Type, UniqueBy } from './types';

/** What a walk needs to know of the cluster's version. */
export interface Strictness {
  /** The severity of what may differ between versions, such as the values of an enum. */
  readonly changeable: FieldProblem['severity'];
  unknownField(path: FieldPath, known: readonly string[]): FieldProblem;
}

/** One pass over one object, against the type of a built-in kind. It keeps its own path, which is faster than a `Field` for each value. */
export class Walk {
  /** False once a value has the wrong type, so that rules cannot rely on the object. */
  fits = true;
  /** Whether the server reads some value as another, so that rules need a decoded copy. */
  needsDecoding = false;
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly problems: FieldProblem[],
    private readonly strictness: Strictness,
    private readonly isSecret: boolean,
  ) {}

  child(key: string | number, value: unknown, type: Type): void {
    if (typeof value === type.plain) return;
    this.path.push(key);
    this.value(value, type);
    this.path.pop();
  }

  value(value: unknown, type: Type): void {
    const { form } = type;
    this.needsDecoding ||= typeof value === 'bigint';
    if (value === null || value === undefined) this.needsDecoding = true;
    else if (form === 'struct' || form === 'map') {
      if (typeof value !== 'object' || Array.isArray(value)) this.wrongType(value, type);
      else if (form === 'struct') this.struct(value as DataMap, type);
      else for (const key in value) this.child(key, (value as DataMap)[key], type.item as Type);
    } else if (form === 'list') {
      if (Array.isArray(value)) this.list(value, type);
      else this.wrongType(value, type);
    } else if (form === 'enum') {
      if (typeof value !== 'string') this.wrongType(value, type);
      // An empty string usually means the default.
      else if (value !== '' && !type.choices.includes(value)) this.unknownChoice(value, type);
    } else if (!fitsScalar(value, form)) {
      if (form !== 'quantity' || !isBareSuffix(value)) this.wrongType(value, type);
      else this.misread(`${quote(value)} has no digits, so the server reads it as 0`, WANTED.quantity[1]);
    } else if (form === 'int32' && !isInt32(value as number)) this.overflow(value as number, 32);
    else if (form === 'int64' && Math.abs(Number(value)) > 2 ** 63) this.overflow(value as number, 64);
  }

  private struct(map: DataMap, type: Type): void {
    for (const key in map) {
      const field = type.field(key);
      if (field !== undefined) this.child(key, map[key], field);
      else if (map[key] !== undefined)
        this.problems.push(this.strictness.unknownField([...this.path, key], type.fieldNames));
    }
    for (const key of type.required) {
      if (map[key] === undefined || map[key] === null) {
        this.report(this.strictness.changeable, `the required field "${key}" is missing`, `Set ${key}.`, [key]);
      }
    }
  }

  private list(items: readonly unknown[], { item, unique }: Type): void {
    for (let index = 0; index < items.length; index++) {
      if (unique !== undefined && items[index] === null) {
        this.fits = false;
        this.report('error', 'this item is null', 'Remove it.', [index]);
      } else this.child(index, items[index], item as Type);
    }
    if (unique !== undefined && items.length > 1 && this.fits) {
      checkRepeats(items, unique, (path, message, hint) =>
        this.report(this.strictness.changeable, message, hint, path),
      );
    }
  }

  private wrongType(value: unknown, { form }: Type): void {
    this.fits = false;
    const [wanted, hint] = WANTED[form];
    // Any misplaced value of a Secret may be its data.
    this.report('error', `expected ${wanted}, found ${this.isSecret ? typeName(value) : shown(value)}`, hint);
  }

  private overflow(value: number, bits: number): void {
    const message = `${value} does not fit in ${bits} bits, so the server reads another number`;
    this.misread(message, `Stay below 2^${bits - 1}.`);
  }

  private misread(message: string, hint: string): void {
    this.needsDecoding = true;
    this.problems.push({ severity: 'warning', path: [...this.path], message, hint, isMistake: true });
  }

  private unknownChoice(word: string, { choices, enforced }: Type): void {
    const severity = enforced ? this.strictness.changeable : 'warning';
    this.report(severity, `${quote(word)} is not a supported value`, suggest(word, choices));
  }

  private report(severity: FieldProblem['severity'], message: string, hint: string, below: FieldPath = []): void {
    this.problems.push({ severity, path: [...this.path, ...below], message, hint });
  }
}

/** A copy of a value that fits its type, as the server decodes it: a null field is absent, a null item is empty. */
export function asDecoded(value: unknown, type: Type | undefined): unknown {
  if (type === undefined || type.form === 'any') return value;
  if (value === null || value === undefined) return emptyValue(type);
  // The rules do arithmetic, and none of them minds the rounding.
  if (typeof value === 'bigint') return Number(value);
  if (type.form === 'int32') return (value as number) | 0;
  if (type.form === 'quantity' && isBareSuffix(value)) return '0';
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => asDecoded(item, type.item));
  const copy: DataMap = {};
  for (const [key, child] of Object.entries(value)) {
    if (child === undefined || (child === null && type.form === 'struct')) continue;
    setOwn(copy, key, asDecoded(child, type.at(key)));
  }
  return copy;
}

function emptyValue({ form }: Type): unknown {
  if (form === 'struct' || form === 'map') return {};
  if (form === 'list') return [];
  if (form === 'boolean') return false;
  return ['int32', 'int64', 'number', 'quantity', 'intOrString'].includes(form) ? 0 : '';
}

type Report = (path: FieldPath, message: string, hint: string) => void;

/** Reports the items that server-side apply cannot tell from an earlier one. Paths start at the list. */
export function checkRepeats(items: readonly unknown[], unique: UniqueBy, report: Report): void {
  const keys = Object.keys(unique);
  if (keys[0] !== undefined && allDifferIn(items as DataMap[], keys[0])) return;
  const firsts = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    if (item === null || item === undefined) continue;
    const parts = keys.length === 0 ? [item] : keys.map((key) => (item as DataMap)[key] ?? unique[key]);
    const identity = toJson(parts);
    if (firsts.has(identity)) {
      const what = parts.map((part, at) => `${keys[at] ?? 'value'} ${shown(part)}`).join(' and ');
      const hint = 'Remove or change one of them: server-side apply refuses duplicates.';
      report([index, ...keys.slice(0, 1)], `item ${firsts.get(identity)} of this list has the ${what} too`, hint);
    } else firsts.set(identity, index);
  }
}

/** A quick test that nearly every list passes. */
function allDifferIn(items: readonly (DataMap | null)[], key: string): boolean {
  const seen = new Set<unknown>();
  for (const item of items) if (item?.[key] !== null && item?.[key] !== undefined) seen.add(item[key]);
  return seen.size === items.length;
}
