import { number } from './format';

/** Lists are flattened, and `false` and `undefined` are left out. */
export type Child = Node | string | false | undefined | readonly Child[];

export type Tone = 'green' | 'amber' | 'red' | 'blue' | 'violet' | 'grey';

type Tag = keyof HTMLElementTagNameMap;
type Listeners = { readonly [Name in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[Name]) => void };
type Attributes = Listeners & { readonly [name: string]: string | number | undefined | ((event: never) => void) };
type ElementOf<Selector> = Selector extends `${infer Name extends Tag}.${string}`
  ? HTMLElementTagNameMap[Name]
  : HTMLElementTagNameMap[Selector & Tag];

/** Makes an element. Strings among the children become text nodes, so that no value is ever read as markup. */
export function h<Selector extends Tag | `${Tag}.${string}`>(
  selector: Selector,
  attributes: Attributes = {},
  ...children: Child[]
): ElementOf<Selector> {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as Tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value as EventListener);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element as ElementOf<Selector>;
}

/** Replaces an element's children. */
export function fill(element: Element, ...children: Child[]): void {
  const add = (child: Child): void => {
    if (typeof child === 'string' || child instanceof Node) element.append(child);
    else if (child) child.forEach(add);
  };
  element.replaceChildren();
  add(children);
}

export function card(id: string, title: string, aside: Child, ...children: Child[]): HTMLElement {
  const heading = h('h2', { id: `${id}-title` }, title);
  return h('section.card', { id, 'aria-labelledby': heading.id }, h('header', {}, heading, aside), children);
}

export function table(headings: readonly string[], rows: readonly HTMLTableRowElement[]): HTMLTableElement {
  const cells = headings.map((heading) => h('th', { scope: 'col' }, heading));
  return h('table', {}, h('thead', {}, h('tr', {}, cells)), h('tbody', {}, rows));
}

/** A table whose rows wrap in a window that is too narrow for columns. Each cell knows its heading for that. */
export function listTable(headings: readonly string[], rows: readonly HTMLTableRowElement[]): HTMLTableElement {
  for (const row of rows) for (const cell of row.cells) cell.dataset.heading = headings[cell.cellIndex];
  const list = table(headings, rows);
  list.className = 'stacks';
  return list;
}

export const badge = (tone: Tone, text: string): HTMLElement => h(`span.badge.${tone}`, {}, text);

export const button = (text: Child, click: () => void): HTMLButtonElement =>
  h('button', { type: 'button', click }, text);

export const textButton = (text: Child, click: () => void): HTMLButtonElement =>
  h('button.more', { type: 'button', click }, text);

/** Draws the first items, and a button for further ones, so that a long list costs nothing until it is read. */
export function some<Item>(items: readonly Item[], draw: (item: Item) => HTMLElement, first: number): HTMLElement[] {
  function from(start: number, size: number): HTMLElement[] {
    const end = start + size;
    const drawn = items.slice(start, end).map((item) => draw(item));
    if (end >= items.length) return drawn;
    const more = textButton(`Show more (${number(items.length - end)})`, () => {
      const next = from(end, 100);
      more.replaceWith(...next);
      const [target] = next;
      if (target && target.tabIndex < 0) target.tabIndex = -1;
      target?.focus();
    });
    return [...drawn, more];
  }
  return from(0, first);
}

/** Makes a table's buttons or links one tab stop, with the arrow keys between them. */
export function arrowKeys({ tBodies: [body] }: HTMLTableElement): void {
  if (body === undefined) return;
  const stops = (parent: Element | null | undefined): HTMLElement[] => [
    ...(parent?.querySelectorAll<HTMLElement>('a, button') ?? []),
  ];
  for (const [index, stop] of stops(body).entries()) stop.tabIndex = index === 0 ? 0 : -1;
  body.addEventListener('focusin', ({ target }) => {
    for (const stop of body.querySelectorAll<HTMLElement>('[tabindex="0"]')) stop.tabIndex = -1;
    (target as HTMLElement).tabIndex = 0;
  });
  body.addEventListener('keydown', (event) => {
    const target = event.target as HTMLElement;
    const cell = target.closest('td, th') as HTMLTableCellElement;
    const column = [...body.rows].flatMap((row) => stops(row.cells[cell.cellIndex]));
    const line = stops(cell.parentElement);
    const beside = (list: HTMLElement[], step: number): HTMLElement | undefined => list[list.indexOf(target) + step];
    const next = {
      ArrowUp: beside(column, -1),
      ArrowDown: beside(column, 1),
      ArrowLeft: beside(line, -1),
      ArrowRight: beside(line, 1),
      Home: column[0],
      End: column.at(-1),
    }[event.key];
    if (!next || event.altKey) return;
    event.preventDefault();
    next.focus();
  });
}
