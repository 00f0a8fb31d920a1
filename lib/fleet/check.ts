import { FleetError, failOnErrors } from '../core/errors';
import type { Problem } from '../core/problem';
import { readHeader } from '../formats/header';
import type { ApprovalOptions } from '../gate/approvals';
import { commitBaseline } from '../gate/baselines';
import { enforce } from '../gate/verdict';
import { CommittedOutput } from '../output/committed-output';
import type { ClusterComparison } from '../output/compare';
import { OutputFolder } from '../output/output-folder';
import { loadProject } from '../project/load-project';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { distOf, type Project } from '../project/project';
import type { ResolvedCluster } from '../resolve/model';
import { Build, type BuildOptions } from './build';
import { GateRun } from './gate-run';
import { ChangedIds, type OutputSummary } from './summary';

export interface CheckOptions extends CommandOptions, ClusterSelection, ApprovalOptions {
  /** A git ref. The gate then runs against the `dist/` of that commit. */
  readonly base?: string;
}

export interface CheckResult extends OutputSummary {
  readonly upToDate: boolean;
  /** Instances that have expired since the last synth. They are not in `removed`, and leave `upToDate` true. */
  readonly expired: readonly string[];
}

export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  return checkProject(await loadProject(options.cwd, { now: options.now }), { ...options, triesWorkingCopies: true });
}

/** `check`, for a project that is already loaded. */
export function checkProject(project: Project, options: CheckOptions & BuildOptions): CheckResult {
  const dist = new OutputFolder(distOf(project), project.root);
  const base =
    options.base === undefined ? undefined : commitBaseline(CommittedOutput.at(dist.folder, options.base), dist);
  const build = new Build(project, { ...options, needsOnlyFiles: true }, [...dist.clusters, ...(base?.clusters ?? [])]);
  const changed = new ChangedIds();
  const deadlines = new Map<string, number>();
  const gate = base && new GateRun(project, build, base, options);
  const collisions: (readonly Problem[])[] = [];

  dist.readingAhead(build.toReadAhead, () => {
    for (const output of build.outputs()) {
      const { name, files, cluster } = output;
      const comparison = dist.compare(name, files);
      changed.add(comparison);
      collisions.push(comparison.collisions);
      if (cluster) addDeadlines(deadlines, comparison, cluster);
      if (base && comparison.collisions.length === 0) gate?.judge(output, base.compare(name, files, comparison.disk));
    }
  });

  failOnErrors(collisions.flat());
  if (gate) enforce(gate.verdict());

  for (const id of deadlines.keys()) changed.delete(id);
  if (deadlines.size > 0 && changed.size > 0) {
    // An expiry can take a namespace along, or change the instances that saw it through the fleet view.
    const firstDeadline = [...deadlines.values()].reduce((a, b) => Math.min(a, b));
    const earlier = changedAt(project, { ...options, now: new Date(firstDeadline - 1) }, dist) ?? changed;
    for (const id of changed.keys()) if (!earlier.has(id)) changed.delete(id);
  }
  return { upToDate: changed.size === 0, ...changed.summarize(build), expired: [...deadlines.keys()].sort() };
}

/** Notes the expired instances that `dist/` holds with the same deadline as the sources. */
function addDeadlines(deadlines: Map<string, number>, { former }: ClusterComparison, cluster: ResolvedCluster): void {
  const declared = new Map(cluster.expired.map(({ id, expiresAt }) => [id, Date.parse(expiresAt ?? '')]));
  for (const { id, text, source } of former) {
    const deadline = declared.get(id);
    if (deadline !== undefined && deadline === Date.parse(readHeader(text, source)?.expiresAt ?? '')) {
      deadlines.set(id, deadline);
    }
  }
}

/** What differs from `dist/` at the time in the options, or nothing if the fleet was not valid then. */
function changedAt(project: Project, options: CheckOptions, dist: OutputFolder): ChangedIds | undefined {
  const changed = new ChangedIds();
  try {
    const build = new Build(project, options, dist.clusters);
    for (const { name, files } of build.outputs()) changed.add(dist.compare(name, files));
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return undefined;
    throw thrown;
  }
  return changed;
}
