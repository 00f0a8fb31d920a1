import { stateBadge, unpack } from './data.js';
import { badge, fill, h, table } from './dom.js';
import { distance, formatValue, pairs, place, timestamp } from './format.js';
import { changeList, problem } from './sections.js';

const OPEN_OBJECTS = 5;
const LAYERS = { schema: 'grey', fleet: 'violet', cluster: 'blue', instance: 'green' };

/** The panel of the instance that the URL's hash names. */
export function detail(fleet) {
  const dialog = h('dialog', { 'aria-labelledby': 'detail-title' });
  const hashId = () => location.hash.slice(1).replaceAll(/%2F/gi, '/');
  let unpacked;

  async function follow() {
    const id = hashId();
    if (!id.includes('/')) return dialog.close();
    const row = fleet.byId.get(id);
    if (row && unpacked?.cluster !== row.cluster) {
      unpacked = { cluster: row.cluster, details: unpack(`data:${row.cluster}`) };
    }
    const body = row ? describe(fleet, row, (await unpacked.details)[id]) : 'This report has no such instance.';
    if (id !== hashId()) return;
    const button = h('button', { type: 'button', click: close }, 'Close ', h('kbd', {}, 'Esc'));
    const title = h(
      'h2',
      { id: 'detail-title' },
      row ? [h('span.quiet', {}, `${row.cluster}/${row.template}/`), row.name] : id,
    );
    fill(dialog, h('header', {}, title, button), h('div.panel', {}, body));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    button.focus();
  }

  function close() {
    history.replaceState(null, '', location.href.split('#')[0]);
    dialog.close();
  }

  // Following a link to a missing anchor would drop the focus, to which the dialog returns when it closes.
  document.addEventListener('click', (event) => {
    const link = event.target.closest('a[href*="/"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (document.activeElement?.type !== 'search') link.focus();
    if (link.href !== location.href) history.pushState(null, '', link.href);
    follow();
  });
  dialog.addEventListener('cancel', close);
  dialog.addEventListener('click', (event) => event.target === dialog && event.offsetX < 0 && close());
  window.addEventListener('hashchange', follow);
  return { dialog, follow };
}

function describe(fleet, row, { origins, ignoredValues, objects, ...source }) {
  const { id, template, release, live, expiresAt } = row;
  const labels = pairs(row.labels).map((pair) => badge('grey', pair));
  const facts = Object.entries({
    Namespace: row.namespace,
    Wave: row.wave,
    Release: [badge(fleet.toneOf(template, release), release), row.held && stateBadge('held')],
    Live: live && [stateBadge(live.state), live.release && ` on ${live.release}`, live.reason && ` ${live.reason}`],
    Plan: row.change && stateBadge(row.change),
    [row.expired ? 'Expired' : 'Expires']: expiresAt && `${timestamp(expiresAt)} (${distance(expiresAt, fleet.now)})`,
    Labels: labels.length > 0 && labels,
    'Declared in': source.file && h('span.mono', {}, place(source)),
    'Ignored values': ignoredValues.join(', '),
  }).map(([term, fact]) => fact && [h('dt', {}, term), h('dd', {}, fact)]);
  const problems = [...(fleet.plan?.hazards ?? []), ...fleet.problems].filter((it) => it.instance === id);
  const changes = changeList(fleet.plan?.groups.find((group) => group.instances.includes(id))?.changes ?? []);
  const none = (text) => h('p.quiet', {}, text);
  return [
    h('dl', {}, facts),
    problems.map((it) => problem(fleet, { ...it, instance: undefined })),
    changes && [h('h3', {}, 'Planned changes'), changes],
    h('h3', {}, 'Values'),
    origins.length > 0 ? h('div.scroll.box', {}, table(['Key', 'Value', 'Set by'], origins.map(value))) : none('None.'),
    h('h3', {}, 'Objects'),
    objects.length > 0 ? objects.map(object) : none(row.expired ? 'None, since it has expired.' : 'None.'),
  ];
}

function value({ path, value, layer, overrides, ...source }) {
  const lower = overrides.map((it) => h('small', {}, `overrides ${it.layer} ${place(it) ?? ''}`));
  return h(
    'tr',
    {},
    h('th.mono', { scope: 'row' }, path),
    h('td.mono.prose', {}, formatValue(value)),
    h('td.origin', {}, badge(LAYERS[layer], layer), h('span.quiet', {}, place(source)), lower),
  );
}

function object({ kind, name, yaml }, index) {
  const code = h('pre');
  const draw = () => code.hasChildNodes() || fill(code, yaml.split(/^(?=.)/m).map(highlight));
  const isOpen = index < OPEN_OBJECTS;
  if (isOpen) draw();
  const summary = h('summary', {}, h('b', {}, kind), ` ${name ?? ''}`);
  return h('details.box', { open: isOpen ? '' : undefined, toggle: draw }, summary, code);
}

function highlight(line) {
  const [, indent, key, rest] = /^([ -]*)([\w./-]+)(:\s.*)$/s.exec(line) ?? [];
  return key ? [indent, h('span.key', {}, key), rest] : line;
}
