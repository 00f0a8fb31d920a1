import type { DataMap, FieldPath } from '../../../core/data';
import { quote, suggest } from '../../../core/text';
import type { Fault } from '../field';
import { repeatedItems } from './repeated-items';
import { fitsScalar, isBareSuffix, isInt32, shown, sortOf, WANTED } from './scalars';
import type { Type } from './types';

/** What a walk needs to know of the cluster's version. */
export interface Strictness {
  /** The severity of what may differ between versions, such as the words that a field takes. */
  readonly changeable: Fault['severity'];
  unknownField(path: FieldPath, known: readonly string[]): Fault;
}

/** One pass over one object, against the type of a built-in kind. */
export class Walk {
  /** False once a value has the wrong type, so that rules cannot rely on the object. */
  fits = true;
  /** Whether the server reads some value as another, so that rules need a decoded copy. */
  needsDecoding = false;
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly faults: Fault[],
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
    if (value === null || value === undefined) this.needsDecoding = true;
    else if (form === 'struct' || form === 'map') {
      if (typeof value !== 'object' || Array.isArray(value)) this.misfit(value, type);
      else if (form === 'struct') this.struct(value as DataMap, type);
      else for (const key in value) this.child(key, (value as DataMap)[key], type.item as Type);
    } else if (form === 'list') {
      if (Array.isArray(value)) this.list(value, type);
      else this.misfit(value, type);
    } else if (form === 'enum') {
      if (typeof value !== 'string') this.misfit(value, type);
      // An empty word mostly stands for the default.
      else if (value !== '' && !type.choices.includes(value)) this.unknownWord(value, type);
    } else if (!fitsScalar(value, form)) {
      if (form !== 'quantity' || !isBareSuffix(value)) this.misfit(value, type);
      else this.misread(`${quote(value)} has no digits, so the server reads it as 0`, WANTED.quantity[1]);
    } else if (form === 'int32' && !isInt32(value as number)) this.overflow(value as number, 32);
    else if (form === 'int64' && Math.abs(value as number) > 2 ** 63) this.overflow(value as number, 64);
  }

  private struct(map: DataMap, type: Type): void {
    for (const key in map) {
      const field = type.field(key);
      if (field !== undefined) this.child(key, map[key], field);
      else if (map[key] !== undefined)
        this.faults.push(this.strictness.unknownField([...this.path, key], type.fieldNames));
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
      for (const { path, message, hint } of repeatedItems(items, unique)) {
        this.report(this.strictness.changeable, message, hint, path);
      }
    }
  }

  private misfit(value: unknown, { form }: Type): void {
    this.fits = false;
    const [wanted, hint] = WANTED[form];
    // Any misplaced value of a Secret may be its data.
    this.report('error', `expected ${wanted}, found ${this.isSecret ? sortOf(value) : shown(value)}`, hint);
  }

  private overflow(value: number, bits: number): void {
    this.misread(
      `${value} does not fit in ${bits} bits, so the server reads another number`,
      `Stay below 2^${bits - 1}.`,
    );
  }

  private misread(message: string, hint: string): void {
    this.needsDecoding = true;
    this.report('warning', message, hint);
  }

  private unknownWord(word: string, { choices, enforced }: Type): void {
    const severity = enforced ? this.strictness.changeable : 'warning';
    this.report(severity, `${quote(word)} is not a supported value`, suggest(word, choices));
  }

  private report(severity: Fault['severity'], message: string, hint: string, below: FieldPath = []): void {
    this.faults.push({ severity, path: [...this.path, ...below], message, hint });
  }
}
