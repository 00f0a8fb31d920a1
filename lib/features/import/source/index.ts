import type { Inference } from '../model';
import { Coder } from './coder';
import { type Creation, constructIds, plainCreation } from './constructs';
import { withDeployments } from './deployments';
import { holds, literal } from './expressions';
import { flat, layOut, layOutAssignment } from './layout';
import { quoted } from './literals';
import { schemaSource } from './schema';

/** The text of `apps/<name>/index.ts`. With `plain`, it uses no `TemplatedDeployment`. */
export function templateSource(name: string, inference: Inference, options: { plain?: boolean } = {}): string {
  const plain = inference.objects.map((part) => plainCreation(part, inference));
  const creations = options.plain ? plain : withDeployments(plain, inference);
  const schema = schemaSource(inference.parameters);
  const template = [
    'export default defineTemplate({',
    `  name: ${quoted(name)},`,
    namespaceSource(inference),
    ...(inference.namespacePolicy === 'keep' ? [] : [`  namespacePolicy: ${quoted(inference.namespacePolicy)},`]),
    ...schema.lines,
    ...renderSource(creations, inference),
    '});',
  ];
  return `${[headSource(creations, inference), ...schema.constants, template.join('\n')].join('\n\n')}\n`;
}

function headSource(creations: readonly Creation[], { parameters }: Inference): string {
  const uses = (name: string): boolean => creations.some(({ className }) => className === name);
  const ours = ['defineTemplate', ...['PlainObject', 'TemplatedDeployment'].filter(uses)];
  const data = [...creations.map(({ value }) => value), ...parameters.map((parameter) => literal(parameter.default))];
  const hasThen = data.some((value) => holds(value, (_, keys) => keys.at(-1) === 'then'));
  return [
    ...(hasThen ? ['// biome-ignore-all lint/suspicious/noThenProperty: a key of the manifests', ''] : []),
    ...(uses('ApiObject') ? ["import { ApiObject } from 'cdk8s';"] : []),
    `import { ${ours.join(', ')} } from 'cdk8s-fleet';`,
    ...(parameters.length > 0 ? ["import { z } from 'zod';"] : []),
  ].join('\n');
}

function namespaceSource({ namespace, parameters }: Inference): string {
  const coder = new Coder(parameters);
  const code = coder.code(namespace);
  return layOutAssignment('  ', 'namespace:', coder.context ? `(${coder.context}) => ${flat(code)}` : code, ',');
}

function renderSource(creations: readonly Creation[], { parameters }: Inference): string[] {
  if (creations.length === 0) return ['  render() {},'];
  const coder = new Coder(parameters);
  const ids = constructIds(creations);
  const lines = creations.flatMap(({ className, value, when }, index) => {
    const call = `new ${className}(scope, ${quoted(ids[index] as string)}, `;
    const statement = layOut(when === undefined ? '    ' : '      ', call, coder.code(value, [when]), ');');
    if (when === undefined) return [statement];
    return [
      ...(creations[index - 1]?.when === when ? [] : [`    if (${coder.condition(when)}) {`]),
      statement,
      ...(creations[index + 1]?.when === when ? [] : ['    }']),
    ];
  });
  return [`  render(scope${coder.context && `, ${coder.context}`}) {`, ...lines, '  },'];
}
