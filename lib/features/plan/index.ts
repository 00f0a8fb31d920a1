import type { PlanOptions, PlanResult } from './model';

export type {
  PlanChange,
  PlanGroup,
  PlanHazard,
  PlanIgnoredValues,
  PlanOptions,
  PlanResult,
  PlanStage,
} from './model';

/** Works out what a synth would change, restart and endanger. It writes nothing, and a refusal is part of its result. */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  return (require('./plan') as typeof import('./plan')).plan(options);
}
