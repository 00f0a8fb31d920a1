import type { z } from 'zod';
import type { AnyTemplate } from '../../config/template';
import { type DataMap, ownValue, valueAt } from '../../core/data';
import { sha256 } from '../../core/digest';
import { fail } from '../../core/errors';
import { nodeOf } from '../../core/schema-node';
import { quote } from '../../core/text';
import { ownValuesOf } from '../../project/entries';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';

interface NumberRange {
  readonly from: number;
  readonly to: number;
}

/** Where a new instance goes. */
interface Destination {
  readonly fleet: ResolvedFleet;
  readonly cluster: ResolvedCluster;
  readonly template: AnyTemplate;
  readonly name: string;
}

/** A free number for each value whose schema has `.meta({ allocate })` and that is not given. */
export function allocateValues(
  destination: Destination,
  given: Readonly<DataMap>,
  reserved: readonly unknown[] = [],
): Record<string, number> {
  const { cluster, template, name } = destination;
  const ranges = rangesOf(template);
  const holders = findHolders(destination, [...ranges.keys()]);
  // The keys share one pool, as two node ports of a template must.
  const taken = new Set([...holders.keys(), ...reserved, ...[...ranges.keys()].map((key) => ownValue(given, key))]);
  const allocated: Record<string, number> = {};
  for (const [key, { from, to }] of ranges) {
    if (ownValue(given, key) !== undefined) continue;
    const size = to - from + 1;
    // Starting at a hash keeps additions on two branches apart, where the lowest free number would always collide.
    const start = sha256(`${template.name}/${name}/${key}`).readUIntBE(0, 6) % size;
    let step = 0;
    while (step < size && taken.has(from + ((start + step) % size))) step++;
    if (step === size) {
      fail(`every number from ${from} to ${to} is taken on "${cluster.name}"`, {
        field: `values.${key}`,
        hint: `Remove an instance of "${template.name}", run "cdk8s-fleet expire", or widen the range in the template.`,
      });
    }
    allocated[key] = from + ((start + step) % size);
    taken.add(allocated[key]);
  }
  return allocated;
}

export function allocatedKeys(template: AnyTemplate): string[] {
  return [...rangesOf(template).keys()];
}

/** Stops if an instance would bring along a number that another has there. */
export function requireFreeNumbers(destination: Destination, values: unknown, hint: string): void {
  for (const key of rangesOf(destination.template).keys()) {
    const value = valueAt(values, [key]);
    const holder = findHolders(destination, [key]).get(value);
    if (holder !== undefined) fail(`${quote(value)} is taken by ${holder}`, { field: `values.${key}`, hint });
  }
}

/** Expired instances keep their numbers, since a deadline can be extended. */
function findHolders({ fleet, cluster, template, name }: Destination, keys: readonly string[]): Map<unknown, string> {
  const holders = new Map<unknown, string>();
  if (keys.length === 0) return holders;
  for (const other of [...cluster.instances, ...cluster.expired]) {
    if (other.template.name !== template.name || other.name === name) continue;
    const values = fleet.resolveInstance(other, [])?.values;
    for (const key of keys) {
      const own = other.declared.adjustment ? undefined : valueAt(ownValuesOf(other), [key]);
      const value = own ?? valueAt(values, [key]);
      if (typeof value === 'number') holders.set(value, other.id);
    }
  }
  return holders;
}

function rangesOf(template: AnyTemplate): Map<string, NumberRange> {
  const ranges = new Map<string, NumberRange>();
  for (const [key, schema] of nodeOf(template.values).fields ?? []) {
    const range = allocateOf(schema);
    if (range === undefined) continue;
    const { from, to } = Object(range) as NumberRange;
    if (!Number.isSafeInteger(from) || !Number.isSafeInteger(to) || from > to) {
      fail(`the template "${template.name}" has \`allocate: ${quote(range)}\`, which is not a range`, {
        field: `values.${key}`,
        hint: 'Give two integers, the lower first: .meta({ allocate: { from: 30100, to: 32767 } }).',
      });
    }
    ranges.set(key, { from, to });
  }
  return ranges;
}

/** `.meta()` may come before or after `.optional()` and its like. */
function allocateOf(schema: z.core.$ZodType): unknown {
  const { innerType, in: input } = schema._zod.def as { innerType?: z.core.$ZodType; in?: z.core.$ZodType };
  const inner = innerType ?? input;
  return (schema as Partial<z.ZodType>).meta?.()?.allocate ?? (inner && allocateOf(inner));
}
