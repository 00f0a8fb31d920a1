import { append, compareText } from '../../../core/data';
import type { PlanChange, PlanGroup } from '../model';
import { bindingsOf, type Identity } from './bindings';
import { generalise, type Slot } from './generalise';
import { readPattern } from './patterns';

/** One instance's changes, with no placeholders yet and no secrets any more. */
export interface InstanceChanges extends Identity {
  readonly changes: readonly PlanChange[];
}

const PARTS = ['object', 'path', 'before', 'after', 'diff'] as const;
type Part = (typeof PARTS)[number];
/** A text is generalised among those that agree in their kind and in these parts. */
const PLACES: Readonly<Record<Part, readonly Part[]>> = {
  object: [],
  path: ['object'],
  before: ['object', 'path'],
  after: ['object', 'path'],
  diff: ['object', 'path'],
};
type Entry = Pick<PlanChange, 'kind' | 'action' | 'wave' | 'held'> & Partial<Record<Part, Slot>>;

/** Gathers instances' changes as text, so that no cluster's objects stay in memory, and then groups them. */
export class ChangeGrouper {
  private readonly members: { readonly id: string; readonly entries: readonly Entry[] }[] = [];
  /** Each text once, with a number that makes short keys. */
  private readonly texts = new Map<string, { readonly text: string; readonly number: number }>();

  add({ changes, ...identity }: InstanceChanges): void {
    const now = bindingsOf(identity, 'newValues');
    const old = identity.oldValues === identity.newValues ? now : bindingsOf(identity, 'oldValues');
    const entries = changes.map((change) => {
      const entry: Entry = { kind: change.kind, action: change.action, wave: change.wave, held: change.held };
      for (const part of PARTS) {
        if (change[part] === undefined) continue;
        const json = this.intern(JSON.stringify(change[part])).text;
        entry[part] = { json, pattern: json, bindings: part === 'before' ? old : now };
      }
      return entry;
    });
    this.members.push({ id: identity.id, entries });
  }

  /** The largest group comes first. */
  groups(): PlanGroup[] {
    const entries = this.members.flatMap((member) => member.entries);
    for (const part of PARTS) {
      const places = new Map<string, Slot[]>();
      for (const entry of entries) {
        const slot = entry[part];
        if (slot) append(places, this.keyOf(entry, PLACES[part]), slot);
      }
      for (const slots of places.values()) generalise(slots);
    }

    const alike = new Map<string, { id: string; keyed: [string, Entry][] }[]>();
    for (const { id, entries: own } of this.members.sort((a, b) => compareText(a.id, b.id))) {
      const keyed = own.map((entry): [string, Entry] => [entry.action + this.keyOf(entry, PARTS), entry]);
      append(
        alike,
        keyed
          .map(([key]) => key)
          .sort()
          .join(),
        { id, keyed },
      );
    }
    const groups = [...alike.values()].sort((a, b) => b.length - a.length);
    const holders = new Map<string, number>();
    for (const members of groups.length > 1 ? groups : []) {
      for (const [key] of members[0]?.keyed ?? []) holders.set(key, (holders.get(key) ?? 0) + members.length);
    }
    return groups.map((members) => {
      const byKey = new Map<string, Entry[]>();
      for (const { keyed } of members) for (const [key, entry] of keyed) append(byKey, key, entry);
      const changes = [...byKey].map(([key, same]): PlanChange => {
        const isCommon = (holders.get(key) ?? 0) * 2 > this.members.length;
        return isCommon ? { ...changeOf(same), common: true } : changeOf(same);
      });
      // Within an object, fields keep their order.
      changes.sort((a, b) => compareText(a.object, b.object));
      return { instances: members.map(({ id }) => id), changes };
    });
  }

  private intern(text: string): { readonly text: string; readonly number: number } {
    let known = this.texts.get(text);
    if (known === undefined) {
      known = { text, number: this.texts.size };
      this.texts.set(text, known);
    }
    return known;
  }

  private keyOf(entry: Entry, parts: readonly Part[]): string {
    let key = entry.kind;
    if (entry.wave || entry.held) key += ` ${entry.wave} ${entry.held}`;
    for (const part of parts) key += ` ${this.intern(entry[part]?.pattern ?? '').number}`;
    return key;
  }
}

/** A placeholder is shown only where the group's instances really differ. */
function changeOf(entries: readonly Entry[]): PlanChange {
  const first = entries[0] as Entry;
  const [object, path, before, after, diff] = PARTS.map((part) => {
    const slot = first[part];
    return slot && readPattern(entries.every((entry) => entry[part]?.json === slot.json) ? slot.json : slot.pattern);
  }) as [string, string, unknown, unknown, string[] | undefined];
  const { kind, action, wave, held } = first;
  const change = { kind, object, path, action, ...(wave && { wave }), ...(held && { held }) };
  if (diff === undefined) {
    return { ...change, ...(before !== undefined && { before }), ...(after !== undefined && { after }) };
  }
  const side = (sign: string): string => diff.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n');
  return { ...change, before: side('-'), after: side('+'), diff };
}
