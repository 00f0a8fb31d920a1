import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { sha256Hex } from '../../core/digest';
import { FleetError, fail, messageOf } from '../../core/errors';
import { refuseLinks, replaceFile } from '../../core/files';
import { error, type Problem, warning } from '../../core/problem';
import { readText } from '../../formats/text';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { clearTextFields } from '../../secrets/objects';
import { type ChartOutcome, renderCharts } from './render-charts';
import { type ChartRequest, type LocalChart, readLocalChart } from './request';

/** Bounds how much of helm's output is in memory at once. */
const BATCH = 200;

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
    const objects = this.#cache?.read(entry);
    if (objects !== undefined) this.#outcomes.set(entry, { objects });
    return objects !== undefined;
  }

  /** Runs helm in parallel, once for equal requests. A chart's problems are thrown when its objects are asked for. */
  render(requests: readonly ChartRequest[]): void {
    const queue = [...new Map(requests.map((request) => [request.entry, request])).values()];
    while (queue.length > 0) {
      for (const [entry, outcome] of renderCharts(queue.splice(0, BATCH))) {
        this.#outcomes.set(entry, outcome);
        this.#unsaved.add(entry);
      }
    }
  }

  /** A chart's objects, which the caller must not change. If they stay out of the cache, `warnings` gets the reason. */
  objectsOf(request: ChartRequest, hasSecretValues: boolean, warnings: Problem[]): readonly KubeObject[] {
    const { entry } = request;
    if (!this.has(request)) this.render([request]);
    const outcome = this.#outcomes.get(entry) as ChartOutcome;
    if ('problems' in outcome) throw new FleetError([...this.#damageOf(entry), ...outcome.problems]);

    const secret = outcome.objects.find((object) => clearTextFields(object).length > 0);
    if (secret === undefined && !hasSecretValues) this.#kept.add(entry);
    else if (this.#cache !== undefined) warnings.push(notCached(request.releaseName, secret));
    return outcome.objects;
  }

  /** Writes the new entries. `prune` deletes the unused ones, and is only for a successful run over every cluster. */
  save({ prune }: { readonly prune: boolean }): void {
    for (const name of this.#kept) {
      const outcome = this.#outcomes.get(name);
      if (this.#unsaved.delete(name) && outcome && 'objects' in outcome) this.#cache?.write(name, outcome.objects);
    }
    if (prune) this.#cache?.keepOnly(this.#kept);
  }

  #damageOf(name: string): Problem[] {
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
  read(name: string): KubeObject[] | undefined {
    try {
      const { checksum, objects } = JSON.parse(readText(fs.readFileSync(path.join(this.#folder, name)), name));
      return checksum === checksumOf(name, objects) ? objects : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, objects: readonly KubeObject[]): void {
    const text = `${JSON.stringify({ checksum: checksumOf(name, objects), objects }, null, 2)}\n`;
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

function checksumOf(name: string, objects: unknown): string {
  return sha256Hex(name + JSON.stringify(objects));
}
