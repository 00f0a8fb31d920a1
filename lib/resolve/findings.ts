import { type FieldPath, isMap } from '../core/data';
import { FleetError } from '../core/errors';
import type { Field } from '../core/field';
import { quote, suggest } from '../core/text';
import {
  DNS_LABEL_RULE,
  isDnsLabel,
  isLabelKey,
  isLabelValue,
  LABEL_KEY_RULE,
  LABEL_VALUE_RULE,
} from '../kubernetes/names';
import { parseSelector, type Selector, type Where } from '../kubernetes/selector';

export class Inspection {
  constructor(private readonly field: Field) {}

  get isValid(): boolean {
    return this.field.isValid;
  }

  error(path: FieldPath, message: string, hint: string): void {
    this.field.atPath(path).error(message, hint);
  }

  /** Reports a value that is given and is not what `expected` describes. */
  expect(path: FieldPath, value: unknown, isRight: boolean, expected: string): boolean {
    if (value === undefined || isRight) return true;
    this.error(path, `expected ${expected}, found ${quote(value)}`, `Give ${expected}.`);
    return false;
  }

  oneOf(path: FieldPath, value: unknown, choices: readonly string[]): void {
    if (value === undefined || choices.includes(value as string)) return;
    this.error(path, `${quote(value)} is not one of ${choices.join(', ')}`, suggest(String(value), choices));
  }

  keys(path: FieldPath, value: unknown, known: readonly string[]): void {
    if (!this.expect(path, value, isMap(value), 'a map')) return;
    for (const key in value as object) {
      if (known.includes(key) || key === 'locate') continue;
      this.error([...path, key], 'there is no such setting', suggest(key, known));
    }
  }

  name(path: FieldPath, value: unknown, reserved: Readonly<Record<string, string>> = {}): void {
    if (!isDnsLabel(value)) this.error(path, `${quote(value)} is not a legal name`, DNS_LABEL_RULE);
    else if (Object.hasOwn(reserved, value)) {
      this.error(path, `"${value}" is reserved: ${reserved[value]}`, 'Choose another name.');
    }
  }

  /** The items of a list that pass `isItem`. */
  list<Item>(
    path: FieldPath,
    items: readonly Item[] | undefined,
    isItem: (item: Item) => boolean,
    expected: string,
  ): Item[] {
    if (!this.expect(path, items, Array.isArray(items), 'a list')) return [];
    return (items ?? []).filter((item, index) =>
      this.expect([...path, index], item ?? null, isMap(item) && isItem(item), expected),
    );
  }

  labels(labels: unknown): void {
    for (const [key, value] of this.entries('labels', labels)) {
      if (!isLabelValue(value))
        this.error(['labels', key], `${quote(value)} is not a legal label value`, LABEL_VALUE_RULE);
    }
  }

  annotations(annotations: unknown): void {
    for (const [key, value] of this.entries('annotations', annotations)) {
      this.expect(['annotations', key], value ?? null, typeof value === 'string', 'a string');
    }
  }

  selector(path: FieldPath, where: Where | undefined): Selector | undefined {
    try {
      return parseSelector(where);
    } catch (thrown) {
      if (!FleetError.isFleetError(thrown)) throw thrown;
      for (const { message, hint = '' } of thrown.problems) this.error(path, message, hint);
      return undefined;
    }
  }

  private entries(field: string, map: unknown): [string, unknown][] {
    if (map === undefined || !this.expect([field], map, isMap(map), 'a map of strings')) return [];
    const entries = Object.entries(map as object);
    for (const [key] of entries) {
      if (!isLabelKey(key)) this.error([field, key], `${quote(key)} is not a legal key`, LABEL_KEY_RULE);
      else if (key.startsWith('cdk8s-fleet/')) {
        this.error([field, key], 'keys that start with "cdk8s-fleet/" are set by the library', 'Choose another key.');
      }
    }
    return entries;
  }
}
