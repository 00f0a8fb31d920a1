import { append, compareText } from '../../../core/data';
import type { PlanChange, PlanGroup } from '../model';
import { addPlaceholders, bindingsOf, type ChangePart, type InstanceFacts, readPattern } from './placeholders';

/** One instance's changes, with secrets hidden and no placeholders yet. */
export interface InstanceChanges extends InstanceFacts {
  readonly changes: readonly PlanChange[];
}

const PART_NAMES = ['object', 'path', 'before', 'after', 'diff'] as const;
type PartName = (typeof PART_NAMES)[number];
/** A part gets placeholders by comparison with the changes that have the same kind and agree in these parts. */
const COMPARED_WITHIN: Readonly<Record<PartName, readonly PartName[]>> = {
  object: [],
  path: ['object'],
  before: ['object', 'path'],
  after: ['object', 'path'],
  diff: ['object', 'path'],
};
type Entry = Pick<PlanChange, 'kind' | 'action' | 'wave' | 'held'> & Partial<Record<PartName, ChangePart>>;

/** Collects instances' changes as text, so that no cluster's objects stay in memory, and then groups them. */
export class ChangeGrouper {
  private readonly members: { readonly id: string; readonly entries: readonly Entry[] }[] = [];
  /** Stores each text once, with a number that keeps the keys short. */
  private readonly texts = new Map<string, { readonly text: string; readonly number: number }>();

  add({ changes, ...facts }: InstanceChanges): void {
    const now = bindingsOf(facts, 'newValues');
    const old = facts.oldValues === facts.newValues ? now : bindingsOf(facts, 'oldValues');
    const entries = changes.map((change) => {
      const entry: Entry = { kind: change.kind, action: change.action, wave: change.wave, held: change.held };
      for (const name of PART_NAMES) {
        if (change[name] === undefined) continue;
        const json = this.intern(JSON.stringify(change[name])).text;
        entry[name] = { json, pattern: json, bindings: name === 'before' ? old : now };
      }
      return entry;
    });
    this.members.push({ id: facts.id, entries });
  }

  /** The largest group comes first. */
  groups(): PlanGroup[] {
    const entries = this.members.flatMap((member) => member.entries);
    for (const name of PART_NAMES) {
      const comparable = new Map<string, ChangePart[]>();
      for (const entry of entries) {
        const part = entry[name];
        if (part) append(comparable, this.keyOf(entry, COMPARED_WITHIN[name]), part);
      }
      for (const parts of comparable.values()) addPlaceholders(parts);
    }

    const byChanges = new Map<string, { id: string; keyed: [string, Entry][] }[]>();
    for (const { id, entries: own } of this.members.sort((a, b) => compareText(a.id, b.id))) {
      const keyed = own.map((entry): [string, Entry] => [entry.action + this.keyOf(entry, PART_NAMES), entry]);
      const keys = keyed.map(([key]) => key).sort();
      append(byChanges, keys.join(), { id, keyed });
    }
    const groups = [...byChanges.values()].sort((a, b) => b.length - a.length);
    const instanceCounts = new Map<string, number>();
    for (const members of groups.length > 1 ? groups : []) {
      for (const [key] of members[0]?.keyed ?? [])
        instanceCounts.set(key, (instanceCounts.get(key) ?? 0) + members.length);
    }
    return groups.map((members) => {
      const byKey = new Map<string, Entry[]>();
      for (const { keyed } of members) for (const [key, entry] of keyed) append(byKey, key, entry);
      const changes = [...byKey].map(([key, same]): PlanChange => {
        const isCommon = (instanceCounts.get(key) ?? 0) * 2 > this.members.length;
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

  private keyOf(entry: Entry, names: readonly PartName[]): string {
    let key = entry.kind;
    if (entry.wave || entry.held) key += ` ${entry.wave} ${entry.held}`;
    for (const name of names) key += ` ${this.intern(entry[name]?.pattern ?? '').number}`;
    return key;
  }
}

/** A placeholder is shown only where the group's instances really differ. */
function changeOf(entries: readonly Entry[]): PlanChange {
  const first = entries[0] as Entry;
  const [object, path, before, after, diff] = PART_NAMES.map((name) => {
    const part = first[name];
    return part && readPattern(entries.every((entry) => entry[name]?.json === part.json) ? part.json : part.pattern);
  }) as [string, string, unknown, unknown, string[] | undefined];
  const { kind, action, wave, held } = first;
  const change = { kind, object, path, action, ...(wave && { wave }), ...(held && { held }) };
  if (diff === undefined) {
    return { ...change, ...(before !== undefined && { before }), ...(after !== undefined && { after }) };
  }
  const side = (sign: string): string => diff.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n');
  return { ...change, before: side('-'), after: side('+'), diff };
}
