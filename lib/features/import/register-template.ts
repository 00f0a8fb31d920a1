import { fail } from '../../core/errors';
import { bomOf, withoutBom } from '../../formats/text';

interface Registration {
  readonly template: string;
  /** The template's folder, as the fleet's file imports it. */
  readonly folder: string;
  /** Whether imports name their file, as ES modules must. */
  readonly isEsModule: boolean;
}

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?\*\/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\[\s\S]|[^`\\])*`/g;
const IMPORT = /^import\b[^'"`;(]*(['"])(.*?)\1(;?).*\n/gm;
const RESERVED =
  /^(?:\d.*|arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|exports|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|module|new|null|package|private|protected|public|require|return|static|super|switch|this|throw|true|try|typeof|undefined|var|void|while|with|yield)$/;
const WIDTH = 120;

const LIST_HINT =
  'Give defineFleet() a list that is written out, such as templates: [...yourTemplates], and run the command again.';
const IMPORT_HINT = "Load the library with: import { defineFleet } from 'cdk8s-fleet'; Then run the command again.";

/** Imports a template in the fleet's file and appends it to `templates`, following the file's style. */
export function registerTemplate(text: string, file: string, registration: Registration): string {
  const body = withoutBom(text);
  const isCrlf = body.includes('\r\n') && !/(?<!\r)\n/.test(body);
  const source = isCrlf ? body.replaceAll('\r\n', '\n') : body;
  const code = blankCommentsAndStrings(source);
  const identifier = identifierOf(registration.template, code);
  const refuse = (reason: string, hint: string): never =>
    fail(`the template cannot be added to this file, which ${reason}`, { file, hint });
  const listed = withListItem(source, code, identifier) ?? refuse('has no single list of templates', LIST_HINT);
  const imported = withImport(listed, identifier, registration) ?? refuse('has no import line', IMPORT_HINT);
  return bomOf(text) + (isCrlf ? imported.replaceAll('\n', '\r\n') : imported);
}

/** Replaces comments and the contents of strings by spaces, so that patterns match only code and offsets stay valid. */
function blankCommentsAndStrings(source: string): string {
  return source.replace(COMMENT_OR_STRING, (found) => {
    const blank = found.replace(/[^\n]/g, ' ');
    return found.startsWith('/') ? blank : found[0] + blank.slice(2) + found[0];
  });
}

/** A name for the import that is no reserved word, and that the file does not use yet. */
function identifierOf(template: string, code: string): string {
  const plain = template.replace(/-+(.)/g, (_, letter: string) => letter.toUpperCase());
  const words = new Set(code.match(/[\w$]+/g));
  const longer = /^\d/.test(plain) ? `template${plain}` : `${plain}Template`;
  let identifier = RESERVED.test(plain) || words.has(plain) ? longer : plain;
  for (let number = 2; words.has(identifier); number++) identifier = `${longer}${number}`;
  return identifier;
}

/** Appends to `templates: [...]`. It returns undefined unless the file has exactly one such list. */
function withListItem(source: string, code: string, item: string): string | undefined {
  const [list, ...others] = code.matchAll(/(?<![\w$.])templates\s*[:=]\s*\[/g);
  if (list === undefined || others.length > 0) return undefined;
  const start = list.index + list[0].length;
  let end = start;
  for (let depth = 1; end < code.length; end++) {
    depth += Number(code[end] === '[') - Number(code[end] === ']');
    if (depth === 0) break;
  }
  const items = code.slice(start, end).trimEnd();
  const last = start + items.length;
  const comma = items === '' || items.endsWith(',') ? '' : ',';
  const lineOf = (at: number): string => source.slice(source.lastIndexOf('\n', at - 1) + 1).split('\n', 1)[0] ?? '';
  const indentOf = (at: number): string => /^[ \t]*/.exec(lineOf(at))?.[0] ?? '';

  const lineEnd = code.lastIndexOf('\n', end);
  if (lineEnd >= last) {
    const indent = items === '' ? `${indentOf(end)}  ` : indentOf(start + items.search(/\S/));
    const line = `\n${indent}${item}${comma === '' ? ',' : ''}`;
    return source.slice(0, last) + comma + source.slice(last, lineEnd) + line + source.slice(lineEnd);
  }
  const addition = items === '' ? item : `${comma} ${item}`;
  if (lineOf(start).length + addition.length > WIDTH && /^[\w$, ]+$/.test(source.slice(start, end))) {
    const indent = indentOf(start);
    const lines = [...(items.match(/[\w$]+/g) ?? []), item].map((one) => `${indent}${indent || '  '}${one},\n`);
    return `${source.slice(0, start)}\n${lines.join('')}${indent}${source.slice(end)}`;
  }
  return source.slice(0, last) + addition + source.slice(last);
}

/** Adds the import line in sorted order. It returns undefined if the file has no import line to follow. */
function withImport(source: string, identifier: string, { folder, isEsModule }: Registration): string | undefined {
  const imports = [...blankCommentsAndStrings(source).matchAll(IMPORT)].map((found) => {
    const [statement, quote = "'", inside = '', semicolon] = found;
    const from = found.index + statement.indexOf(quote) + 1;
    const end = found.index + statement.length;
    return { start: found.index, end, quote, semicolon, path: source.slice(from, from + inside.length) };
  });
  const [first] = imports;
  if (first === undefined) return undefined;
  const ending = imports.map(({ path }) => /^\..*(\.[jt]s)$/.exec(path)?.[1]).find(Boolean) ?? (isEsModule && '.js');
  const path = ending ? `${folder}/index${ending}` : folder;
  // Packages come first, then paths from the farthest to the nearest.
  const isLater = (other: string): boolean =>
    other.startsWith('./') || (other.startsWith('../') && other.localeCompare(path, 'en', { numeric: true }) > 0);
  const next = imports.findIndex((one) => isLater(one.path));
  const at = next === 0 ? first.start : (imports.at(next < 0 ? -1 : next - 1)?.end as number);
  const line = `import ${identifier} from ${first.quote}${path}${first.quote}${first.semicolon}\n`;
  return source.slice(0, at) + line + source.slice(at);
}
