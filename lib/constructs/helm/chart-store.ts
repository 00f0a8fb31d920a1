import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { sha256Hex } from '../../core/digest';
import { FleetError, fail, messageOf } from '../../core/errors';
import { refuseLinks } from '../../core/files';
import { error, type Problem, warning } from '../../core/problem';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { clearTextFields } from '../../secrets/objects';
import { type ChartOutcome, type ChartRequest, entryNameOf, type LocalChart, readLocalChart } from './request';

/** Bounds how much of helm's output is in memory at once. */
const BATCH = 200;

/** The charts of one run: from memory, from the cache, or else from helm. It writes nothing before `save`. */
export class ChartStore {
  readonly #cache: CacheFolder | undefined;
  readonly #localCharts = new Map<string, LocalChart>();
  readonly #outcomes = new Map<string, ChartOutcome>();
  readonly #missing = new Map<string, ChartRequest>();
  readonly #rendered = new Set<string>();
  readonly #kept = new Set<string>();
  #isDeferring = false;
  #deferrals = 0;

  constructor(private readonly root: string | undefined) {
    this.#cache = root === undefined ? undefined : new CacheFolder(root);
  }

  localChart(target: string): LocalChart {
    const chart = this.#localCharts.get(target) ?? readLocalChart(target, displayPath(this.root, target));
    this.#localCharts.set(target, chart);
    return chart;
  }

  /** Runs `work` with no objects for the charts that need helm, and notes those. False if there were any. */
  withoutHelm(work: () => void): boolean {
    const before = this.#deferrals;
    this.#isDeferring = true;
    try {
      work();
    } finally {
      this.#isDeferring = false;
    }
    return this.#deferrals === before;
  }

  /** Renders the noted charts in parallel. Their faults are thrown to whoever asks for them next. */
  renderMissing(): void {
    if (this.#missing.size === 0) return;
    const { renderCharts } = require('./render-charts') as typeof import('./render-charts');
    const missing = [...this.#missing];
    this.#missing.clear();
    while (missing.length > 0) {
      const batch = missing.splice(0, BATCH);
      const outcomes = renderCharts(batch.map(([, request]) => request));
      batch.forEach(([name], index) => {
        this.#outcomes.set(name, outcomes[index] as ChartOutcome);
        this.#rendered.add(name);
      });
    }
  }

  /** A chart's objects, which the caller must not change. If they stay out of the cache, `warnings` gets the reason. */
  objectsOf(request: ChartRequest, hasSecretValues: boolean, warnings: Problem[]): readonly KubeObject[] {
    const name = entryNameOf(request);
    if (!this.#outcomes.has(name)) {
      const objects = this.#missing.has(name) ? undefined : this.#cache?.read(name);
      if (objects !== undefined) this.#outcomes.set(name, { objects });
      else this.#missing.set(name, request);
      if (!this.#isDeferring) this.renderMissing();
    }
    const outcome = this.#outcomes.get(name);
    if (outcome === undefined) {
      this.#deferrals++;
      return [];
    }
    if ('problems' in outcome) throw new FleetError([...this.#damageOf(name), ...outcome.problems]);

    const secret = outcome.objects.find((object) => clearTextFields(object).length > 0);
    if (secret === undefined && !hasSecretValues) this.#kept.add(name);
    else if (this.#cache !== undefined) warnings.push(notCached(request.releaseName, secret));
    return outcome.objects;
  }

  /** Writes the new entries. With `prune`, it deletes those that this run did not use. */
  save(prune: boolean): void {
    for (const name of this.#kept) {
      const outcome = this.#outcomes.get(name);
      if (this.#rendered.delete(name) && outcome && 'objects' in outcome) this.#cache?.write(name, outcome.objects);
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
  readonly #root: string;
  readonly #folder: string;

  constructor(root: string) {
    this.#root = root;
    this.#folder = path.join(root, '.fleet', 'helm');
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.#folder, name));
  }

  /** Nothing if the entry is missing, cut off or edited. */
  read(name: string): KubeObject[] | undefined {
    try {
      const { checksum, objects } = JSON.parse(fs.readFileSync(path.join(this.#folder, name), 'utf8'));
      return checksum === checksumOf(name, objects) ? objects : undefined;
    } catch {
      return undefined;
    }
  }

  write(name: string, objects: readonly KubeObject[]): void {
    const file = path.join(this.#folder, name);
    // Beside the folder, which is committed, so that a kill leaves nothing in it.
    const staged = `${this.#folder}.${process.pid}.new`;
    this.#change(name, () => {
      fs.mkdirSync(this.#folder, { recursive: true });
      try {
        fs.writeFileSync(staged, `${JSON.stringify({ checksum: checksumOf(name, objects), objects }, null, 2)}\n`);
        fs.renameSync(staged, file);
      } finally {
        fs.rmSync(staged, { force: true });
      }
    });
  }

  /** Deletes every other entry, and no file that is not one. */
  keepOnly(names: ReadonlySet<string>): void {
    if (!fs.existsSync(this.#folder)) return;
    for (const name of fs.readdirSync(this.#folder)) {
      if (ENTRY.test(name) && !names.has(name))
        this.#change(name, () => fs.rmSync(path.join(this.#folder, name), { force: true }));
    }
  }

  #change(name: string, step: () => void): void {
    refuseLinks(this.#root, `.fleet/helm/${name}`);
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
