import { type InferredTemplate, literal, type Parameter, someExpression } from '../inferred-template';
import { type ConstructCall, chooseConstructs, constructIds } from './choose-constructs';
import { CodeBuilder, fits, flat, keyLiteral, layOut, layOutAssignment, quoted } from './print-code';

const SCHEMAS: Readonly<Record<Parameter['type'], string>> = {
  string: 'z.string()',
  integer: 'z.int()',
  number: 'z.number()',
  boolean: 'z.boolean()',
  'text list': 'z.array(z.string())',
  'text map': 'z.record(z.string(), z.string())',
  data: 'z.any()',
};

/** The TypeScript of `apps/<name>/index.ts`. With `plain`, it uses no `TemplatedDeployment`. */
export function templateSource(name: string, inferred: InferredTemplate, options: { plain?: boolean } = {}): string {
  const calls = chooseConstructs(inferred, options.plain);
  const schema = schemaSource(inferred.parameters);
  const template = [
    'export default defineTemplate({',
    `  name: ${quoted(name)},`,
    namespaceSource(inferred),
    // Any other policy would make a Namespace that the originals lack, or annotate one that they hold.
    "  namespacePolicy: 'external',",
    ...schema.lines,
    ...renderSource(calls, inferred),
    '});',
  ];
  return `${[importsSource(calls, inferred), ...schema.constants, template.join('\n')].join('\n\n')}\n`;
}

function importsSource(calls: readonly ConstructCall[], { parameters }: InferredTemplate): string {
  const uses = (name: string): boolean => calls.some(({ className }) => className === name);
  const ours = ['defineTemplate', ...['PlainObject', 'TemplatedDeployment'].filter(uses)];
  const data = [...calls.map(({ value }) => value), ...parameters.map((parameter) => literal(parameter.default))];
  const hasThen = data.some((value) => someExpression(value, (_, keys) => keys.at(-1) === 'then'));
  return [
    ...(hasThen ? ['// biome-ignore-all lint/suspicious/noThenProperty: a key of the manifests', ''] : []),
    ...(uses('ApiObject') ? ["import { ApiObject } from 'cdk8s';"] : []),
    `import { ${ours.join(', ')} } from 'cdk8s-fleet';`,
    ...(parameters.length > 0 ? ["import { z } from 'zod';"] : []),
  ].join('\n');
}

function namespaceSource({ namespace, parameters }: InferredTemplate): string {
  const builder = new CodeBuilder(parameters);
  const code = builder.code(namespace);
  return layOutAssignment('  ', 'namespace:', builder.context ? `(${builder.context}) => ${flat(code)}` : code, ',');
}

function renderSource(calls: readonly ConstructCall[], { parameters }: InferredTemplate): string[] {
  if (calls.length === 0) return ['  render() {},'];
  const builder = new CodeBuilder(parameters);
  const ids = constructIds(calls);
  const lines = calls.flatMap(({ className, value, when }, index) => {
    const start = `new ${className}(scope, ${quoted(ids[index] as string)}, `;
    const statement = layOut(when === undefined ? '    ' : '      ', start, builder.code(value, [when]), ');');
    if (when === undefined) return [statement];
    return [
      ...(calls[index - 1]?.when === when ? [] : [`    if (${builder.condition(when)}) {`]),
      statement,
      ...(calls[index + 1]?.when === when ? [] : ['    }']),
    ];
  });
  return [`  render(scope${builder.context && `, ${builder.context}`}) {`, ...lines, '  },'];
}

/** The lines of the `values` schema, and constants for the defaults that are too long for one line. */
function schemaSource(parameters: readonly Parameter[]): { lines: string[]; constants: string[] } {
  const constants = new Map<string, string>();
  const lines = parameters.map(({ key, type, default: fallback, isOptional }) => {
    const start = `    ${keyLiteral(key)}: ${SCHEMAS[type]}`;
    if (fallback === undefined)
      return `${start}${isOptional ? '.optional()' : type === 'data' ? '.nonoptional()' : ''},`;
    const code = new CodeBuilder([]).code(literal(fallback));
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
