import type { Project } from '../../project/project';
import type { PlanOptions, PlanResult } from './model';
import type { Review } from './plan';
import type { Planned, Planner } from './planner';
import type { StyledLine } from './views/text';

export type {
  PlanChange,
  PlanFate,
  PlanGroup,
  PlanHazard,
  PlanIgnoredValues,
  PlanLive,
  PlanOptions,
  PlanRefusal,
  PlanRemoval,
  PlanResult,
  PlanStage,
  PlanTopics,
} from './model';
export type { Line, Outline, Part, Section } from './outline/model';
export type { Review } from './plan';

/** Works out what a synth would change, restart and endanger. It writes nothing, and a refusal is part of its result. */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  return (require('./plan') as typeof import('./plan')).plan(options);
}

/** For a command that runs the build and the gate itself. */
export function startPlan(project: Project): Planner {
  return new (require('./planner') as typeof import('./planner')).Planner(project);
}

/** Completes such a plan with its notes on unreleased edits and on waves. */
export function withRollouts(project: Project, options: PlanOptions, planned: Planned): Promise<PlanResult> {
  return (require('./plan') as typeof import('./plan')).withRollouts(project, options, planned);
}

/** The whole plan of a project that is already loaded, with what a page needs to show it. */
export function reviewProject(project: Project, options: PlanOptions): Promise<Review> {
  return (require('./plan') as typeof import('./plan')).reviewProject(project, options);
}

/** The plan as text for a terminal. It fits one screen unless `isFull`. */
export function planLines(result: PlanResult, isFull: boolean): StyledLine[] {
  return (require('./views/text') as typeof import('./views/text')).planLines(result, isFull);
}

/** The plan as a pull request comment. */
export function planMarkdown(result: PlanResult): string {
  return (require('./views/markdown') as typeof import('./views/markdown')).planMarkdown(result);
}
