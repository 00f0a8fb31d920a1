import { byNumber, groupBy, stateBadge } from './data.js';
import { arrowKeys, badge, h, section, table } from './dom.js';
import { count, number, pairs } from './format.js';

const LEGEND = {
  green: 'newest release',
  amber: 'older',
  red: 'rolled back',
  blue: 'working copy',
  grey: 'unreleased',
};

/** Clusters by templates. A cell, or a cluster's name, calls `show` with its filters. */
export function grid(fleet, show) {
  const rendered = fleet.rows.filter((row) => !row.expired);
  const cells = groupBy(rendered, (row) => `${row.cluster}/${row.template}`);
  const states = new Map(fleet.status?.map(({ name, state }) => [name, state]));
  const tones = new Set();

  function cell(cluster, template) {
    const rows = cells.get(`${cluster}/${template}`);
    if (!rows) return h('td.none', {}, h('span', { 'aria-hidden': 'true' }, '·'));
    const releases = [...groupBy(rows, (row) => row.release)].sort(([a], [b]) => byNumber(a, b));
    const parts = releases.map(([release, { length }]) => {
      const tone = fleet.toneOf(template, release);
      tones.add(tone);
      const part = h(`span.${tone}`, {}, h('b', {}, number(length)), release !== 'unreleased' && release);
      part.style.flexGrow = length;
      return part;
    });
    const shares = releases.map(([release, { length }]) => `${count(length, 'instance')} ${release}`);
    const label = `${template} on ${cluster}: ${shares.join(', ')}`;
    const click = () => show({ cluster, template });
    return h('td', {}, h('button.cell', { type: 'button', 'aria-label': label, title: label, click }, parts));
  }

  function line({ name, labels }) {
    const button = h('button.plain', { type: 'button', click: () => show({ cluster: name }) }, name);
    const text = pairs(labels).join(' ');
    const state = states.has(name) && stateBadge(states.get(name));
    const heading = h('th', { scope: 'row' }, button, ' ', state, h('small', { title: text }, text));
    return h(
      'tr',
      {},
      heading,
      fleet.templates.map((template) => cell(name, template)),
    );
  }

  const matrix = table(['Cluster', ...fleet.templates], fleet.clusters.map(line));
  arrowKeys(matrix.tBodies[0]);
  const legend = Object.entries(LEGEND).map(([tone, text]) => tones.has(tone) && badge(tone, text));
  return section('clusters', 'Clusters', h('div.badges', {}, legend), h('div.scroll.grid', {}, matrix));
}
