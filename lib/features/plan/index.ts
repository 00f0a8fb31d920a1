import type { Project } from '../../project/project';
import type { PlanOptions, PlanResult } from './model';
import type { StyledLine } from './views/formats';

export type {
  PlanChange,
  PlanGroup,
  PlanHazard,
  PlanIgnoredValues,
  PlanLive,
  PlanOptions,
  PlanRefusal,
  PlanResult,
  PlanStage,
} from './model';

/** Works out what a synth would change, restart and endanger. It writes nothing, and a refusal is part of its result. */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  return (require('./plan') as typeof import('./plan')).plan(options);
}

/** `plan` for a project that is already loaded. It leaves out `unreleased` and `rollouts`, which would have to bundle templates. */
export function planProject(project: Project, options: PlanOptions): Omit<PlanResult, 'unreleased' | 'rollouts'> {
  return (require('./plan') as typeof import('./plan')).planProject(project, options);
}

/** The plan as text for a terminal. It fits one screen unless `isFull`. */
export function planLines(result: PlanResult, isFull: boolean): StyledLine[] {
  return (require('./views/formats') as typeof import('./views/formats')).planLines(result, isFull);
}

/** The plan as a pull request comment. */
export function planMarkdown(result: PlanResult): string {
  return (require('./views/formats') as typeof import('./views/formats')).planMarkdown(result);
}
