import { type DataMap, valueAt } from '../../../core/data';
import { accepts, childOf, nodeOf, optionsOf, type SchemaNode } from '../../../core/schema-node';
import { idOf } from './settings';

/** One thing that an entry can set. */
export interface Slot {
  readonly id: string;
  /** A `choice` takes only its samples. A `group` is an optional object, whose fields are slots of their own. */
  readonly type: 'choice' | 'group' | 'map' | 'other';
  readonly node?: SchemaNode;
  readonly isRequired: boolean;
  /** Values that the schema takes, the most recognizable first. */
  readonly samples: readonly unknown[];
  /** What existing instances have here. */
  readonly known: readonly unknown[];
}

/** Text that no template holds of its own, and that is legal in a name. */
export const MARKER = /zq\d+qz/;
export const PROBE_NAME = 'zq0qz';
export const NAMESPACE: Slot = { id: 'namespace', type: 'other', isRequired: false, samples: ['zq1qz'], known: [] };

/** Ends the descent into a recursive schema. */
const MAX_DEPTH = 5;

/** The namespace, and the schema's values with nested objects opened. */
export function slotsOf(schema: SchemaNode, examples: readonly DataMap[]): Slot[] {
  const slots = [NAMESPACE];
  const sampler = new Sampler();
  const visit = (parent: SchemaNode, parentPath: readonly string[], isNeeded: boolean): void => {
    for (const [key, field] of parent.fields ?? []) {
      const node = nodeOf(field);
      const path = [...parentPath, key];
      // Another instance's secret must not end up in this one's entry.
      const values = node.isSecret || parent.isSecret ? [] : examples.map((example) => valueAt(example, path));
      const known = distinct([node.defaultValue?.(), ...values]).slice(0, 4);
      const slot = { id: idOf('values', ...path), node, isRequired: isNeeded && !node.isOptional, known };
      const choices = choicesOf(node);
      if (node.fields?.size && path.length < MAX_DEPTH) {
        const isGroup = node.isOptional && node.defaultValue === undefined;
        if (isGroup) slots.push({ ...slot, type: 'group', samples: sampler.samples(node, known) });
        visit({ ...node, isSecret: node.isSecret || parent.isSecret }, path, slot.isRequired);
      } else if (choices) slots.push({ ...slot, type: 'choice', samples: choices });
      else
        slots.push({ ...slot, type: node.type === 'record' ? 'map' : 'other', samples: sampler.samples(node, known) });
    }
  };
  visit(schema, [], true);
  return slots;
}

/** Without repeats and undefined. */
export function distinct(values: readonly unknown[]): unknown[] {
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

/** Makes up values, each unlike all before it. */
class Sampler {
  private serial = 1;

  samples(node: SchemaNode, known: readonly unknown[] = [], depth = 0): unknown[] {
    const madeUp = depth > MAX_DEPTH ? [] : optionsOf(node).flatMap((option) => this.madeUp(option, depth));
    return distinct([...madeUp, ...known, ...known.map(varied)]).filter((value) => accepts(node, value));
  }

  private madeUp(node: SchemaNode, depth: number): unknown[] {
    const serial = ++this.serial;
    const [text, number] = [`zq${serial}qz`, 31_000 + serial];
    const inner = (child: SchemaNode | undefined): unknown[] => (child ? this.samples(child, [], depth + 1) : []);
    if (node.fields?.size) {
      const fields = [...node.fields].map(([key, field]) => [key, nodeOf(field)] as const);
      const needed = fields.filter(([, field]) => depth > 0 || !field.isOptional);
      return [Object.fromEntries(needed.map(([key, field]) => [key, inner(field)[0]]))];
    }
    if (node.type === 'array') return inner(childOf(node, 0)).map((item) => [item]);
    if (node.type === 'record') return inner(childOf(node, text)).map((item) => ({ [text]: item }));
    if (node.type === 'number') return [number, 1100 + serial, 50 + serial, 7, 3, 2, 1, 0.37, 0];
    const addresses = [`${text}.example.com`, `https://${text}.example.com`, `${text}@example.com`, `/${text}`];
    const texts = [text, ...addresses, `${number}`, `${number}Mi`, `${number}m`, `1.${number}.0`, `v1.${number}.0`];
    return choicesOf(node) ?? (node.type === 'string' ? texts : [{ [text]: text }, [text], ...texts, number]);
  }
}

/** A value that a narrow schema is likely to take as well. */
function varied(value: unknown): unknown {
  if (typeof value === 'number') return value + 1;
  if (typeof value !== 'string') return undefined;
  return value.replace(/\d(?=\D*$)|^(\D*)[a-z]$/, (last, start?: string) =>
    start === undefined ? String((Number(last) % 9) + 1) : start + (last.endsWith('a') ? 'b' : 'a'),
  );
}
