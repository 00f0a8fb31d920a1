import type { CommandSpec } from '../../lib/cli/command';
import { run } from '../../lib/cli/run';
import { COMMANDS } from '../../lib/main';
import { GIT_ENV } from './temp-project';

export type Env = Record<string, string | undefined>;

interface Options {
  cwd: string;
  /** Laid over `process.env` during the run, so runs must not overlap. */
  env?: Env;
  /** Whether the streams claim to be a terminal. */
  isTTY?: boolean;
  /** In place of the real commands. */
  specs?: CommandSpec[];
}

const UNSET = [
  'FLEET_NOW',
  'FLEET_ALLOW_DELETE',
  'FLEET_ALLOW_DATA_LOSS',
  'FLEET_ALLOW_HAZARD',
  'FLEET_ALLOW_UNSTAGED',
  'FLEET_DEBUG',
  'NO_COLOR',
  'FORCE_COLOR',
  'TERM',
];

/** Runs the CLI in this process. */
export async function runCli(args: string[], { cwd, env, isTTY, specs = [...COMMANDS] }: Options) {
  const output = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof output) => ({ isTTY, write: (text: string) => (output[name] += text) });
  const before = setEnv({ ...Object.fromEntries(UNSET.map((name) => [name, undefined])), ...GIT_ENV, ...env });
  try {
    const code = await run(args, { cwd, stdout: stream('stdout'), stderr: stream('stderr') }, specs);
    return { code, ...output };
  } finally {
    setEnv(before);
  }
}

/** Gives the values that it replaced. */
function setEnv(env: Env): Env {
  const before: Env = {};
  for (const [name, value] of Object.entries(env)) {
    before[name] = process.env[name];
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return before;
}
