import { FleetError, failOnErrors } from '../../core/errors';
import { error } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import type { Draft } from '../../fleet/change-sources';
import type { ResolvedFleet } from '../../resolve/model';
import { rolloutFileOf } from '../../resolve/releases/names';
import type { Rollout, RolloutState } from '../../resolve/rollout/model';
import { rolloutText } from './rollout-text';

export function findRollout(fleet: ResolvedFleet, template: string): Rollout {
  const rollout = fleet.rollouts.get(template);
  if (rollout !== undefined) return rollout;
  // A fault in its definition or its releases may be why it is missing.
  failOnErrors(fleet.problems);
  const hint = suggest(template, fleet.rollouts.keys());
  throw new FleetError([error(`the fleet has no template ${quote(template)}`, { hint })]);
}

export function saveRollout({ edits }: Draft, { template, state }: Rollout, next: RolloutState): void {
  const file = rolloutFileOf(template.name);
  edits.write(file, rolloutText(edits.read(file), state, next));
}
