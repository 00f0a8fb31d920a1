import { append } from '../../../core/data';
import { camelCase, toValidKey } from '../infer/name-variables';
import {
  type Expression,
  fieldsOf,
  type InferredTemplate,
  itemsOf,
  literal,
  type Parameter,
  someExpression,
  textAt,
} from '../inferred-template';
import type { SourceOptions } from '../model';
import { type ConstructCall, chooseConstructs, constructIds } from './choose-constructs';
import { CodeBuilder, fits, flat, keyLiteral, layOut, layOutAssignment, quoted } from './print-code';

export const SCHEMAS: Readonly<Record<Parameter['type'], string>> = {
  string: 'z.string()',
  integer: 'z.int()',
  number: 'z.number()',
  boolean: 'z.boolean()',
  'text list': 'z.array(z.string())',
  'text map': 'z.record(z.string(), z.string())',
  data: 'z.any()',
};

const LONG_TEXT = 26;
const FIXED_BY_KUBERNETES = /^(?:api\w+|kind|resources|verbs|fieldPath|topologyKey|\w+Policy)$/;

/** The parts of a template's code. */
interface Frame {
  /** With any constants. */
  readonly imports: string;
  readonly schema: readonly string[];
  /** What `render` takes from its context. */
  readonly context: readonly string[];
  readonly statements: readonly string[];
}

/** The TypeScript of `apps/<name>/index.ts`. With `plain`, it uses no `TemplatedDeployment`. */
export function templateSource(
  name: string,
  inferred: InferredTemplate,
  options: SourceOptions & { plain?: boolean } = {},
): string {
  const calls = chooseConstructs(inferred, options.plain);
  const schema = schemaSource(inferred.parameters);
  const imports = [importsSource(calls, inferred), ...schema.constants].join('\n\n');
  return frameSource(name, inferred, { imports, schema: schema.lines, ...renderSource(calls, inferred) }, options);
}

export function frameSource(
  name: string,
  rule: Pick<InferredTemplate, 'namespace' | 'parameters'>,
  frame: Frame,
  { folder, allowPlainSecrets: secrets }: SourceOptions,
): string {
  const { imports, schema, statements } = frame;
  const context = frame.context.filter((one) => folder === undefined || one !== 'file').join(', ');
  const builder = new CodeBuilder(rule.parameters);
  const namespace = builder.code(rule.namespace);
  const used = builder.context.join(', ');
  return [
    `${imports}\n`,
    'export default defineTemplate({',
    `  name: ${quoted(name)},`,
    layOutAssignment('  ', 'namespace:', used ? `({ ${used} }) => ${flat(namespace)}` : namespace, ','),
    // Any other policy would make a Namespace that the originals lack, or annotate one that they hold.
    "  namespacePolicy: 'external',",
    ...(secrets ? [layOutAssignment('  ', 'allowPlainSecrets:', builder.code(literal(secrets)), ',')] : []),
    ...schema,
    ...(statements.length === 0
      ? ['  render() {},']
      : [`  render(scope${context && `, { ${context} }`}) {`, ...statements, '  },']),
    '});',
    folder === undefined ? '' : `function file(name: string) { return ${quoted(`${folder}/`)} + name; }`,
  ].join('\n');
}

function importsSource(calls: readonly ConstructCall[], { parameters, manifests = [] }: InferredTemplate): string {
  const uses = (name: string): boolean => calls.some(({ className }) => className === name);
  const ours = [
    'defineTemplate',
    ...(manifests.length > 0 ? ['Manifests'] : []),
    ...['PlainObject', 'TemplatedDeployment'].filter(uses),
  ];
  const data = [...calls.map(({ value }) => value), ...parameters.map((parameter) => literal(parameter.default))];
  const hasThen = data.some((value) => someExpression(value, (_, keys) => keys.at(-1) === 'then'));
  return [
    ...(hasThen ? ['// biome-ignore-all lint/suspicious/noThenProperty: a key of the manifests', ''] : []),
    ...(uses('ApiObject') ? ["import { ApiObject } from 'cdk8s';"] : []),
    `import { ${ours.join(', ')} } from 'cdk8s-fleet';`,
    ...(parameters.length > 0 ? ["import { z } from 'zod';"] : []),
  ].join('\n');
}

function renderSource(
  calls: readonly ConstructCall[],
  { parameters, manifests = [] }: InferredTemplate,
): Pick<Frame, 'context' | 'statements'> {
  const builder = new CodeBuilder(parameters);
  const constants = declareRepeatedTexts(calls, builder);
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
  const included = manifests.flatMap(({ value, when }) => {
    const statement = `new Manifests(scope, '${when ? 'own-' : ''}yaml-files', { path: file(${builder.scalar(value)}) });`;
    return when ? [`    if (${builder.condition(when)}) {`, `      ${statement}`, '    }'] : `    ${statement}`;
  });
  return {
    context: [...builder.context, ...(manifests.length > 0 ? ['file'] : [])],
    statements: [...constants, ...lines, ...included],
  };
}

/** Makes one constant of an image or a long text that repeats, so that one edit changes it everywhere. */
function declareRepeatedTexts(calls: readonly ConstructCall[], builder: CodeBuilder): string[] {
  const keysByText = new Map<string, string[]>();
  function visit(expression: Expression, key: string): void {
    for (const { value } of itemsOf(expression) ?? []) visit(value, key);
    for (const field of fieldsOf(expression) ?? [])
      visit(field.value, (field.key === 'value' && textAt(expression, 'name')) || field.key);
    const isText = expression.type === 'text' || textAt(expression) !== undefined;
    if (isText && !FIXED_BY_KUBERNETES.test(key)) append(keysByText, builder.scalar(expression), key);
  }
  for (const { value } of calls) visit(value, '');
  const taken = new Set(['file', 'z', 'defineTemplate']);
  return [...keysByText].flatMap(([code, keys]) => {
    if (keys.length < 2 || (code.length < LONG_TEXT && !keys.includes('image'))) return [];
    const word = toValidKey(camelCase(keys.includes('image') ? 'image' : (keys[0]?.replace(/.*\//, '') ?? '')));
    let name = word;
    for (let number = 2; taken.has(name); number++) name = `${word}${number}`;
    taken.add(name);
    builder.constants.set(code, name);
    return layOutAssignment('    ', `const ${name} =`, code, ';');
  });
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
