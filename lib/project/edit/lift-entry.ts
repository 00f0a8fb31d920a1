import { Lexer } from 'yaml';
import { lineStart } from './text-ranges';
import { findEntries } from './yaml-entries';

/** An entry of a YAML list, taken out to be a file of its own. */
export interface LiftedEntry {
  /** As it was written. It may mean something else alone, as with an alias, so read it back before trusting it. */
  readonly text: string;
  readonly comments: readonly string[];
}

export function liftEntry(list: string, name: string): LiftedEntry | undefined {
  const entry = findEntries(list)
    .flat()
    .find((candidate) => candidate.name === name);
  if (entry === undefined) return undefined;
  const { range, dash, node } = entry;
  const written = list.slice(...range);
  const comments = [...new Lexer().lex(written)].filter((token, index, all) => {
    // The lexer puts U+001F before a scalar's text, which in a block may start like a comment.
    return token.startsWith('#') && all[index - 1] !== '\x1f';
  });
  if (dash === undefined) return { text: written, comments };

  const column = node.range[0] - lineStart(list, node.range[0]);
  const undashed = `${list.slice(range[0], dash)} ${list.slice(dash + 1, range[1])}`;
  return { text: undashed.replace(new RegExp(`^ {1,${Math.max(1, column)}}`, 'gm'), ''), comments };
}
