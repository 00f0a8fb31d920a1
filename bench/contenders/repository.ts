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

export function commitAll(folder: string, subject: string): void {
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--message', subject);
}

/** The project with CSV lists, after a synth whose dist/ is committed. */
export function prepareCommitted(folder: string, workload: Workload): void {
  createRepository(folder);
  prepareOutput(folder, workload);
  commitAll(folder, 'Add the fleet');
}
