import { hashOf } from './address';
import { type Expiry, expiryOf } from './deadlines';
import { badge, h, type Tone } from './dom';
import type { Fleet, Row } from './fleet';
import type { ClusterStatus, PlanMark, TemplateRollout } from './model';

export type State = ClusterStatus['state'] | PlanMark | Expiry | 'held';

export const UNRELEASED = 'unreleased';
const HEAD = 'head';
const TONES: Readonly<Record<State, Tone>> = {
  healthy: 'green',
  progressing: 'blue',
  behind: 'amber',
  unhealthy: 'red',
  failed: 'red',
  unknown: 'grey',
  hazard: 'red',
  added: 'green',
  changed: 'amber',
  removed: 'red',
  unmanaged: 'amber',
  restarts: 'violet',
  held: 'violet',
  expiring: 'violet',
  expired: 'grey',
};

export function statesOf(row: Row): State[] {
  const states = [row.live?.state, ...(row.marks ?? []), row.held && ('held' as const), expiryOf(row)];
  return states.filter((state) => state !== undefined);
}

export const stateBadge = (state: State): HTMLElement => badge(TONES[state], state);

/** The release that the working copy equals, in place of `head`. */
export function effectiveRelease(rollout: TemplateRollout | undefined, release = UNRELEASED): string {
  return release === HEAD ? (rollout?.workingCopy ?? HEAD) : release;
}

export function newestRelease({ releases, rolledBack }: TemplateRollout): string | undefined {
  return releases.findLast((release) => !rolledBack.includes(release));
}

export function releaseTone(rollout: TemplateRollout | undefined, release: string): Tone {
  if (rollout === undefined || release === UNRELEASED) return 'grey';
  if (release === HEAD) return 'blue';
  if (rollout.rolledBack.includes(release)) return 'red';
  return release === newestRelease(rollout) ? 'green' : 'amber';
}

export function releaseBadge(rollout: TemplateRollout | undefined, release = UNRELEASED): HTMLElement {
  const effective = effectiveRelease(rollout, release);
  return badge(releaseTone(rollout, release), effective === release ? release : `${release} = ${effective}`);
}

export const instanceLink = (id: string, text = id): HTMLAnchorElement =>
  h('a', { href: hashOf({ id, filters: {}, page: 1 }) }, text);

/** A link, if the report has that instance. */
export const mention = (fleet: Fleet, id: string): HTMLElement =>
  fleet.byId.has(id) ? instanceLink(id) : h('span', {}, id);
