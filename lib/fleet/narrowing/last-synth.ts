import * as fs from 'node:fs';
import * as path from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { sha256Hex } from '../../core/digest';
import { refuseLinks, replaceFile, succeeds } from '../../core/files';
import { areCurrent, type Reads } from '../../exec/read-log';
import { distOf, type LoadedCode, type Project, separableCodeOf } from '../../project/project';
import { changedAt, type Stamps, stampFile, stampSources, stampWholeFolder } from '../../project/stamps';
import type { Build } from '../build';
import type { ClusterSummary } from '../cluster-builder';
import { NARROWS_FROM_INSTANCES } from '../sizes';

const FOLDER = '.fleet/cache';
const FILE = `${FOLDER}/last-synth`;
/** Variables that a shell or npm changes from one command to the next, and the approvals and the clock. */
const PASSING = /^(?:_|PWD|OLDPWD|SHLVL|INIT_CWD|npm_.*|FLEET_(?:ALLOW_.*|NOW))$/;

/** What `dist/` was made from when it was last wholly up to date. Only edits read it. */
export interface LastSynth {
  /** The library, Node and the environment. */
  readonly surroundings: string;
  /** No instance expires or comes back in this span. */
  readonly span: readonly [from: number, until: number];
  readonly sources: Stamps;
  readonly reads: Reads;
  readonly chartCache: string;
  readonly clusters: ReadonlyMap<string, { readonly folder: string; readonly summary: ClusterSummary }>;
}

/** The record, if all but the sources is as it was then. */
export function readLastSynth(project: Project, now: Date): LastSynth | undefined {
  let last: LastSynth;
  try {
    last = deserialize(fs.readFileSync(path.join(project.root, FILE)));
    if (last.surroundings !== surroundings()) return undefined;
  } catch {
    return undefined;
  }
  const isCurrent =
    last.span[0] <= now.getTime() &&
    now.getTime() < last.span[1] &&
    areCurrent(last.reads) &&
    last.chartCache === stampChartCache(project) &&
    [...last.clusters].every(([name, { folder }]) => folder === stampCluster(project, name));
  return isCurrent ? last : undefined;
}

/**
 * Call it once a build of every cluster is written, under the lock. `earlier` is what its untouched clusters came from.
 * The sources that were not saved with it, from the project's overlay, must be older than the project.
 */
export function saveLastSynth(project: Project, build: Build, earlier?: LastSynth): void {
  const { root, leftAlone, overlay } = project;
  const code = separableCodeOf(project);
  if (code === undefined || leftAlone?.size || build.counts.instances < NARROWS_FROM_INSTANCES) return;
  const sources = stampSources(root, code.files);
  if (hasChangedWhileRead(sources, code, (file) => Boolean(overlay?.has(file)))) return;

  const clusters = [...build.summaries].map(([name, summary]) => {
    const folder = (build.isUntouched(name) && earlier?.clusters.get(name)?.folder) || stampCluster(project, name);
    const charts = new Map([...summary.charts.keys()].map((entry) => [entry, undefined]));
    return [name, { folder, summary: { ...summary, charts } }] as const;
  });
  const last: LastSynth = {
    surroundings: surroundings(),
    span: spanOf(build),
    sources,
    reads: code.reads,
    chartCache: stampChartCache(project),
    clusters: new Map(clusters),
  };
  // Without it, the next edit only takes longer.
  succeeds(() => {
    refuseLinks(root, FILE);
    replaceFile(path.join(root, FOLDER, '.gitignore'), '*\n', { flush: false });
    fs.writeFileSync(path.join(root, FILE), serialize(last));
  });
}

function hasChangedWhileRead(sources: Stamps, { since }: LoadedCode, isSaved: (file: string) => boolean): boolean {
  return [...sources].some(([file, stamp]) => changedAt(stamp) >= since && !isSaved(file));
}

function spanOf({ fleet }: Build): LastSynth['span'] {
  let [from, until] = [-Infinity, Infinity];
  for (const { instances, expired } of fleet.clusters) {
    for (const { expiresAt } of expired) from = Math.max(from, Date.parse(expiresAt as string));
    for (const { expiresAt } of instances) if (expiresAt) until = Math.min(until, Date.parse(expiresAt));
  }
  return [from, until];
}

function surroundings(): string {
  const variables = Object.entries(process.env).filter(([name]) => !PASSING.test(name));
  return sha256Hex(JSON.stringify([stampFile(__filename), process.version, variables.sort()]));
}

function stampCluster(project: Project, cluster: string): string {
  return stampWholeFolder(path.join(distOf(project), cluster));
}

function stampChartCache({ root }: Project): string {
  return stampWholeFolder(path.join(root, '.fleet', 'helm'));
}
