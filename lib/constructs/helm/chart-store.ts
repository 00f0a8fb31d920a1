import { displayPath } from '../../core/call-site';
import { error, type Problem } from '../../core/problem';
import { notingReads } from '../../exec/read-log';
import { CacheFolder, LocalCacheFolder } from './cache-folders';
import { type ChartOutcome, renderCharts } from './render-charts';
import { type ChartRequest, type LocalChart, readLocalChart } from './request';

/** Bounds how much of helm's output is in memory at once. */
export const BATCH = 200;

/** Starts the name under which the store has an entry of the local cache. No release's name holds a slash. */
const LOCAL = 'local/';

/** Entries of the cache, each with its outcome if that is not saved yet. */
export type KeptCharts = ReadonlyMap<string, ChartOutcome | undefined>;

/** The charts of one run: from memory, from the cache, or else from helm. It writes nothing before `save`. */
export class ChartStore {
  readonly #cache: CacheFolder | undefined;
  readonly #localCache: CacheFolder | undefined;
  readonly #localCharts = new Map<string, LocalChart>();
  /** By cache entry, as are the two sets. */
  readonly #outcomes = new Map<string, ChartOutcome>();
  /** What helm rendered in this run, and the cache does not have yet. */
  readonly #unsaved = new Set<string>();
  /** What this run used, and may cache. */
  readonly #kept = new Set<string>();
  readonly #newlyKept = new Set<string>();

  constructor(private readonly root: string | undefined) {
    this.#cache = root === undefined ? undefined : new CacheFolder(root);
    this.#localCache = root === undefined ? undefined : new LocalCacheFolder(root);
  }

  get hasCache(): boolean {
    return this.#cache !== undefined;
  }

  localChart(target: string): LocalChart {
    const chart = this.#localCharts.get(target) ?? readLocalChart(target, displayPath(this.root, target));
    this.#localCharts.set(target, chart);
    return chart;
  }

  /** Whether a chart's objects are available without running helm. */
  has(request: ChartRequest): boolean {
    if (this.hasShared(request)) return true;
    const { entry } = request;
    const outcome = this.#localCache?.read(entry);
    if (outcome === undefined) return false;
    this.#outcomes.set(entry, outcome).set(LOCAL + entry, outcome);
    // The committed cache lacks it, and may take it now.
    this.#unsaved.add(entry);
    return true;
  }

  /** As `has`, but it does not read the local cache, which other checkouts lack. */
  hasShared({ entry }: ChartRequest): boolean {
    if (this.#outcomes.has(entry)) return true;
    const outcome = this.#cache?.read(entry);
    if (outcome !== undefined) this.#outcomes.set(entry, outcome);
    return outcome !== undefined;
  }

  /** Runs helm in parallel, once for equal requests. */
  render(requests: readonly ChartRequest[]): void {
    const queue = [...new Map(requests.map((request) => [request.entry, request])).values()];
    while (queue.length > 0) {
      // It reads only temporary files. What it is given was read for the hash of the request.
      const outcomes = notingReads(undefined, () => renderCharts(queue.splice(0, BATCH)));
      for (const [entry, outcome] of outcomes) {
        this.#outcomes.set(entry, outcome);
        this.#unsaved.add(entry);
      }
    }
  }

  outcomeOf(request: ChartRequest): ChartOutcome {
    if (!this.has(request)) this.render([request]);
    return this.#outcomes.get(request.entry) as ChartOutcome;
  }

  /** Marks an outcome to be cached. One that must not be committed `isLocal`. */
  keep(request: ChartRequest, { isLocal }: { readonly isLocal: boolean }): void {
    const name = isLocal ? LOCAL + request.entry : request.entry;
    if (!this.#outcomes.has(name)) {
      this.#outcomes.set(name, this.outcomeOf(request));
      this.#unsaved.add(name);
    }
    this.#kept.add(name);
    this.#newlyKept.add(name);
  }

  /** What was marked to be cached since the last call. */
  takeKept(): KeptCharts {
    const names = [...this.#newlyKept];
    this.#newlyKept.clear();
    return new Map(names.map((name) => [name, this.#unsaved.has(name) ? this.#outcomes.get(name) : undefined]));
  }

  /** Keeps what another store has marked. */
  adopt(kept: KeptCharts): void {
    for (const [name, outcome] of kept) {
      this.#kept.add(name);
      if (outcome === undefined) continue;
      this.#outcomes.set(name, outcome);
      this.#unsaved.add(name);
    }
  }

  /** Writes the new entries. `prune` deletes the unused ones, and is only for a successful run over every cluster. */
  save({ prune }: { readonly prune: boolean }): void {
    for (const name of this.#kept) {
      const outcome = this.#outcomes.get(name);
      if (!this.#unsaved.delete(name) || outcome === undefined) continue;
      if (name.startsWith(LOCAL)) this.#localCache?.write(name.slice(LOCAL.length), outcome);
      else this.#cache?.write(name, outcome);
    }
    if (!prune) return;
    const kept = [...this.#kept];
    this.#cache?.keepOnly(kept);
    this.#localCache?.keepOnly(kept.flatMap((name) => (name.startsWith(LOCAL) ? name.slice(LOCAL.length) : [])));
  }

  damageOf({ entry: name }: ChartRequest): Problem[] {
    if (!this.#cache?.has(name)) return [];
    const hint = 'Restore it with git, or run synth where helm works.';
    return [error('this cached chart is damaged, and cannot be rendered again', { file: `.fleet/helm/${name}`, hint })];
  }
}
