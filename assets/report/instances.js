import { byNumber, stateBadge } from './data.js';
import { arrowKeys, badge, fill, h, instanceLink, section, table } from './dom.js';
import { count, number } from './format.js';

const PAGE_SIZE = 50;
const VALUES_WIDTH = 200;
const FILTERS = {
  cluster: (row) => [row.cluster],
  template: (row) => [row.template],
  release: (row) => [row.release],
  wave: (row) => (row.wave ? [row.wave] : []),
  state: (row) => row.states,
};

/** The table, with its search box and filters. */
export function instances(fleet) {
  const hasStates = fleet.rows.some((row) => row.states.length > 0);
  const results = h('div.scroll.rows');
  const tally = h('small', { role: 'status' });
  const position = h('small');
  const search = h('input', {
    type: 'search',
    placeholder: 'Search names, labels and values',
    'aria-label': 'Search instances',
    'aria-keyshortcuts': '/',
    spellcheck: 'false',
    input: () => draw(0),
    keydown: leaveSearch,
  });
  const selects = Object.entries(FILTERS).flatMap(([name, valuesOf]) => {
    const known = name === 'cluster' ? fleet.clusters.map((it) => it.name) : fleet.rows.flatMap(valuesOf);
    const options = [...new Set(known)].sort(byNumber).map((value) => h('option', { value }, value));
    const all = h('option', { value: '' }, `All ${name}s`);
    return options.length > 0 ? [h('select', { name, 'aria-label': name, change: () => draw(0) }, all, options)] : [];
  });
  const button = (text, click) => h('button', { type: 'button', click }, text);
  const clear = button('Clear', () => {
    setFilters({});
    search.focus();
  });
  const [previous, next] = [button('Previous', () => turn(-1)), button('Next', () => turn(1))];
  const pager = h('footer', {}, position, previous, next);
  let page = 0;

  function draw(wanted) {
    page = wanted;
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = selects.filter((select) => select.value).map(({ name, value }) => [FILTERS[name], value]);
    const found = fleet.rows.filter(
      (row) => chosen.every(([of, value]) => of(row).includes(value)) && words.every((word) => row.text.includes(word)),
    );
    const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    const headings = ['Name', 'Cluster', 'Template', 'Namespace', 'Wave', 'Release', hasStates && 'State', 'Values'];
    const list = table(headings, shown.map(line));
    arrowKeys(list.tBodies[0]);
    fill(results, shown.length > 0 ? list : h('p.empty', {}, 'No instance matches.'));
    clear.hidden = words.length + chosen.length === 0;
    const expired = found.filter((row) => row.expired).length;
    const share = clear.hidden ? '' : `${number(found.length)} of `;
    fill(tally, share, count(fleet.rows.length, 'instance'), expired > 0 && `, ${number(expired)} expired`);
    const pages = Math.ceil(found.length / PAGE_SIZE);
    fill(position, `Page ${number(page + 1)} of ${number(pages)}`);
    pager.hidden = pages < 2;
    previous.disabled = page === 0;
    next.disabled = page + 1 >= pages;
  }

  function line({ id, name, cluster, template, namespace, wave, release, states, values }) {
    const link = instanceLink(id, name);
    const click = ({ target }) => target !== link && getSelection().isCollapsed && link.click();
    return h(
      'tr',
      { click },
      h('th', { scope: 'row' }, link),
      [cluster, template, namespace, wave ?? '–'].map((text) => h('td', {}, text)),
      h('td', {}, badge(fleet.toneOf(template, release), release)),
      hasStates && h('td', {}, states.map(stateBadge)),
      h('td.values', {}, values.slice(0, VALUES_WIDTH)),
    );
  }

  function leaveSearch(event) {
    const first = results.querySelector('a');
    if (!first || event.isComposing || !['Enter', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') first.click();
    else first.focus();
  }

  function setFilters(filters) {
    search.value = '';
    for (const select of selects) select.value = filters[select.name] ?? '';
    draw(0);
  }

  function turn(step) {
    draw(page + step);
    reveal();
  }

  function reveal() {
    element.scrollIntoView();
    (results.querySelector('a') ?? search).focus({ preventScroll: true });
  }

  function show(filters) {
    setFilters(filters);
    reveal();
  }

  const tools = h('div.tools', {}, h('label.search', {}, search, h('kbd', {}, '/')), selects, clear);
  const element = section('instances', 'Instances', tally, tools, results, pager);
  draw(0);
  return { element, search, show };
}
