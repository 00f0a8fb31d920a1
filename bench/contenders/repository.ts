import { execFileSync } from 'node:child_process';
import os from 'node:os';
import { writeSource } from '../contender';
import type { Workload } from '../workload';
import { prepareOutput } from './commands';
import { runUntimed } from './project';

/** Git's own upkeep would run in the background, while another contender is timed. */
const SETTINGS = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0', 'maintenance.auto=false'];

export function git(folder: string, ...args: string[]): string {
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  return runUntimed(folder, { program: 'git', args: [...settings, ...args], env: { GIT_CONFIG_GLOBAL: os.devNull } });
}

export function createRepository(folder: string): void {
  writeSource(folder, '.gitignore', '/node_modules\n/.fleet\n');
  git(folder, 'init', '--quiet', '--initial-branch=main');
}

/** Commits each list of paths and texts in turn, and leaves the files on disk as they are. */
export function importCommits(folder: string, commits: readonly (readonly (readonly [string, string])[])[]): void {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = commits.flatMap((files, index) => [
    `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_800_000_000 + index * 600} +0000\n`,
    data(`Change ${index}`),
    ...files.map(([file, text]) => `M 100644 inline ${file}\n${data(text)}`),
  ]);
  execFileSync('git', ['fast-import', '--quiet'], { cwd: folder, input: stream.join('') });
}

/** The project with CSV lists, after a synth whose dist/ is committed. */
export function prepareCommitted(folder: string, workload: Workload): void {
  createRepository(folder);
  prepareOutput(folder, workload);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--message', 'Add the fleet');
}
