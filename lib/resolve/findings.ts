import type { Located } from '../config/instance';
import { displaySource } from '../core/call-site';
import { type FieldPath, formatPath, isMap } from '../core/data';
import { FleetError } from '../core/errors';
import { error, formatSource, type Problem } from '../core/problem';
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

/** Collects what is wrong with the user's definitions, each problem with the place where it was written. */
export class Findings {
  constructor(
    readonly root: string | undefined,
    readonly problems: Problem[] = [],
  ) {}

  error(where: Located, path: FieldPath, message: string, hint: string, instance?: string): void {
    const field = path.length === 0 ? {} : { field: formatPath(path) };
    const source = displaySource(this.root, where.locate(path));
    this.problems.push(error(message, { ...source, ...(instance && { instance }), ...field, hint }));
  }

  /** `file:line`, for a message that names a second place. */
  placeOf(where: Located): string {
    return formatSource(displaySource(this.root, where.locate()));
  }

  /** Checks on one definition. Types catch most of these, but synth runs without the type checker. */
  about(where: Located, instance?: string): Inspection {
    return new Inspection(this, where, instance);
  }
}

export class Inspection {
  /** False once any check has failed. */
  isValid = true;

  constructor(
    private readonly findings: Findings,
    private readonly where: Located,
    private readonly instance: string | undefined,
  ) {}

  error(path: FieldPath, message: string, hint: string): void {
    this.isValid = false;
    this.findings.error(this.where, path, message, hint, this.instance);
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
