import { fail } from '../core/errors';
import { count } from '../core/text';

// The parser keeps some hundred bytes for each token, however short it is, and more for those that start a node or are
// a syntax error. The limits are for all documents together, and let a file be read in a heap of 1 GB.
const MAX_TOKENS = 3_000_000;
const MAX_NODES = 800_000;

/** A quoted text, an alias, an anchor, a tag, a list, a map, an item or a document. */
const STARTS_NODE = /^(?:["'*&!%[{]|[-?]$|---$)/;
/** Marks that follow a node. Where one does not, it stands for an empty node or an error. */
const FOLLOWS_NODE = /^[:,\]}]$/;

/** Refuses a text that is too large to parse. Counting takes no memory. */
export function limitYamlSize(source: string, file: string, yaml: typeof import('yaml')): void {
  if (source.length <= MAX_NODES) return;
  const { DOCUMENT, FLOW_END, SCALAR } = yaml.CST;
  let [tokens, nodes, unclaimed] = [0, 0, 0];
  for (const lexeme of new yaml.Lexer().lex(source)) {
    if (lexeme !== '' && lexeme !== DOCUMENT && lexeme !== FLOW_END && lexeme !== SCALAR) tokens++;
    if (lexeme === SCALAR || STARTS_NODE.test(lexeme)) {
      nodes++;
      unclaimed += lexeme === '[' || lexeme === '{' ? 2 : 1;
    } else if (FOLLOWS_NODE.test(lexeme)) {
      if (unclaimed > 0) unclaimed--;
      else nodes += 2;
    }
    if (tokens <= MAX_TOKENS && nodes <= MAX_NODES) continue;
    const limit = nodes > MAX_NODES ? count(MAX_NODES, 'node') : count(MAX_TOKENS, 'token');
    fail(`the YAML has over ${limit}`, { file, hint: 'Split it into several files.' });
  }
}
