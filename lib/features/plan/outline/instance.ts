import { append } from '../../../core/data';
import { topicOf } from '../changes/topics';
import type { PlanChange, PlanResult } from '../model';
import { hazardLines } from './alerts';
import { changeLines } from './change-lines';
import { FULL, type Line } from './model';
import { FATES } from './wording';

/** Each id's own part of a plan, in the outline's order. `changesById` has its changes without placeholders. */
export function linesById(plan: PlanResult, changesById: Iterable<[string, PlanChange[]]>): Map<string, Line[]> {
  const lines = new Map<string, Line[]>();
  const add = (id: string, some: readonly Line[]): void => {
    for (const line of some) append(lines, id, line);
  };
  for (const hazard of plan.hazards) add(hazard.instance, hazardLines([hazard], true));
  for (const { instance, fate, kinds } of plan.removals) {
    const sign = fate === 'deleted' ? '-' : '~';
    add(
      instance,
      kinds.map((kind): Line => `${sign} its ${kind} ${FATES[fate].effect}`),
    );
  }
  for (const [id, changes] of changesById) {
    for (const topic of Object.keys(plan.topics)) {
      add(
        id,
        changeLines(
          changes.filter((change) => topicOf(change) === topic),
          FULL,
        ).map(({ line }) => line),
      );
    }
  }
  return lines;
}
