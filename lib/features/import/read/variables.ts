import { isMap, ownValue, valueAt } from '../../../core/data';
import { fail } from '../../../core/errors';
import { listSome } from '../../../core/text';
import { readYamlDocuments } from '../../../formats/manifest-reader';
import type { ImportOptions, Input } from '../model';

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)([^}]*)\}/g;
const SWITCH = 'kustomize.toolkit.fluxcd.io/substitute';
/** Flux substitutes in YAML, and then reads that. It writes any other text in quotes or as a block. */
const UNQUOTED = /^\$(?!.*(?:: | #|[:\s]$))[^\n]*$/;

/** Fills in `${variable}` as Flux's `postBuild` does. One that is neither given nor declared to be text is an error. */
export function substitute<T>(
  documents: readonly T[],
  input: Input,
  { variables = {}, text = [] }: ImportOptions,
): T[] {
  const open = new Set<string>();
  const isText = (name: string): boolean => text.includes(name) || text.includes('*');
  const replace = (written: string): string =>
    written.replace(VARIABLE, (match, escaped: string, name: string, rest: string) => {
      if (escaped && Object.keys(variables).length > 0) return match.slice(1);
      const given = ownValue(variables, name)?.replaceAll('{name}', input.name);
      if (given === undefined) {
        if (!isText(name)) open.add(name);
        return match;
      }
      if (/^(?:$|:?=|:-)/.test(rest)) return given || rest.replace(/^:?[=-]/, '');
      const hint = 'Write its result in its place. Only a plain variable and one with a default are filled in.';
      return fail(`import cannot work out ${match}`, { file: input.path, hint });
    });
  function visit(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(visit);
    if (isMap(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [replace(key), visit(item)]));
    if (typeof value !== 'string') return value;
    const result = replace(value);
    if (result === value || !UNQUOTED.test(value)) return result;
    return valueAt(readYamlDocuments(`value: ${result}`, input.path)[0]?.value, ['value']);
  }
  const isExempt = (document: T): boolean =>
    ['labels', 'annotations'].some((field) => valueAt(document, ['metadata', field, SWITCH]) === 'disabled');
  const results = documents.map((document) => (isExempt(document) ? document : (visit(document) as T)));
  if (open.size === 0) return results;
  const [first] = open;
  return fail(
    `Flux's postBuild may fill in these variables, and nothing would after the import: ${listSome([...open])}`,
    {
      file: input.path,
      hint: `Give each its value, as in --var ${first}=…. If one is only text, as in a script, give --text ${first}, or --text '*' for all.`,
    },
  );
}
