import { compareText, groupBy } from '../../../core/data';
import type { PlanChange, PlanGroup, PlanResult, PlanTopics } from '../model';
import { addPlaceholders, bindingsOf, type ChangePart, countBy, type InstanceFacts, readPattern } from './placeholders';
import { topicOf } from './topics';

const RAREST_SHOWN = 5;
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

interface Entry
  extends Pick<PlanChange, 'kind' | 'action' | 'fate' | 'wave' | 'held'>,
    Partial<Record<PartName, ChangePart>> {
  /** Equal for the changes that read the same with their placeholders. `groups` sets it. */
  key: string;
  readonly topic: keyof PlanTopics;
}

interface Member {
  readonly id: string;
  readonly entries: readonly Entry[];
}

/** Collects instances' changes as text, so that no cluster's objects stay in memory, and then groups them. */
export class ChangeGrouper {
  private readonly members: Member[] = [];
  /** Stores each text once, with a number that keeps the keys short. */
  private readonly texts = new Map<string, { readonly text: string; readonly number: number }>();

  /** The changes must have their secrets hidden. */
  add(facts: InstanceFacts, changes: readonly PlanChange[]): void {
    const now = bindingsOf(facts, 'newValues');
    const old = facts.oldValues === facts.newValues ? now : bindingsOf(facts, 'oldValues');
    const entries = changes.map((change) => {
      const { kind, action, fate, wave, held } = change;
      const entry: Entry = { key: '', topic: topicOf(change), kind, action, fate, wave, held };
      for (const name of PART_NAMES) {
        if (change[name] === undefined) continue;
        const json = this.intern(JSON.stringify(change[name])).text;
        entry[name] = { json, pattern: json, bindings: name === 'before' ? old : now };
      }
      return entry;
    });
    this.members.push({ id: facts.id, entries });
  }

  groups(): Pick<PlanResult, 'groups' | 'topics'> {
    const entries = this.members.flatMap((member) => member.entries);
    for (const name of PART_NAMES) {
      const having = entries.filter((entry) => entry[name] !== undefined);
      for (const comparable of groupBy(having, (entry) => this.keyOf(entry, COMPARED_WITHIN[name]))) {
        addPlaceholders(comparable.map((entry) => entry[name] as ChangePart));
      }
    }
    for (const entry of entries) entry.key = entry.action + (entry.fate ?? '') + this.keyOf(entry, PART_NAMES);

    this.members.sort((a, b) => compareText(a.id, b.id));
    const groups = groupsOf(this.members);
    const about = (topic: keyof PlanTopics): PlanGroup[] => {
      const isAbout = (entry: Entry): boolean => entry.topic === topic;
      if (entries.every(isAbout)) return groups;
      const members = this.members.map(({ id, entries }) => ({ id, entries: entries.filter(isAbout) }));
      return groupsOf(members.filter((member) => member.entries.length > 0));
    };
    return { groups, topics: { removals: about('removals'), images: about('images'), others: about('others') } };
  }

  /** Each id with its changes, which have no placeholders. */
  *changesById(): Generator<[string, PlanChange[]]> {
    for (const { id, entries } of this.members) yield [id, entries.map((entry) => changeOf([entry]))];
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

/** The largest group comes first. */
function groupsOf(all: readonly Member[]): PlanGroup[] {
  const counts = countBy(
    all.flatMap((member) => member.entries),
    ({ key }) => key,
  );
  const groups = groupBy(all, (member) => String(member.entries.map(({ key }) => key).sort()));
  groups.sort((a, b) => b.length - a.length);
  return groups.map((members) => {
    const own = members.flatMap((member) => member.entries);
    const changes = groupBy(own, ({ key }) => key).map((same): PlanChange => {
      const isCommon = groups.length > 1 && (counts.get((same[0] as Entry).key) ?? 0) * 2 > all.length;
      return isCommon ? { ...changeOf(same), common: true } : changeOf(same);
    });
    // Within an object, fields keep their order.
    changes.sort((a, b) => compareText(a.object, b.object));
    return { instances: members.map(({ id }) => id), changes };
  });
}

/** A placeholder would hide what the values were edited to, and with that the odd one among them. */
function editsOf(entries: readonly Entry[]): Pick<PlanChange, 'edits'> {
  if (!entries[0]?.after?.isEdited) return {};
  const counts = [...countBy(entries, ({ after }) => (after as ChangePart).json)].sort((a, b) => a[1] - b[1]);
  const rarest = counts.slice(0, RAREST_SHOWN).map(([json]): unknown => JSON.parse(json));
  return counts.length > 1 ? { edits: { count: counts.length, rarest } } : {};
}

/** A placeholder is shown only where the group's instances really differ. */
function changeOf(entries: readonly Entry[]): PlanChange {
  const first = entries[0] as Entry;
  const [object, path, before, after, diff] = PART_NAMES.map((name) => {
    const part = first[name];
    return part && readPattern(entries.every((entry) => entry[name]?.json === part.json) ? part.json : part.pattern);
  }) as [string, string, unknown, unknown, string[] | undefined];
  const { kind, action, fate, wave, held } = first;
  const change = { kind, object, path, action, ...(fate && { fate }), ...(wave && { wave }), ...(held && { held }) };
  if (diff === undefined) {
    return {
      ...change,
      ...(before !== undefined && { before }),
      ...(after !== undefined && { after }),
      ...editsOf(entries),
    };
  }
  const side = (sign: string): string => diff.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n');
  return { ...change, before: side('-'), after: side('+'), diff };
}
