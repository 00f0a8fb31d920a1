import { effectiveRelease, mention, newestRelease, releaseBadge } from './badges';
import { card, h, some } from './dom';
import type { Fleet } from './fleet';
import { byNumber, count, number, timestamp } from './format';
import type { HoldSummary, TemplateRollout, WaveSummary } from './model';

export function rolloutsCard(fleet: Fleet): HTMLElement {
  const released = fleet.rollouts.filter(({ releases }) => releases.length > 0);
  const others = fleet.rollouts.filter(({ releases }) => releases.length === 0).map(({ template }) => template);
  const underWayFirst = released.toSorted((a, b) => Number(Boolean(b.next)) - Number(Boolean(a.next)));
  return card(
    'rollouts',
    'Rollouts',
    fleet.clusters.length < fleet.clustersInFleet && h('small', {}, 'across the whole fleet'),
    some(underWayFirst, (it) => rolloutItem(fleet, it), 4),
    others.length > 0 && h('p.item.quiet', {}, `No release yet: ${others.join(', ')}.`),
  );
}

/** Which instances a wave takes. */
export function describeSelector({ where, percent }: WaveSummary): string {
  return percent < 100 ? `${percent}% of ${where ?? 'the rest'}` : (where ?? 'all the rest');
}

export function describeHold({ release, since, reason }: HoldSummary): string {
  return `on ${release}${since ? ` since ${timestamp(since)}` : ''}${reason ? `: ${reason}` : ''}`;
}

function rolloutItem(fleet: Fleet, rollout: TemplateRollout): HTMLElement {
  const { template, releases, rolledBack, waves, holds, next, outlook } = rollout;
  const goal = next?.release ?? newestRelease(rollout) ?? releases.at(-1);
  const runsGoal = ({ release }: { readonly release: string }): number =>
    Number(effectiveRelease(rollout, release) === goal);
  let [done, total] = [0, 0];
  for (const wave of waves) {
    total += wave.instances;
    done += wave.instances * runsGoal(wave);
    // A held instance is counted in its wave, and runs the release of its hold.
    for (const hold of holds) if (hold.wave === wave.name) done += runsGoal(hold) - runsGoal(wave);
  }

  const waveItem = (wave: WaveSummary): HTMLElement =>
    h(
      wave.name === next?.wave ? 'li.next' : 'li',
      {},
      h('b', {}, wave.name),
      releaseBadge(rollout, wave.release),
      h('small', {}, count(wave.instances, 'instance'), wave.forced && ', forced'),
      h('small.selector', {}, describeSelector(wave)),
      wave.since && h('small', {}, `since ${timestamp(wave.since)}`),
      wave.reason && h('small', {}, wave.reason),
    );
  const holdItem = (hold: HoldSummary): HTMLElement =>
    h('p', {}, mention(fleet, hold.id), ` is held ${describeHold(hold)}`);
  return h(
    'article.item',
    {},
    h('div.spread', {}, h('h3', {}, template), h('small', {}, `${number(done)} of ${number(total)} on ${goal}`)),
    h('progress', { value: done, max: total || 1, 'aria-label': `${template} on ${goal}` }),
    h('ol.waves', {}, waves.map(waveItem)),
    h(next ? 'p' : 'p.quiet', {}, outlook),
    rolledBack.length > 0 && h('p.quiet', {}, `Rolled back: ${rolledBack.join(', ')}.`),
    some(
      holds.toSorted((a, b) => byNumber(a.id, b.id)),
      holdItem,
      3,
    ),
  );
}
