import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { GIT_ENV, type TempProject } from '../../support/temp-project';
import { REPO_ROOT } from '../support';

export interface KillPoint {
  /** Counted from 1. */
  readonly step: number;
  readonly manner: string;
  readonly call: string;
}

type Env = Record<string, string>;

async function start(project: TempProject, args: string[], env: Env) {
  // A killed process leaves its temporary folders, and these go with the project.
  const TMPDIR = project.path('node_modules/.tmp');
  fs.mkdirSync(TMPDIR, { recursive: true });
  const program = ['--require', path.join(__dirname, 'kill-switch.cjs'), path.join(REPO_ROOT, 'bin/cdk8s-fleet.js')];
  const child = spawn(process.execPath, [...program, ...args], {
    cwd: project.root,
    env: { ...process.env, ...GIT_ENV, TMPDIR, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [stderr, [code, signal]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return { code, signal, stderr };
}

/** Runs the real CLI undisturbed, and gives every point at which a kill leaves something different. */
export async function findKillPoints(project: TempProject, args: string[], env: Env): Promise<KillPoint[]> {
  const log = 'node_modules/.calls.json';
  const { code, stderr } = await start(project, args, { ...env, KILL_LOG: project.path(log) });
  if (code !== 0) throw new Error(`${args.join(' ')} ended with ${code}\n${stderr}`);
  return (JSON.parse(project.read(log)) as string[]).flatMap((call, index) => {
    const manners = call.startsWith('request') ? ['half', 'after'] : call.startsWith('writeFile') ? ['half'] : [];
    return ['before', ...manners].map((manner) => ({ step: index + 1, manner, call: call.replace(project.root, '.') }));
  });
}

export async function kill(project: TempProject, args: string[], env: Env, { step, manner }: KillPoint) {
  const { signal, stderr } = await start(project, args, { ...env, KILL_AT: `${step} ${manner}` });
  if (signal !== 'SIGKILL') throw new Error(`the command ended before step ${step}\n${stderr}`);
}

/** Distinct kill points, or all if there are too few. Taking and leaving the lock is the same everywhere, so it gets a quarter. */
export function pick(points: KillPoint[], count: number, seed: number): KillPoint[] {
  const { length } = points;
  const [shuffled = []] = fc.sample(fc.shuffledSubarray(points, { minLength: length }), { seed, numRuns: 1 });
  const spare = shuffled.filter(({ call }) => /\.fleet(\/lock|\/claim|$)/.test(call)).slice(Math.floor(count / 4));
  return [...shuffled.filter((point) => !spare.includes(point)), ...spare].slice(0, count);
}
