import type { Parameter } from '../model';
import { Coder } from './coder';
import { literal } from './expressions';
import { fits, flat, layOutAssignment } from './layout';
import { keyLiteral } from './literals';

const SCHEMAS: Readonly<Record<Parameter['type'], string>> = {
  string: 'z.string()',
  integer: 'z.int()',
  number: 'z.number()',
  boolean: 'z.boolean()',
  'text list': 'z.array(z.string())',
  'text map': 'z.record(z.string(), z.string())',
  data: 'z.any()',
};

/** The lines of the `values` setting, and the constants that hold the defaults which are too long for it. */
export function schemaSource(parameters: readonly Parameter[]): { lines: string[]; constants: string[] } {
  const constants = new Map<string, string>();
  const lines = parameters.map(({ key, type, default: fallback, isOptional }) => {
    const start = `    ${keyLiteral(key)}: ${SCHEMAS[type]}`;
    if (fallback === undefined)
      return `${start}${isOptional ? '.optional()' : type === 'data' ? '.nonoptional()' : ''},`;
    const code = new Coder([]).code(literal(fallback));
    const line = `${start}.default(${flat(code)}),`;
    if (fits(line)) return line;
    let name = `default${key.replace(/\W/g, '').replace(/^./, (first) => first.toUpperCase())}`;
    while (name === 'default' || constants.has(name)) name += '_';
    constants.set(name, layOutAssignment('', `const ${name} =`, code, ';'));
    return `${start}.default(${name}),`;
  });
  return {
    lines: lines.length === 0 ? [] : ['  values: z.object({', ...lines, '  }),'],
    constants: [...constants.values()],
  };
}
