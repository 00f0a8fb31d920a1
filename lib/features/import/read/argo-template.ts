import { type DataMap, isMap, ownValue, valueAt } from '../../../core/data';
import { fail } from '../../../core/errors';
import { quote } from '../../../core/text';

/** Those of Argo CD's functions that names and paths are mostly made with. A piped value comes last. */
const FUNCTIONS: Readonly<Record<string, (...args: never[]) => unknown>> = {
  index: (root: unknown, ...keys: string[]) => valueAt(root, keys),
  default: (fallback: unknown, value: unknown) => value || fallback,
  normalize,
  lower: (text: string) => text.toLowerCase(),
  upper: (text: string) => text.toUpperCase(),
  quote: (value: unknown) => JSON.stringify(String(value)),
  replace: (old: string, replacement: string, text: string) => text.split(old).join(replacement),
  trimPrefix: (prefix: string, text: string) => (text.startsWith(prefix) ? text.slice(prefix.length) : text),
  trimSuffix: (end: string, text: string) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text),
};
const WORD = /"(?:\\.|[^"\\])*"|\||[^\s|]+/g;

/** As Argo CD makes a name of any text. */
export function normalize(text: string): string {
  return text
    .toLowerCase()
    .replace(/[^-a-z0-9.]/g, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');
}

/** Parameters as an ApplicationSet without `goTemplate` names them, such as `cluster.name`. */
export function flatten(value: unknown, prefix = ''): [key: string, text: string][] {
  if (!isMap(value) && !Array.isArray(value)) return [[prefix, String(value)]];
  return Object.entries(value).flatMap(([key, item]) => flatten(item, prefix ? `${prefix}.${key}` : key));
}

/** Fills in each `{{ }}` in the data's keys and texts. What cannot be worked out exactly is an error. */
export function fillTemplate<T>(data: T, parameters: DataMap, isGo: boolean): T {
  const flat = new Map(flatten(parameters));
  function fill(text: string): string {
    return text.replace(
      isGo ? /(?:\s*\{\{- |\{\{)(.*?)(?: -\}\}\s*|\}\})/gs : /\{\{(.*?)\}\}/gs,
      (match, action: string) => {
        const key = action.trim();
        // Without goTemplate, Argo CD leaves an unknown name as it is. But it may know more of a cluster than the fleet does.
        const value = isGo
          ? evaluate(key, parameters)
          : (flat.get(key) ?? (/^(?:metadata\.|project$)/.test(key) ? undefined : match));
        // Go prints a number from 10^21 up, and one from a file from a million up, with an exponent.
        if (/^(?:string|boolean)$/.test(typeof value) || (typeof value === 'number' && Math.abs(value) < 1e6))
          return String(value);
        return fail(`${quote(match.trim())} gives no text`, {
          hint: 'Give the parameter as text. Of a cluster, import knows only the name and labels in its cluster.yaml.',
        });
      },
    );
  }
  function visit(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(visit);
    if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [fill(key), visit(item)]));
    return typeof value === 'string' ? fill(value) : value;
  }
  return visit(data) as T;
}

function evaluate(action: string, parameters: DataMap): unknown {
  const refuse = (): never =>
    fail(`import cannot work out ${quote(`{{ ${action} }}`)}`, {
      hint: `Write its result into a copy of the file. It knows parameters and ${Object.keys(FUNCTIONS).join(', ')}.`,
    });
  function operand(word: string): unknown {
    if (/^(?:\d+|"(?:\\["\\n]|[^"\\\n])*")$/.test(word)) return word[0] === '"' ? JSON.parse(word) : Number(word);
    return /^(?:\.|(?:\.\w+)+)$/.test(word) ? valueAt(parameters, word.split('.').filter(Boolean)) : refuse();
  }
  const commands: string[][] = [[]];
  for (const word of action.match(WORD) ?? []) word === '|' ? commands.push([]) : commands.at(-1)?.push(word);
  return commands.reduce((piped: unknown[], [first = '', ...words]) => {
    const call = ownValue(FUNCTIONS, first);
    if (call === undefined) return words.length + piped.length === 0 ? [operand(first)] : refuse();
    const args = words.map(operand).concat(piped);
    if (first === 'index' || first === 'default') return [call(...(args as never[]))];
    if (args.includes(undefined)) return [undefined];
    return args.length === call.length ? [call(...(args.map(String) as never[]))] : refuse();
  }, [])[0];
}
