export const FILTER_NAMES = ['cluster', 'template', 'release', 'wave', 'state'] as const;
export type FilterName = (typeof FILTER_NAMES)[number];
export type Filters = { readonly [Name in FilterName | 'q']?: string };

/** All that the reader has chosen. In the address it is `#<id>?q=<search>&cluster=<name>&page=2`. */
export interface View {
  /** The instance whose panel is open. */
  readonly id?: string;
  readonly filters: Filters;
  /** Counted from 1. */
  readonly page: number;
}

/** How an entry of the browser's history came about. */
interface Step {
  readonly cause: 'panel' | 'typing' | 'other';
  /** For a search, the hash of the entry before it. */
  readonly from?: string;
}

/** Keeps the view in the address, so that a reload, a link and the Back button all restore it. */
export class Address {
  view = viewOf(location.hash);
  private readonly listeners: (() => void)[] = [];
  private step: Step = history.state ?? { cause: 'other' };
  private isGoingBack = false;

  constructor() {
    history.replaceState(this.step, '');
    window.addEventListener('popstate', () => {
      const [earlier, wasIdle] = [this.view, this.isIdle()];
      this.view = viewOf(location.hash);
      this.isGoingBack = false;
      // Only an address that was typed or pasted has no state yet.
      this.step = history.state ?? stepTo(this.view, earlier);
      history.replaceState(this.step, '');
      if (wasIdle && hashOf(this.view) === hashOf(earlier)) history.back();
      this.notify();
    });
  }

  /** Calls `listener` now, and after every change. */
  watch(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  go(view: View): void {
    this.write(view, stepTo(view, this.view), this.isIdle() ? 'replaceState' : 'pushState');
  }

  /** A whole search is one step back, and not one for each letter. */
  type(q: string): void {
    const view = { filters: { ...this.view.filters, q }, page: 1 };
    if (this.step.cause === 'typing') this.write(view, this.step, 'replaceState');
    else this.write(view, { cause: 'typing', from: hashOf(this.view) }, 'pushState');
  }

  /** Takes back the step that opened the panel, so that the Back button never leads to the same view. */
  closePanel(): void {
    if (this.view.id === undefined || this.isGoingBack) return;
    this.isGoingBack = this.step.cause === 'panel';
    if (this.isGoingBack) history.back();
    else this.write({ ...this.view, id: undefined }, { cause: 'other' }, 'replaceState');
  }

  /** A search that was erased again leaves an entry like the one before it. The next step replaces it, and Back skips it. */
  private isIdle(): boolean {
    return this.step.from === hashOf(this.view);
  }

  private write(view: View, step: Step, method: 'pushState' | 'replaceState'): void {
    if (hashOf(view) !== hashOf(this.view)) {
      history[method](step, '', location.href.split('#')[0] + hashOf(view));
      this.step = step;
    }
    this.view = view;
    this.notify();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}

function stepTo(view: View, earlier: View): Step {
  const opensPanel = view.id !== undefined && hashOf({ ...view, id: undefined }) === hashOf(earlier);
  return { cause: opensPanel ? 'panel' : 'other' };
}

export function hashOf({ id = '', filters, page }: View): string {
  const query = new URLSearchParams();
  for (const name of ['q', ...FILTER_NAMES] as const) if (filters[name]) query.set(name, filters[name]);
  if (page > 1) query.set('page', String(page));
  const hash = id.split('/').map(encodeURIComponent).join('/') + (query.size > 0 ? `?${query}` : '');
  return hash && `#${hash}`;
}

export function viewOf(hash: string): View {
  const [, path = '', text] = /^#?([^?]*)(.*)$/.exec(hash) ?? [];
  const query = new URLSearchParams(text);
  // Unlike decodeURIComponent, this does not throw on a stray `%`.
  const id = new URLSearchParams(`id=${path}`).get('id') ?? '';
  return {
    id: id.includes('/') ? id : undefined,
    filters: Object.fromEntries(['q', ...FILTER_NAMES].map((name) => [name, query.get(name) ?? undefined])),
    page: Math.max(1, Number.parseInt(query.get('page') ?? '', 10) || 1),
  };
}
