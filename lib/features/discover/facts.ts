import { isDeepStrictEqual } from 'node:util';
import { fail } from '../../core/errors';
import { soleEntry } from '../../resolve/files/entries';

/** From the key `facts`, with the comments above it, up to the next key. */
const FACTS = /^(?:#(?! cdk8s-fleet\/).*\n)*facts *:.*\n(?:(?:[ \t#].*)?\n)*/m;

/** The lines in which a person has added facts to a discovered cluster's file, as written. Without facts, none. */
export function factLinesOf(text: string | null, file: string): string {
  const factsIn = (yaml: string): unknown => soleEntry(yaml, file, '').data.facts;
  if (text === null || !text.includes('facts') || factsIn(text) == null) return '';
  const lines = FACTS.exec(`${text.replaceAll('\r\n', '\n').trimEnd()}\n`)?.[0];
  if (lines !== undefined && isDeepStrictEqual(factsIn(lines), factsIn(text))) return lines;
  return fail('"discover" rewrites this file, and cannot keep facts that are written in this way', {
    file,
    hint: 'Move them to cluster.yaml in the same folder.',
  });
}
