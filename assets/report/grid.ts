import type { Filters } from './address';
import { releaseTone, stateBadge, UNRELEASED } from './badges';
import { arrowKeys, badge, card, h, type Tone, table } from './dom';
import type { Fleet } from './fleet';
import { byNumber, count, number, pairs } from './format';

const LEGEND: readonly (readonly [Tone, string])[] = [
  ['green', 'newest release'],
  ['amber', 'older'],
  ['red', 'rolled back'],
  ['blue', 'working copy'],
  ['grey', 'unreleased'],
];

/** Clusters by templates. A cell, or a cluster's name, calls `show` with its filters. */
export function gridCard(fleet: Fleet, show: (filters: Filters) => void): HTMLElement {
  const cells = new Map<string, Map<string, number>>();
  for (const { cluster, template, absent, release = UNRELEASED } of fleet.rows) {
    if (absent) continue;
    const releases = cells.get(`${cluster}/${template}`) ?? new Map<string, number>();
    cells.set(`${cluster}/${template}`, releases.set(release, (releases.get(release) ?? 0) + 1));
  }
  const states = new Map(fleet.status?.map(({ name, state }) => [name, state]));
  const rollouts = new Map(fleet.rollouts.map((rollout) => [rollout.template, rollout]));
  const tones = new Set<Tone>();

  function cell(cluster: string, template: string): HTMLElement {
    const releases = [...(cells.get(`${cluster}/${template}`) ?? [])].sort(([a], [b]) => byNumber(a, b));
    if (releases.length === 0) return h('td.none', {}, h('span', { 'aria-hidden': 'true' }, '·'));
    const parts = releases.map(([release, amount]) => {
      const tone = releaseTone(rollouts.get(template), release);
      tones.add(tone);
      const part = h(`span.${tone}`, {}, h('b', {}, number(amount)), release !== UNRELEASED && release);
      part.style.flexGrow = String(amount);
      return part;
    });
    const shares = releases.map(([release, amount]) => `${count(amount, 'instance')} ${release}`);
    const label = `${template} on ${cluster}: ${shares.join(', ')}`;
    const click = (): void => show({ cluster, template });
    return h('td', {}, h('button.cell', { type: 'button', 'aria-label': label, title: label, click }, parts));
  }

  const lines = fleet.clusters.map(({ name, labels }) => {
    const button = h('button.plain', { type: 'button', click: () => show({ cluster: name }) }, name);
    const state = states.get(name);
    const text = h(
      'small',
      {},
      pairs(labels).map((pair) => [h('span.label', {}, pair), ' ']),
    );
    const heading = h('th', { scope: 'row' }, button, ' ', state && stateBadge(state), text);
    return h(
      'tr',
      {},
      heading,
      fleet.templates.map((template) => cell(name, template)),
    );
  });
  const matrix = table(['Cluster', ...fleet.templates], lines);
  arrowKeys(matrix);
  const legend = LEGEND.map(([tone, text]) => tones.has(tone) && badge(tone, text));
  return card('clusters', 'Clusters', h('div.badges', {}, legend), h('div.scroll.grid', {}, matrix));
}
