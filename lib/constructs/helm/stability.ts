import { mayContain } from './prelude';
import type { LocalChart } from './request';

// Helm has to render a chart twice to show that its output is stable, unless the chart's text shows it.

/**
 * The words of a template whose result follows from their arguments. Left out on purpose: `tpl`, which runs any text;
 * `keys` and `values`, whose order is random; and the date functions, which fall back to the present.
 */
const STABLE_WORDS = new Set(
  `block break continue define else end false if nil range template true with
  and eq ge gt html index js le len lt ne not or print printf println slice urlquery
  fail fromJson fromJsonArray fromYaml fromYamlArray include lookup required toJson toPrettyJson toRawJson toYaml
  all any coalesce default empty ternary deepCopy deepEqual kindIs kindOf typeIs typeIsLike typeOf
  abbrev camelcase cat contains hasPrefix hasSuffix indent join kebabcase lower nindent nospace quote repeat replace
  snakecase sortAlpha split splitList splitn squote substr title trim trimAll trimPrefix trimSuffix trunc upper wrap
  regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll regexReplaceAllLiteral regexSplit
  adler32sum b32dec b32enc b64dec b64enc sha1sum sha256sum sha512sum semver semverCompare base clean dir ext urlJoin urlParse
  atoi float64 int int64 toDecimal toString toStrings add add1 addf ceil div divf floor max min mod mul mulf round sub subf
  append compact concat first has initial last list prepend rest reverse seq tuple uniq until untilStep without
  dict dig get hasKey merge mergeOverwrite omit pick pluck set unset`.split(/\s+/),
);

/** Of two files with one base name, these keep either. */
const UNSTABLE_FIELDS = new Set(['.AsConfig', '.AsSecrets']);

/** One token of an action: its end, a word, a field, or a comment, literal or sign that calls nothing. */
const TOKEN =
  /(\}\})|([A-Za-z_]\w*)|(\.\w*)|\/\*[\s\S]*?\*\/|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`|'(?:[^'\\\n]|\\.\w*)'|[$\d]\w*|[\s()|,:=+-]+/y;

/** A file of a subchart, as a tar header names it. */
const PACKED_SUBCHART = /\/charts(?:\/[^\s\0]*)?\0/;

/** How Go prints a pointer. */
const ADDRESS = /0x[\da-f]{8}/;

/** False only if no values can make the chart's output differ from run to run. Helm may load subcharts in any order. */
export function mayBeUnstable(files: LocalChart['files']): boolean {
  if ([...files.keys()].some((name) => name.startsWith('charts/'))) return true;
  const executed = new Map([...files].filter(([name]) => name === '' || name.startsWith('templates/')));
  return mayContain(executed, { test: (text) => PACKED_SUBCHART.test(text) || hasUnstableAction(text) });
}

export function mayHoldAddress(output: string): boolean {
  return ADDRESS.test(output);
}

/** It starts at every `{{`, even within another action, so that a stray quote in an archive's README hides nothing. */
function hasUnstableAction(text: string): boolean {
  for (let start = text.indexOf('{{'); start >= 0; start = text.indexOf('{{', start + 1)) {
    if (!isStableAction(text, start + 2)) return true;
  }
  return false;
}

function isStableAction(text: string, start: number): boolean {
  TOKEN.lastIndex = start;
  for (let token = TOKEN.exec(text); token !== null; token = TOKEN.exec(text)) {
    const [, end, word, field = ''] = token;
    if (end !== undefined) return true;
    if (word === undefined ? UNSTABLE_FIELDS.has(field) : !STABLE_WORDS.has(word)) return false;
  }
  return false;
}
