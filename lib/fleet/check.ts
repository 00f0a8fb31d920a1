import { FleetError, failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import { readHeader } from '../formats/header';
import { readTrailers } from '../gate/approvals';
import { enforceGuard, givenGlobs } from '../gate/guard';
import { type ClusterLosses, findLosses } from '../gate/losses';
import { CommitBaseline } from '../output/commit-baseline';
import { type ChangeKind, type ClusterComparison, compareCluster, textsOf } from '../output/compare';
import { OutputFolder } from '../output/output-folder';
import { findCollisions } from '../output/writer';
import { loadProject } from '../project/load-project';
import { distOf, type Project } from '../project/project';
import type { ResolvedCluster } from '../resolve/model';
import { addChanges, type CheckOptions, type CheckResult, summarize, walkOutput } from './summary';

/** Says whether `dist/` is what a synth would write, and with `base` runs the deletion guard. It writes nothing. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  return checkProject(await loadProject(options.cwd), options);
}

/** `check`, for a project that is already loaded. */
export function checkProject(project: Project, options: CheckOptions): CheckResult {
  const globs = givenGlobs(options.allowDelete);
  const dist = new OutputFolder(distOf(project), project.root);
  const base = options.base === undefined ? undefined : CommitBaseline.at(dist.folder, options.base);
  const changes = new Map<string, ChangeKind>();
  const deadlines = new Map<string, number>();
  const losses: ClusterLosses[] = [];
  const collisions: Problem[] = [];

  const walked = walkOutput(project, options, base ? [dist, base] : [dist], ({ name, resolved, files }, { now }) => {
    const disk = dist.scan(name);
    const describe = (file: string): string => dist.describe(name, file);
    const comparison = compareCluster(name, disk.files, files, describe);
    addChanges(changes, comparison);
    for (const problem of findCollisions(comparison, disk, describe)) collisions.push(problem);
    if (resolved) addDeadlines(deadlines, comparison, resolved);
    if (base === undefined) return;
    const sinceBase = compareCluster(name, base.read(name, textsOf(files)), files, (file) => base.describe(name, file));
    const lost = findLosses(sinceBase, resolved, now);
    if (lost) losses.push(lost);
  });

  failOnErrors(collisions);
  if (base) enforceGuard(losses, project.fleet.guard, { globs }, () => readTrailers(base.folder, base.commit));

  for (const id of deadlines.keys()) changes.delete(id);
  if (deadlines.size > 0 && changes.size > 0) {
    // An expiry can take a namespace along, or change the instances that saw it through the fleet view.
    const firstDeadline = [...deadlines.values()].reduce((a, b) => Math.min(a, b));
    const earlier = changesAt(project, { ...options, now: new Date(firstDeadline - 1) }, dist) ?? changes;
    for (const id of changes.keys()) if (!earlier.has(id)) changes.delete(id);
  }
  return { upToDate: changes.size === 0, ...summarize(changes, walked), expired: [...deadlines.keys()].sort() };
}

/** Notes the instances that `dist/` holds with the very deadline that has now passed. */
function addDeadlines(deadlines: Map<string, number>, { former }: ClusterComparison, cluster: ResolvedCluster): void {
  const declared = new Map(cluster.expired.map(({ id, expiresAt }) => [id, Date.parse(expiresAt ?? '')]));
  for (const { id, text, source } of former) {
    const deadline = declared.get(id);
    if (deadline !== undefined && deadline === Date.parse(readHeader(text, source)?.expiresAt ?? '')) {
      deadlines.set(id, deadline);
    }
  }
}

/** What differs from `dist/` by another clock, or nothing if the fleet was not sound at that time. */
function changesAt(project: Project, options: CheckOptions, dist: OutputFolder): Map<string, ChangeKind> | undefined {
  const changes = new Map<string, ChangeKind>();
  try {
    walkOutput(project, options, [dist], ({ name, files }) => {
      const describe = (file: string): string => dist.describe(name, file);
      addChanges(changes, compareCluster(name, dist.read(name), files, describe));
    });
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return undefined;
    throw thrown;
  }
  return changes;
}
