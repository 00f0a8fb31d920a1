import { type Address, FILTER_NAMES, type FilterName, type Filters, hashOf } from './address';
import { instanceLink, releaseBadge, stateBadge, statesOf } from './badges';
import { arrowKeys, button, card, fill, h, listTable } from './dom';
import type { Fleet, Row } from './fleet';
import { byNumber, count, number, plainValue } from './format';
import { FILTERS, searcher } from './search';

const PAGE_SIZE = 50;
const VALUES_WIDTH = 200;
const HEADINGS = ['Name', 'Cluster', 'Template', 'Namespace', 'Wave', 'Release'];

export interface InstanceList {
  readonly element: HTMLElement;
  readonly search: HTMLInputElement;
  /** Replaces the filters, and scrolls to the table. */
  show(filters: Filters): void;
  redraw(): void;
}

/** The table, with its search box and filters. It shows what the address says. */
export function instanceList(fleet: Fleet, address: Address): InstanceList {
  const find = searcher(fleet.rows);
  const results = h('div.scroll.rows');
  const tally = h('small', { role: 'status' });
  const position = h('small');
  const search: HTMLInputElement = h('input', {
    type: 'search',
    placeholder: 'Search, as in billing or replicas=3',
    'aria-label': 'Search instances',
    'aria-keyshortcuts': '/',
    spellcheck: 'false',
    autocapitalize: 'off',
    input: () => address.type(search.value),
    keydown: leaveSearch,
  });
  const selects = FILTER_NAMES.map((name) => {
    const select: HTMLSelectElement = h('select', {
      name,
      'aria-label': name,
      change: () => address.go({ filters: { ...address.view.filters, [name]: select.value }, page: 1 }),
    });
    return { name, select };
  });
  const clear = button('Clear', () => {
    address.go({ filters: {}, page: 1 });
    search.focus();
  });
  const [previous, next] = [button('Previous', () => turn(-1)), button('Next', () => turn(1))];
  const pager = h('footer', {}, position, previous, next);
  let page = 1;

  function drawOptions(): void {
    for (const { name, select } of selects) {
      fill(select, h('option', { value: '' }, `All ${name}s`), choicesOf(fleet, name).map(option));
    }
  }

  function drawTools({ filters } = address.view): void {
    if (search.value !== (filters.q ?? '')) search.value = filters.q ?? '';
    for (const { name, select } of selects) {
      const chosen = filters[name] ?? '';
      // A link may name what this report lacks. Showing it explains why nothing matches.
      if (![...select.options].some(({ value }) => value === chosen)) select.append(option(chosen));
      select.value = chosen;
      select.hidden = select.length < 2;
    }
    clear.hidden = !Object.values(filters).some(Boolean);
  }

  function draw(): void {
    drawTools();
    const found = find(address.view.filters);
    const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
    page = Math.min(address.view.page, pages);
    const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    fill(results, shown.length > 0 ? rowTable(shown) : h('p.empty', {}, 'No instance matches.'));
    const absent = (['expired', 'removed', 'unmanaged'] as const).map((state) => {
      const { length } = found.filter((row) => statesOf(row).includes(state));
      return length > 0 && `, ${number(length)} ${state}`;
    });
    fill(tally, !clear.hidden && `${number(found.length)} of `, count(fleet.rows.length, 'instance'), absent);
    fill(position, `Page ${number(page)} of ${number(pages)}`);
    pager.hidden = pages < 2;
    previous.disabled = page === 1;
    next.disabled = page === pages;
  }

  function leaveSearch(event: KeyboardEvent): void {
    const first = results.querySelector('a');
    if (!first || event.isComposing || !['Enter', 'ArrowDown'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') first.click();
    else first.focus();
  }

  function turn(step: number): void {
    address.go({ filters: address.view.filters, page: page + step });
    reveal();
  }

  function reveal(): void {
    element.scrollIntoView();
    (results.querySelector('a') ?? search).focus({ preventScroll: true });
  }

  const searchBox = h('label.search', {}, search, h('kbd', {}, '/'));
  const tools = h(
    'div.tools',
    {},
    searchBox,
    selects.map(({ select }) => select),
    clear,
  );
  const element = card('instances', 'Instances', tally, tools, results, pager);
  let drawn: string | undefined;
  drawOptions();
  address.watch(() => {
    // A panel leaves the rows alone, since the focus returns to one of them.
    const wanted = hashOf({ ...address.view, id: undefined });
    if (wanted !== drawn) draw();
    drawn = wanted;
  });
  return {
    element,
    search,
    show(filters): void {
      address.go({ filters, page: 1 });
      reveal();
    },
    redraw(): void {
      drawOptions();
      draw();
    },
  };
}

const option = (value: string): HTMLOptionElement => h('option', { value }, value);

function choicesOf(fleet: Fleet, name: FilterName): string[] {
  const empty = name === 'cluster' ? fleet.clusters.map((cluster) => cluster.name) : [];
  return [...new Set([...empty, ...fleet.rows.flatMap(FILTERS[name])])].sort(byNumber);
}

function rowTable(rows: readonly Row[]): HTMLTableElement {
  const hasStates = rows.some((row) => statesOf(row).length > 0);
  const lines = rows.map((row) => {
    const { id, name, cluster, template, namespace, wave, release, rollout, absent } = row;
    const link = instanceLink(id, name);
    const values = row.values.map(([path, ...versions]) => `${path}=${versions.map(plainValue).join('→')}`).join('  ');
    return h(
      'tr',
      { click: ({ target }) => target !== link && getSelection()?.isCollapsed && link.click() },
      h('th', { scope: 'row' }, link),
      [cluster, template, namespace, wave].map((text) => h('td.named', {}, text)),
      h('td', {}, absent !== 'removed' && releaseBadge(rollout, release)),
      hasStates && h('td', {}, statesOf(row).map(stateBadge)),
      h('td.values', {}, values.slice(0, VALUES_WIDTH)),
    );
  });
  const list = listTable([...HEADINGS, ...(hasStates ? ['State'] : []), 'Values'], lines);
  arrowKeys(list);
  return list;
}
