import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { FleetError, fail, messageOf } from '../../core/errors';
import { error } from '../../core/problem';
import { engineNamed } from '../../delivery';
import { synth } from '../../fleet';
import { schemas } from '../schemas';
import type { InitResult } from './init';
import { filesBelow, PACKAGE_ROOT } from './package-json';

export type Settings = Pick<InitResult, 'name' | 'engine' | 'source' | 'ci'>;

/** Texts by their paths in the project. */
type Files = Map<string, string>;

/** The lines of a workflow that serve only a registry. */
const REGISTRY_LINES = /^ +HAS_REGISTRY:.*\n|^ {6}- if: .*HAS_REGISTRY.*\n(?: {8}.*\n)+/gm;

const GITLAB_CI = 'gitlab-ci.yml';
const GITLAB_REGISTRY = /^ {2}REGISTRY_HOST:.*\n|^ {4}- \*log-in\n|^(?:\.log-in|publish):.*\n(?: .*\n)+\n/gm;

/** Every file of a new project but its package.json. */
export async function starterFiles(settings: Settings): Promise<Files> {
  const sources = fillStarter(settings);
  return new Map([...sources, ...(await generate(sources)), ...workflowsFor(settings)]);
}

function read(folder: string, below = ''): [file: string, text: string][] {
  return filesBelow(path.join(folder, below))
    .map((file) => path.posix.join(below, file))
    .map((file) => [file, fs.readFileSync(path.join(folder, file), 'utf8')]);
}

/** A leading `_` hides a file of starter/ from npm, which drops a .gitignore, and from this package's own tools. */
function fillStarter(settings: Settings): Files {
  const needed = Object.entries(engineNamed(settings.engine).settingsForSource?.(settings.source) ?? {});
  const afterSource = needed.map(([key, value]) => `,\n    ${key}: ${toCode(value as string)}`).join('');
  const fill = (text: string): string =>
    text.replace(/'\{\{(\w+)\}\}'|\{\{name\}\}/g, (_match, key?: Exclude<keyof Settings, 'ci'>) =>
      key === undefined ? settings.name : toCode(settings[key]) + (key === 'source' ? afterSource : ''),
    );
  return new Map(read(path.join(PACKAGE_ROOT, 'starter')).map(([file, text]) => [file.replace(/^_/, ''), fill(text)]));
}

function toCode(value: string | object): string {
  if (typeof value === 'string') return `'${JSON.stringify(value).slice(1, -1).replaceAll("'", "\\'")}'`;
  const fields = Object.entries(value).map(([key, inner]) => `${key}: ${toCode(inner)}`);
  return `{ ${fields.join(', ')} }`;
}

function workflowsFor({ source, ci }: Settings): [file: string, text: string][] {
  const host = 'oci' in source ? source.oci.repository.split('/')[0] : undefined;
  const all = read(path.join(PACKAGE_ROOT, 'workflows'));
  if (ci === 'gitlab') {
    const text = new Map(all).get(GITLAB_CI) as string;
    const fitted =
      host === undefined ? text.replace(GITLAB_REGISTRY, '') : text.replace('registry.example.com', () => toCode(host));
    return [[`.${GITLAB_CI}`, fitted]];
  }
  const fit = (text: string): string =>
    host === undefined
      ? text.replace(REGISTRY_LINES, '')
      : text.replaceAll('registry: registry.example.com', () => `registry: ${toCode(host)}`);
  return all
    .filter(([file]) => file !== GITLAB_CI && (host !== undefined || file !== 'publish.yaml'))
    .map(([file, text]) => [`.github/workflows/${file}`, fit(text)]);
}

/** Makes dist/ and schemas/ in a folder of its own, so that an error or a dry run leaves the project's untouched. */
async function generate(sources: Files): Promise<[file: string, text: string][]> {
  let cwd: string | undefined;
  try {
    cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'cdk8s-fleet-init-'));
    for (const [file, text] of sources) {
      fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      fs.writeFileSync(path.join(cwd, file), text);
    }
    await synth({ cwd });
    await schemas({ cwd });
    return [...read(cwd, 'dist'), ...read(cwd, 'schemas')];
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) {
      fail(`the project cannot be prepared: ${messageOf(thrown)}`, {
        hint: `Make sure that ${os.tmpdir()} is writable and that its disk has room.`,
      });
    }
    // The user has no such file yet: what they can fix is the flag.
    const problems = thrown.problems.map((problem) =>
      problem.field?.startsWith('delivery.source')
        ? error(problem.message, { field: '--source', hint: problem.hint })
        : problem,
    );
    throw new FleetError(problems, { cause: thrown });
  } finally {
    if (cwd !== undefined) fs.rmSync(cwd, { recursive: true, force: true });
  }
}
