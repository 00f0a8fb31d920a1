import { type DataMap, isMap, type StringMap } from '../../core/data';
import { fail } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { withoutBom } from '../../formats/text';
import { OWN, VENDORED } from './own-package';

const file = 'package.json';
const SECTIONS = ['dependencies', 'devDependencies', 'optionalDependencies'];
const NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1';
const SCRIPTS: StringMap = {
  synth: 'cdk8s-fleet synth && cdk8s-fleet schemas',
  test: 'jest',
  typecheck: 'tsc',
  lint: 'biome lint',
};
const TOOLS = [
  '@biomejs/biome',
  '@swc/core',
  '@swc/jest',
  '@types/jest',
  '@types/node',
  'jest',
  'ts-node',
  'typescript',
];

export interface Manifest {
  readonly text: string;
  /** It refers to `VENDORED`, which has yet to be written. */
  readonly needsCopy: boolean;
  readonly isModule: boolean;
}

/** A new package.json, or the given one with the scripts and dependencies that it lacks, in its own layout. */
export function completeManifest(before: string | null, name: string, problems: Problem[]): Manifest {
  const data: DataMap = before === null ? { name, private: true } : parse(before);
  const section = (key: string): DataMap => (data[key] ?? {}) as DataMap;
  const declared = (dependency: string): unknown => SECTIONS.map((key) => section(key)[dependency]).find(Boolean);

  for (const [script, command] of Object.entries(SCRIPTS)) {
    const present = section('scripts')[script];
    if (present === undefined || present === NPM_PLACEHOLDER) {
      data.scripts = { ...section('scripts'), [script]: command };
    } else if (present !== command) {
      problems.push(warning(`your script "${script}" was kept`, { file, hint: `Make it run "${command}" too.` }));
    }
  }

  const own = declared('cdk8s-fleet');
  if (/^(?:git\+)?file:(?:\.\.|[/~]|[a-z]:)/i.test(String(own))) {
    const hint = 'Copy the .tgz into the project, run "npm install ./<the .tgz>", and commit it.';
    problems.push(
      warning('cdk8s-fleet is installed from outside the project, where CI cannot find it', { file, hint }),
    );
  }
  const wanted = {
    dependencies: Object.entries({ 'cdk8s-fleet': `file:${VENDORED}`, ...OWN.peerDependencies }),
    devDependencies: Object.entries(OWN.devDependencies).filter(([tool]) => TOOLS.includes(tool)),
  };
  for (const [key, entries] of Object.entries(wanted)) {
    const missing = entries.filter(([dependency]) => declared(dependency) === undefined);
    if (missing.length > 0) data[key] = { ...section(key), ...Object.fromEntries(missing) };
  }

  const indent = before?.match(/^[ \t]+(?=")/m)?.[0] ?? 2;
  const text = `${JSON.stringify(data, undefined, indent)}\n`.replaceAll(
    '\n',
    before?.includes('\r\n') ? '\r\n' : '\n',
  );
  return { text, needsCopy: own === undefined, isModule: data.type === 'module' };
}

function parse(text: string): DataMap {
  const hint = 'Fix it, or delete it to get a new one.';
  let data: unknown;
  try {
    data = JSON.parse(withoutBom(text));
  } catch {
    fail('this is not JSON in UTF-8', { file, hint });
  }
  if (!isMap(data)) return fail('this is not a JSON object', { file, hint });
  for (const field of ['scripts', ...SECTIONS]) {
    if (!isMap(data[field] ?? {})) fail('this is not a JSON object', { file, field, hint });
  }
  return data;
}
