import { withLock } from '../output/lock';
import { loadProject } from '../project/load-project';
import { runSynth } from './prepare-synth';
import type { SynthOptions, SynthResult } from './synth-model';

/** Renders the project's fleet into `dist/`. Throws a `FleetError`, with `dist/` as it was, on a fault or a refusal. */
export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  const project = await loadProject(options.cwd);
  const work = (): SynthResult => runSynth(project, options);
  return options.dryRun ? work() : withLock(project.root, work);
}
