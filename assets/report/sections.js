import { stateBadge } from './data.js';
import { badge, h, instanceLink, section, some, table } from './dom.js';
import { count, formatValue, number, place } from './format.js';

const SIGNS = { added: '+', removed: '−' };

/** Removed instances and `_fleet/` files have no details to open. */
const mention = (fleet, id) => (fleet.byId.has(id) ? instanceLink(id) : h('span', {}, id));

export function problem(fleet, { type, severity, instance, object, field, file, line, message, hint }) {
  const where = [object, field, place({ file, line })].filter(Boolean).join(' · ');
  const label = badge(type || severity === 'error' ? 'red' : 'amber', type ?? severity);
  return h(
    'div.item',
    {},
    h('div.badges', {}, label, instance && mention(fleet, instance), h('small', {}, where)),
    h('p', {}, message),
    hint && h('p.quiet', {}, hint),
  );
}

export function warnings(fleet) {
  const list = some(fleet.problems, (it) => problem(fleet, it), 3);
  return section('warnings', 'Warnings', h('small', {}, count(fleet.problems.length, 'warning')), list);
}

export function plan(fleet) {
  const { base, upToDate, restarts, hazards, guard, groups } = fleet.plan;
  const totals = Object.entries({ added: 'green', changed: 'amber', removed: 'red' }).map(([kind, tone]) => {
    const { length } = fleet.plan[kind];
    return length > 0 && badge(tone, `${number(length)} ${kind}`);
  });
  const list = (kind, title) => {
    const ids = fleet.plan[kind];
    const names = some(ids, (id) => mention(fleet, id), 6);
    return ids.length > 0 && h('article.item', {}, h('h3', {}, title), h('div.badges', {}, names));
  };
  const group = ({ instances, changes }) =>
    h(
      'article.item',
      {},
      h('h3', {}, `Changed in ${count(instances.length, 'instance')}`),
      h(
        'div.badges',
        {},
        some(instances, (id) => mention(fleet, id), 6),
      ),
      changeList(changes),
    );
  // The verdict repeats each hazard that it refuses, without its type.
  const keyOf = ({ instance, message }) => `${instance} ${message}`;
  const shown = new Set(hazards.map(keyOf));
  const reasons = guard.problems.filter((it) => !shown.has(keyOf(it)));
  return section(
    'plan',
    base ? `Plan against ${base}` : 'Plan',
    h('div.badges', {}, totals, restarts > 0 && badge('violet', count(restarts, 'restart'))),
    upToDate && h('p.item.quiet', {}, 'Nothing would change.'),
    some([...reasons, ...hazards], (it) => problem(fleet, it), 5),
    list('removed', 'Removed'),
    list('added', 'Added'),
    some(groups, group, 5),
  );
}

export function changeList(changes) {
  return changes.length > 0 && h('div.changes', {}, some(changes, change));
}

function change({ kind, object, path, action, before, after, diff }) {
  const sides = [before !== undefined && `-${formatValue(before)}`, after !== undefined && `+${formatValue(after)}`];
  const lines = (diff ?? sides.filter(Boolean)).map((text) =>
    text[0] === '+' ? h('ins.green', {}, text.slice(1)) : h('del.red', {}, text.slice(1)),
  );
  const subject = [
    `${SIGNS[action] ?? '~'} ${object || kind} `,
    h('b', {}, path),
    ['moved', 'reordered'].includes(action) && ` ${action}`,
  ];
  // A whole object is long, and seldom read.
  const isWhole = path === '' && action !== 'moved' && lines.length > 0;
  return isWhole ? h('details', {}, h('summary', {}, subject), lines) : h('div', {}, subject, lines);
}

export function status(fleet) {
  const isHealthy = ({ state }) => state === 'healthy';
  const revision = (text = '–') => h('td.mono', {}, text.replace(/([0-9a-f]{12})[0-9a-f]{28,}$/, '$1'));
  const error = ({ instance, object, sync, message }) =>
    h('p.quiet', {}, mention(fleet, instance ?? object ?? sync), `: ${message}`);
  const line = ({ name, state, reason, wanted, applied, errors, instances }) =>
    h(
      'tr',
      {},
      h('th', { scope: 'row' }, name),
      h('td', {}, stateBadge(state)),
      h('td', {}, `${number(instances.filter(isHealthy).length)} of ${number(instances.length)}`),
      [revision(wanted), revision(applied)],
      h('td.prose', {}, reason, some(errors, error, 3)),
    );
  const lines = fleet.status.toSorted((a, b) => isHealthy(a) - isHealthy(b)).map(line);
  const tally = `${number(fleet.status.filter(isHealthy).length)} of ${count(fleet.status.length, 'cluster')} healthy`;
  const list = table(['Cluster', 'State', 'Healthy', 'Wanted', 'Applied', 'Reason'], lines);
  return section('status', 'Live status', h('small', {}, tally), h('div.scroll.capped', { tabindex: 0 }, list));
}
