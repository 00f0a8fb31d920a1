import type { Project } from '../../project/project';
import type { ResolvedFleet } from '../../resolve/model';
import { findRollout } from './edit-rollout';
import { freeze, savedRecord } from './freeze';
import { type Standing, standingOf } from './staging/standing';

export async function readStanding(project: Project, fleet: ResolvedFleet, template: string): Promise<Standing> {
  const rollout = findRollout(fleet, template);
  const { available, waves } = rollout;
  if (available.length === 0 || !waves.some((wave) => wave.followsHead)) return standingOf(fleet, rollout, undefined);
  const { sources } = (await freeze(project, template)).record;
  const workingCopy = available.findLast((release) => savedRecord(project, template, release).sources === sources);
  return standingOf(fleet, rollout, workingCopy);
}
