import { copyData, type DataMap, isMap, ownValue, setOwn, valueAt } from '../../../core/data';
import { accepts, childOf, nodeOf, optionsOf, type SchemaNode } from '../../../core/schema-node';
import type { KubeObject } from '../../../kubernetes/objects';
import { maskedAt } from '../../../secrets/values';
import type { ImportedEntry } from '../model';

/** A template that is known only by what it renders, since its user may have edited it. */
export interface ExistingTemplate {
  readonly name: string;
  readonly schema: SchemaNode;
  /** The values of its instances, on any cluster. */
  readonly examples: readonly DataMap[];
  /** The entry's objects on the target cluster, without the fleet's labels. Undefined if it does not render. */
  render(entry: ImportedEntry): Objects | undefined;
}

export type Objects = readonly KubeObject[];

/** One thing that an entry can set: its namespace, or a value. */
export interface Input {
  readonly id: string;
  /**
   * A `choice` is a boolean or an enum, and its samples are all its values. A `group` is an optional object, whose
   * fields are inputs too.
   */
  readonly type: 'choice' | 'group' | 'map' | 'other';
  readonly node?: SchemaNode;
  readonly isRequired: boolean;
  /** Values that the schema accepts, starting with those that are easiest to recognize in the output. */
  readonly samples: readonly unknown[];
  /** The default, and the values that existing instances have. */
  readonly known: readonly unknown[];
}

/** An entry in flat form. Each key is the `idOf` a path such as `['namespace']` or `['values', 'image', 'tag']`. */
export type Settings = ReadonlyMap<string, unknown>;

/** Matches made-up text. No template contains such text by itself, and it is valid in a name. */
export const MARKER = /zq\d+qz/;
export const PROBE_NAME = 'zq0qz';
const NAMESPACE: Input = { id: 'namespace', type: 'other', isRequired: false, samples: ['zq1qz'], known: [] };

/** Stops the descent into a recursive schema. */
const MAX_DEPTH = 5;

const SEPARATOR = '\0';

/** Lists the namespace and every value of the schema, including the fields of nested objects. */
export function inputsOf(schema: SchemaNode, examples: readonly DataMap[]): Input[] {
  const inputs = [NAMESPACE];
  const sampler = new Sampler();
  const visit = (parent: SchemaNode, parentPath: readonly string[], isNeeded: boolean): void => {
    for (const [key, field] of parent.fields ?? []) {
      const node = nodeOf(field);
      const path = [...parentPath, key];
      // Another instance's secret must not end up in this one's entry.
      const values = examples
        .map((example) => valueAt(example, path))
        .filter((one) => maskedAt(schema, path, one) === one);
      const known = distinct([node.defaultValue?.(), ...values]).slice(0, 4);
      const input = { id: idOf('values', ...path), node, isRequired: isNeeded && !node.isOptional, known };
      const choices = choicesOf(node);
      if (node.fields?.size && path.length < MAX_DEPTH) {
        const isGroup = node.isOptional && node.defaultValue === undefined;
        if (isGroup) inputs.push({ ...input, type: 'group', samples: sampler.samples(node, known) });
        visit(node, path, input.isRequired);
      } else if (choices) inputs.push({ ...input, type: 'choice', samples: choices });
      else {
        const type = node.type === 'record' ? 'map' : 'other';
        inputs.push({ ...input, type, samples: sampler.samples(node, known) });
      }
    }
  };
  visit(schema, [], true);
  return inputs;
}

/** Removes duplicates and undefined. */
function distinct(values: readonly unknown[]): unknown[] {
  const defined = values.filter((value) => value !== undefined);
  return [...new Map(defined.map((value) => [JSON.stringify(value), value])).values()];
}

function choicesOf(node: SchemaNode): unknown[] | undefined {
  const lists = optionsOf(node).map(({ type, schema, def }) => {
    const { entries, values } = def as { entries?: DataMap; values?: unknown[] };
    const listed = type === 'boolean' ? [true, false] : (values ?? (entries && Object.values(entries)));
    return listed?.filter((value) => accepts(nodeOf(schema), value));
  });
  return lists.includes(undefined) ? undefined : lists.flat();
}

/** Makes up values for a schema. Each differs from all earlier ones, so that it can be found in the output. */
class Sampler {
  private counter = 1;

  samples(node: SchemaNode, known: readonly unknown[] = [], depth = 0): unknown[] {
    const madeUp = depth > MAX_DEPTH ? [] : optionsOf(node).flatMap((option) => this.madeUp(option, depth));
    return distinct([...madeUp, ...known, ...known.map(slightlyChanged)]).filter((value) => accepts(node, value));
  }

  private madeUp(node: SchemaNode, depth: number): unknown[] {
    const counter = ++this.counter;
    const [text, number] = [`zq${counter}qz`, 31_000 + counter];
    const inner = (child: SchemaNode | undefined): unknown[] => (child ? this.samples(child, [], depth + 1) : []);
    if (node.fields?.size) {
      const fields = [...node.fields].map(([key, field]) => [key, nodeOf(field)] as const);
      const needed = fields.filter(([, field]) => depth > 0 || !field.isOptional);
      return [Object.fromEntries(needed.map(([key, field]) => [key, inner(field)[0]]))];
    }
    if (node.type === 'array') return inner(childOf(node, 0)).map((item) => [item]);
    if (node.type === 'record') return inner(childOf(node, text)).map((item) => ({ [text]: item }));
    if (node.type === 'number') return [number, 1100 + counter, 50 + counter, 7, 3, 2, 1, 0.37, 0];
    const addresses = [`${text}.example.com`, `https://${text}.example.com`, `${text}@example.com`, `/${text}`];
    const texts = [text, ...addresses, `${number}`, `${number}Mi`, `${number}m`, `1.${number}.0`, `v1.${number}.0`];
    return choicesOf(node) ?? (node.type === 'string' ? texts : [{ [text]: text }, [text], ...texts, number]);
  }
}

/** A similar value, which a strict schema is likely to accept as well. */
function slightlyChanged(value: unknown): unknown {
  if (typeof value === 'number') return value + 1;
  if (typeof value !== 'string') return undefined;
  return value.replace(/\d(?=\D*$)|^(\D*)[a-z]$/, (last, start?: string) =>
    start === undefined ? String((Number(last) % 9) + 1) : start + (last.endsWith('a') ? 'b' : 'a'),
  );
}

export function idOf(...path: string[]): string {
  return path.join(SEPARATOR);
}

export function pathOf(id: string): string[] {
  return id.split(SEPARATOR);
}

/** A copy in which one setting, with all below it, is replaced. Undefined removes it. */
export function withSetting(settings: Settings, id: string, value: unknown): Settings {
  const changed = new Map([...settings].filter(([other]) => !other.startsWith(id + SEPARATOR)));
  if (value === undefined) changed.delete(id);
  else changed.set(id, value);
  return changed;
}

export function entryOf(name: string, settings: Settings): ImportedEntry {
  const entry = { name, values: {}, patches: [] };
  for (const [id, value] of settings) put(entry, pathOf(id), copyData(value));
  return entry;
}

function put(map: DataMap, [key = '', ...rest]: readonly string[], value: unknown): void {
  const old = ownValue(map, key);
  if (rest.length === 0) setOwn(map, key, isMap(old) && isMap(value) ? { ...value, ...old } : value);
  else {
    const child = isMap(old) ? old : {};
    setOwn(map, key, child);
    put(child, rest, value);
  }
}
