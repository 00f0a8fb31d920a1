import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { isMap } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { fail, messageOf } from '../../core/errors';
import { refuseLinks, replaceFile } from '../../core/files';
import { error, type Problem, warning } from '../../core/problem';
import { readText } from '../../formats/text';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { clearTextFields, isAllowedInClear } from '../../secrets/objects';
import { type ChartOutcome, renderCharts } from './render-charts';
import { type ChartRequest, type LocalChart, readLocalChart } from './request';

/** Bounds how much of helm's output is in memory at once. */
const BATCH = 200;

export interface Secrecy {
  readonly hasSecretValues: boolean;
  /** A Secret that is committed in `dist/` as it is loses nothing by being in the cache too. */
  readonly allowPlainSecrets: boolean | readonly string[];
}

/** Entries of the cache, each with its outcome if that is not saved yet. */
export type KeptCharts = ReadonlyMap<string, ChartOutcome | undefined>;

/** The charts of one run: from memory, from the cache, or else from helm. It writes nothing before `save`. */
export class ChartStore {
  readonly #cache: CacheFolder | undefined;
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
  }

  localChart(target: string): LocalChart {
    const chart = this.#localCharts.get(target) ?? readLocalChart(target, displayPath(this.root, target));
    this.#localCharts.set(target, chart);
    return chart;
  }

  /** Whether a chart's objects are available without running helm. */
  has({ entry }: ChartRequest): boolean {
    if (this.#outcomes.has(entry)) return true;
    const outcome = this.#cache?.read(entry);
    if (outcome !== undefined) this.#outcomes.set(entry, outcome);
    return outcome !== undefined;
  }

  /** Runs helm in parallel, once for equal requests. */
  render(requests: readonly ChartRequest[]): void {
    const queue = [...new Map(requests.map((request) => [request.entry, request])).values()];
    while (queue.length > 0) {
      for (const [entry, outcome] of renderCharts(queue.splice(0, BATCH))) {
        this.#outcomes.set(entry, outcome);
        this.#unsaved.add(entry);
      }
    }
  }

  outcomeOf(request: ChartRequest): ChartOutcome {
    if (!this.has(request)) this.render([request]);
    return this.#outcomes.get(request.entry) as ChartOutcome;
  }

  /** Marks an outcome to be cached, or gives a warning with the reason why it must not be. */
  keep(request: ChartRequest, { hasSecretValues, allowPlainSecrets }: Secrecy): Problem[] {
    const outcome = this.outcomeOf(request);
    const objects = 'objects' in outcome ? outcome.objects : [];
    const secret = objects.find(
      (object) => clearTextFields(object).length > 0 && !isAllowedInClear(object, allowPlainSecrets),
    );
    if (secret === undefined && !hasSecretValues)
      for (const set of [this.#kept, this.#newlyKept]) set.add(request.entry);
    else if (this.#cache !== undefined) return [notCached(request.releaseName, secret)];
    return [];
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
      if (this.#unsaved.delete(name) && outcome) this.#cache?.write(name, outcome);
    }
    if (prune) this.#cache?.keepOnly(this.#kept);
  }

  damageOf({ entry: name }: ChartRequest): Problem[] {
    if (!this.#cache?.has(name)) return [];
    const hint = 'Restore it with git, or run synth where helm works.';
    return [error('this cached chart is damaged, and cannot be rendered again', { file: `.fleet/helm/${name}`, hint })];
  }
}

function notCached(releaseName: string, secret: KubeObject | undefined): Problem {
  const reason = secret ? `${objectName(secret)} holds data` : 'the instance has secret values';
  return warning(`the release "${releaseName}" is left out of .fleet/helm/, so every run needs helm: ${reason}`, {
    hint: 'To have it cached, point the chart to a Secret that is made elsewhere.',
  });
}

const ENTRY = /-[0-9a-f]{32}\.json$/;

/** `.fleet/helm/`: a JSON file for each rendering of a chart. */
class CacheFolder {
  readonly #folder: string;

  constructor(private readonly root: string) {
    this.#folder = path.join(root, '.fleet', 'helm');
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.#folder, name));
  }

  /** Nothing if the entry is missing, cut off or edited. */
  read(name: string): ChartOutcome | undefined {
    try {
      const text = readText(fs.readFileSync(path.join(this.#folder, name)), name);
      const { checksum, ...outcome } = JSON.parse(text, text.includes(INTEGER) ? toBigint : undefined);
      // The first format has only objects.
      const summed = 'asksForApis' in outcome ? outcome : outcome.objects;
      return checksum === checksumOf(name, summed) ? { asksForApis: false, ...outcome } : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, outcome: ChartOutcome): void {
    const text = `${JSON.stringify({ checksum: checksumOf(name, outcome), ...outcome }, fromBigint, 2)}\n`;
    // Outside the folder, which is committed, so that a killed run leaves nothing in it.
    const temporary = `${this.#folder}.${process.pid}.new`;
    this.#change(name, () => replaceFile(path.join(this.#folder, name), text, { temporary }));
  }

  /** Deletes every other entry. Files that are not entries stay. */
  keepOnly(names: ReadonlySet<string>): void {
    if (!fs.existsSync(this.#folder)) return;
    for (const name of fs.readdirSync(this.#folder)) {
      if (ENTRY.test(name) && !names.has(name))
        this.#change(name, () => fs.rmSync(path.join(this.#folder, name), { force: true }));
    }
  }

  #change(name: string, step: () => void): void {
    refuseLinks(this.root, `.fleet/helm/${name}`);
    try {
      step();
    } catch (thrown) {
      fail(`the chart cache cannot be written: ${messageOf(thrown)}`, {
        hint: 'Make sure that .fleet/helm/ is writable and that the disk has room.',
      });
    }
  }
}

function checksumOf(name: string, outcome: unknown): string {
  return sha256Hex(name + JSON.stringify(outcome, fromBigint));
}

/** JSON's readers round an integer above 2^53, so it is stored as text under this key. */
const INTEGER = 'cdk8s-fleet/integer';

function fromBigint(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? { [INTEGER]: String(value) } : value;
}

function toBigint(_key: string, value: unknown): unknown {
  return isMap(value) && typeof value[INTEGER] === 'string' ? BigInt(value[INTEGER]) : value;
}
