import { visit } from 'yaml';
import { fail } from '../../core/errors';
import { cutRanges, lineNumber, type Range } from './text-ranges';
import { findEntries, type ListEntry } from './yaml-entries';

/** A YAML or JSON list without the named entries, and with every other byte. Null when no entry is left. */
export function removeFromYamlList(text: string, file: string, names: ReadonlySet<unknown>): string | null {
  const documents = findEntries(text);
  const leaves = (entry: ListEntry): boolean => names.has(entry.name);
  if (documents.every((entries) => entries.every(leaves))) return null;

  const cuts: Range[] = [];
  for (const entries of documents) {
    const leaving = entries.filter(leaves);
    if (leaving.length === 0) continue;
    if (text.includes('*')) requireUnusedAnchors(text, file, leaving, entries);
    for (const { range, comma } of leaving) cuts.push(range, ...(comma ? [comma] : []));
    // JSON allows no comma after what is now the last entry.
    const stray = entries.findLast((entry) => !leaves(entry))?.comma;
    if (stray && entries.at(-1)?.comma === undefined) cuts.push(stray);
  }
  return cutRanges(text, cuts);
}

function requireUnusedAnchors(text: string, file: string, leaving: ListEntry[], entries: ListEntry[]): void {
  const owners = new Map<string, ListEntry>();
  const isLeaving = new Set(leaving);
  for (const entry of entries) {
    visit(entry.node, {
      Value(_key, { anchor }): void {
        if (anchor !== undefined) owners.set(anchor, entry);
      },
      Alias(_key, { source, range }): void {
        const owner = owners.get(source);
        if (owner === undefined || !isLeaving.has(owner) || isLeaving.has(entry)) return;
        fail(`"${entry.name}" uses the anchor &${source}, which would go with the entry "${owner.name}"`, {
          file,
          line: lineNumber(text, range?.[0] ?? 0),
          hint: `Move &${source} and what it marks to this line, in place of *${source}, and run the command again.`,
        });
      },
    });
  }
}
