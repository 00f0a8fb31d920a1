import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { writeHeader } from '../lib/formats/header';
import { makeTempFolder, removeFolder } from '../test/e2e/support';
import { REPO_ROOT, writeSource } from './contender';
import { importCommits } from './contenders/repository';

const TARGET = 3;
const CLI = path.join(REPO_ROOT, 'bin/cdk8s-fleet.js');
const CLUSTERS = 10;
const ID = 'c0/worker/w0';
const BODY = Array.from({ length: 60 }, (_, line) => `field${line}: some text of the usual length\n`).join('');

/** Times the whole history of one instance beside `git log -p` on its file, and that of a cluster. */
function main(): void {
  const size = (fallback: string) => ({ type: 'string', default: fallback }) as const;
  const { values } = parseArgs({ options: { commits: size('2000'), instances: size('1000'), runs: size('15') } });
  const cwd = makeTempFolder('bench-history');
  const run = (program: string, args: string[]): string =>
    execFileSync(program, args, { cwd, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  const commands: Record<string, [string, string[]]> = {
    'start-up': [process.execPath, [CLI, '--version']],
    'git log -p, one file': ['git', ['log', '-p', '--', `dist/${ID}.yaml`]],
    'history, one instance': [process.execPath, [CLI, 'history', ID, '--limit', '0']],
    'git log -p, one folder': ['git', ['log', '-p', '--', 'dist/c0']],
    'history, one cluster': [process.execPath, [CLI, 'history', 'c0', '--limit', '0']],
    'history, the last 20 commits': [process.execPath, [CLI, 'history']],
    'history --at, the fleet': [process.execPath, [CLI, 'history', '--at', 'HEAD~1']],
  };
  const times = Object.keys(commands).map((): number[] => []);
  try {
    writeSource(cwd, 'clusters/index.ts', '');
    run('git', ['init', '--quiet', '--initial-branch=main']);
    importCommits(cwd, commitsOf(Number(values.commits), Number(values.instances)));
    run('git', ['repack', '-adfq']);
    const { changes } = JSON.parse(run(process.execPath, [CLI, 'history', ID, '--limit', '0', '--json']));
    const commits = run('git', ['log', '--format=%H', '--', `dist/${ID}.yaml`]);
    assert.equal(changes.map(({ commit }: { commit: string }) => `${commit}\n`).join(''), commits);
    console.log(`${values.commits} commits, ${values.instances} instances, ${changes.length} changes to the one`);

    for (let round = 0; round < Number(values.runs); round++) {
      Object.values(commands).forEach(([program, args], index) => {
        const started = performance.now();
        run(program, args);
        times[index]?.push(performance.now() - started);
      });
    }
  } finally {
    removeFolder(cwd);
  }

  const medians = times.map((all) => all.sort((a, b) => a - b)[Math.floor(all.length / 2)] as number);
  for (const [index, name] of Object.keys(commands).entries()) console.log(`${name}: ${medians[index]?.toFixed(0)} ms`);
  const [startUp = 0, log = 0, history = 0] = medians;
  const ratio = (history - startUp) / log;
  const verdict = ratio <= TARGET ? 'met' : 'missed';
  console.log(
    `less start-up, one instance takes ${ratio.toFixed(1)} times git log -p; the target is ${TARGET}: ${verdict}`,
  );
  if (ratio > TARGET) process.exitCode = 1;
}

/** Every 100th commit changes all objects, every other 20th the timed instance's values, and the rest another's. */
function commitsOf(commits: number, instances: number): [path: string, text: string][][] {
  const replicas = new Array<number>(instances).fill(1);
  return Array.from({ length: commits }, (_, number) => {
    const one = number % 20 === 0 ? 0 : 1 + ((number * 7) % (instances - 1));
    const isRelease = number % 100 === 0;
    if (!isRelease) replicas[one] = number;
    return (isRelease ? [...replicas.keys()] : [one]).map((index) => {
      const [id, release] = [`c${index % CLUSTERS}/worker/w${index}`, `v${Math.floor(number / 100) + 1}`];
      const header = writeHeader({ id, release, values: { queue: `q${index}`, replicas: replicas[index] } });
      return [`dist/${id}.yaml`, `${header}---\nimage: worker:${release}\nreplicas: ${replicas[index]}\n${BODY}`];
    });
  });
}

main();
