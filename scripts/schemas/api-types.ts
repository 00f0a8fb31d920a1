// Brings the types of `kubernetes-types`, which end at Kubernetes 1.30, up to date with data/kubernetes/.
import fs from 'node:fs';
import path from 'node:path';
import { type GroupFile, NEWEST_MINOR, type StoredType } from '../../lib/kubernetes/validation/schema/types';

export const API_TYPES_FILE = path.join(__dirname, '../../lib/kubernetes/api-types.ts');

/** The kinds that the workload constructs make, by the module that declares them. */
const MODULES = {
  apps: { module: 'apps/v1', group: 'apps', kinds: ['Deployment', 'StatefulSet'] },
  autoscaling: { module: 'autoscaling/v2', group: 'autoscaling', kinds: ['HorizontalPodAutoscaler'] },
  batch: { module: 'batch/v1', group: 'batch', kinds: ['CronJob', 'Job'] },
  core: { module: 'core/v1', group: 'core', kinds: ['Service'] },
  meta: { module: 'meta/v1', group: 'core', kinds: [] },
  networking: { module: 'networking/v1', group: 'networking.k8s.io', kinds: ['Ingress'] },
  policy: { module: 'policy/v1', group: 'policy', kinds: ['PodDisruptionBudget'] },
};

/** An interface of `kubernetes-types`: its module's alias, and whether each field is optional. */
interface Declared {
  readonly alias: string;
  readonly fields: ReadonlyMap<string, boolean>;
}

function readDeclared(): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  for (const [alias, { module }] of Object.entries(MODULES)) {
    const text = fs.readFileSync(require.resolve(`kubernetes-types/${module}.d.ts`), 'utf8');
    for (const [, name = '', body = ''] of text.matchAll(/^export interface (\w+) \{$([\s\S]*?)^\}/gm)) {
      const fields = [...body.matchAll(/^ {4}(?:readonly )?(\w+)(\??):/gm)];
      declared.set(name, { alias, fields: new Map(fields.map(([, key = '', mark]) => [key, mark === '?'])) });
    }
  }
  return declared;
}

/** The text of lib/kubernetes/api-types.ts. */
export function apiTypesSource(): string {
  const declared = readDeclared();
  /** By name: the declaration, or nothing for a type that needs no change. */
  const sources = new Map<string, string | undefined>();

  function typeOf(type: StoredType, file: GroupFile): { text: string; isChanged: boolean } {
    if (typeof type === 'string') {
      if (file.structs[type] === undefined) return { text: scalarOf(type), isChanged: false };
      const name = type.replace(/~\d+$/, '');
      if (!sources.has(name)) sources.set(name, structOf(name, type, file));
      const isChanged = sources.get(name) !== undefined;
      return { text: isChanged ? name : `${declared.get(name)?.alias}.${name}`, isChanged };
    }
    if ('enum' in type) return { text: type.enum.map((choice) => `'${choice}'`).join(' | '), isChanged: true };
    const { text, isChanged } = typeOf('map' in type ? type.map : type.list, file);
    if ('map' in type) return { text: `Record<string, ${text}>`, isChanged };
    return { text: text.includes('|') ? `(${text})[]` : `${text}[]`, isChanged };
  }

  function structOf(name: string, stored: string, file: GroupFile): string | undefined {
    const { fields = {}, required = [] } = file.structs[stored] ?? {};
    const base = declared.get(name);
    const lines = Object.entries(fields).flatMap(([key, type]) => {
      if (key === 'status' && 'spec' in fields) return [];
      const { text, isChanged } = typeOf(type, file);
      const isOptional = base?.fields.get(key);
      if (isOptional !== undefined && !isChanged) return [];
      return [`  ${key}${(isOptional ?? !required.includes(key)) ? '?' : ''}: ${text};\n`];
    });
    if (base && lines.length === 0) return undefined;
    return `export interface ${name}${base ? ` extends ${base.alias}.${name}` : ''} {\n${lines.join('')}}\n`;
  }

  for (const { module, group, kinds } of Object.values(MODULES)) {
    const file = require(`../../data/kubernetes/${group}.json`) as GroupFile;
    for (const kind of kinds) {
      const key = `${group === 'core' ? '' : `${group}/`}${path.basename(module)} ${kind}`;
      typeOf(file.structs[file.kinds[key]?.[NEWEST_MINOR] as string]?.fields.spec as string, file);
    }
  }
  const body = [...sources.keys()]
    .sort()
    .flatMap((name) => sources.get(name) ?? [])
    .join('\n');
  const imports = Object.entries(MODULES)
    .filter(([alias]) => body.includes(` ${alias}.`))
    .map(([alias, { module }]) => `import type * as ${alias} from 'kubernetes-types/${module}';\n`);
  return `${HEADER}${imports.join('')}\n${body}`;
}

const HEADER = `// Written by scripts/schemas/api-types.ts. Do not edit it.
// The types of \`kubernetes-types\`, with the fields and the choices that Kubernetes 1.${NEWEST_MINOR} has.
`;

function scalarOf(form: string): string {
  if (form === 'boolean') return form;
  if (form === 'int32' || form === 'int64' || form === 'number') return 'number';
  return /int.?or.?string/i.test(form) ? 'number | string' : 'string';
}

if (require.main === module) fs.writeFileSync(API_TYPES_FILE, apiTypesSource());
