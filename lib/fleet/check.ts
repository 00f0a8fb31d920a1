import { loadProject } from '../project/load-project';
import { checkProject } from './check-project';
import type { CheckOptions, CheckResult } from './synth-model';

/** Says whether `dist/` is what a synth would write, and with `base` runs the deletion guard. It writes nothing. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  return checkProject(await loadProject(options.cwd), options);
}
