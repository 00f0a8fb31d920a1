import type { DataMap } from '../../../core/data';
import type { Fault } from '../field';
import type { UniqueBy } from './format';
import { shown } from './scalars';

/** The items that server-side apply cannot tell from an earlier one. Paths start at the list. */
export function repeatedItems(items: readonly unknown[], unique: UniqueBy): Omit<Fault, 'severity'>[] {
  const keys = Object.keys(unique);
  if (keys[0] !== undefined && plainlyDiffer(items as DataMap[], keys[0])) return [];
  const firsts = new Map<string, number>();
  const repeated: Omit<Fault, 'severity'>[] = [];
  for (const [index, item] of items.entries()) {
    if (item === null || item === undefined) continue;
    const parts = keys.length === 0 ? [item] : keys.map((key) => (item as DataMap)[key] ?? unique[key]);
    const identity = JSON.stringify(parts);
    if (!firsts.has(identity)) {
      firsts.set(identity, index);
      continue;
    }
    const what = parts.map((part, at) => `${keys[at] ?? 'value'} ${shown(part)}`).join(' and ');
    repeated.push({
      path: [index, ...keys.slice(0, 1)],
      message: `item ${firsts.get(identity)} of this list has the ${what} too`,
      hint: 'Remove or change one of them: server-side apply refuses duplicates.',
    });
  }
  return repeated;
}

/** Settles nearly every list, at a fraction of the cost. */
function plainlyDiffer(items: readonly (DataMap | null)[], key: string): boolean {
  const seen = new Set<unknown>();
  for (const item of items) if (item?.[key] !== null && item?.[key] !== undefined) seen.add(item[key]);
  return seen.size === items.length;
}
