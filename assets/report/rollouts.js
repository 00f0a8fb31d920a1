import { badge, h, instanceLink, section, some } from './dom.js';
import { count, distance, number, timestamp } from './format.js';

export function rollouts(fleet) {
  const released = fleet.rollouts.filter(({ releases }) => releases.length > 0);
  const others = fleet.rollouts.filter(({ releases }) => releases.length === 0).map(({ template }) => template);
  const underWayFirst = released.toSorted((a, b) => Boolean(b.next) - Boolean(a.next));
  return section(
    'rollouts',
    'Rollouts',
    fleet.clusters.length < fleet.clustersInFleet && h('small', {}, 'across the whole fleet'),
    some(underWayFirst, (it) => rollout(fleet, it), 4),
    others.length > 0 && h('p.item.quiet', {}, `No release yet: ${others.join(', ')}.`),
  );
}

function rollout(fleet, { template, releases, rolledBack, workingCopy, waves, holds, next, outlook }) {
  const goal = next?.release ?? releases.findLast((release) => !rolledBack.includes(release)) ?? releases.at(-1);
  const runs = (release) => (release === 'head' ? workingCopy : release) === goal;
  const sum = (some) => some.reduce((total, wave) => total + wave.instances, 0);
  // A held instance is counted in its wave, and runs the release of its hold.
  const held = holds.flatMap((hold) => {
    const wave = waves.find(({ name }) => name === hold.wave);
    return wave ? [{ instances: runs(hold.release) - runs(wave.release) }] : [];
  });
  const [done, total] = [sum(waves.filter((wave) => runs(wave.release))) + sum(held), sum(waves)];

  function step({ name, release, instances, where, percent, since, forced, reason }) {
    const facts = [where, percent < 100 && `${percent}%`, since && `since ${timestamp(since)}`, reason];
    const label = release === 'head' && workingCopy ? `head = ${workingCopy}` : release;
    return h(
      name === next?.wave ? 'li.next' : 'li',
      { title: facts.filter(Boolean).join(', ') },
      h('b', {}, name),
      badge(fleet.toneOf(template, release), label),
      h('small', {}, count(instances, 'instance'), forced && ', forced'),
    );
  }

  const hold = ({ id, wave, release, reason }) =>
    h('p', {}, wave && fleet.byId.has(id) ? instanceLink(id) : id, ` is held on ${release}`, reason && `: ${reason}`);
  return h(
    'article.item',
    {},
    h('div.spread', {}, h('h3', {}, template), h('small', {}, `${number(done)} of ${number(total)} on ${goal}`)),
    h('progress', { value: done, max: total || 1, 'aria-label': `${template} on ${goal}` }),
    h('ol.waves', {}, waves.map(step)),
    h(next ? 'p' : 'p.quiet', {}, outlook),
    rolledBack.length > 0 && h('p.quiet', {}, `Rolled back: ${rolledBack.join(', ')}.`),
    some(holds, hold, 3),
  );
}

export function expiring(fleet) {
  const rows = fleet.rows
    .filter(({ states }) => states.includes('expiring') || states.includes('expired'))
    .sort((a, b) => Boolean(a.expired) - Boolean(b.expired) || Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
  function line({ id, expired, expiresAt }) {
    const when = `${expired ? 'expired ' : ''}${distance(expiresAt, fleet.now)}`;
    return h(
      'div.item.spread',
      { title: timestamp(expiresAt) },
      instanceLink(id),
      badge(expired ? 'grey' : 'violet', when),
    );
  }
  const body = rows.length > 0 ? some(rows, line, 5) : h('p.item.quiet', {}, 'Nothing expires within 7 days.');
  return section('expiring', 'Expiring soon', undefined, body);
}
