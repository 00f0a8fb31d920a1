import { FleetChecks } from '../check';
import { failOnErrors } from '../core/errors';
import { hasErrors, type Problem } from '../core/problem';
import type { KubeObject } from '../kubernetes/objects';
import type { ClusterSelection, CommandOptions } from '../project/options';
import type { Project } from '../project/project';
import { resolveProject } from '../project/resolve-project';
import { selectClusters } from '../project/select';
import type { OutputFile, RenderedCluster } from '../render/model';
import { outputFiles } from '../render/output-files';
import { renderCluster } from '../render/render-cluster';
import { RenderRun } from '../render/render-run';
import { withoutAcknowledged } from '../resolve/acknowledged';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { IgnoredFiles } from './ignored-files';
import { checkWorkingCopies } from './working-copies';

export interface BuildOptions extends CommandOptions, ClusterSelection {
  /** Also reports the errors of working copies that no instance runs. */
  readonly triesWorkingCopies?: boolean;
}

/** The files that a cluster's folder should hold. A cluster that has left the fleet has none, and is not rendered. */
export interface ClusterOutput {
  readonly name: string;
  readonly files: readonly OutputFile[];
  readonly rendered?: RenderedCluster;
  /** What it has besides its files: the fleet's CRDs, and the objects that were saved from it. */
  readonly installed?: readonly KubeObject[];
}

/**
 * One run of resolving, rendering and checking a fleet. It yields a cluster at a time, so that only one is in memory.
 * Always read its clusters to the end: that is when the errors are thrown.
 */
export class Build {
  readonly fleet: ResolvedFleet;
  /** The clusters and instances that were yielded so far, and the objects that were checked. */
  readonly counts = { clusters: 0, instances: 0, objects: 0 };
  /** Set once the last cluster has been read. */
  warnings: readonly Problem[] = [];
  private readonly run: RenderRun;

  /** `formerClusters` are those of a baseline. The options may name them even if they have left the fleet. */
  constructor(
    private readonly project: Project,
    private readonly options: BuildOptions,
    private readonly formerClusters: readonly string[] = [],
  ) {
    this.fleet = resolveProject(project, options);
    this.run = new RenderRun(this.fleet, project.hooksFor?.(this.fleet));
  }

  /** Yields each selected cluster. After an error it yields no more, but checks the rest and throws all problems. */
  *clusters(): Generator<Required<ClusterOutput>> {
    const { fleet, counts, options } = this;
    const selected = new Set(selectClusters(fleet, options, this.formerClusters));
    const checks = new FleetChecks(this.run);
    const clusters = hubsAfterMembers(checks.needsEveryCluster ? fleet.clusters : [...selected]);
    const problems = [fleet.problems, checks.checkDefinitions()];
    let isValid = !problems.some(hasErrors);

    const total = clusters.reduce((sum, cluster) => sum + cluster.instances.length, 0);
    let done = 0;
    const onInstance = (): void => options.onProgress?.({ task: 'Rendering', done: ++done, total });

    for (const cluster of clusters) {
      const ofRender: Problem[] = [];
      const fromTemplates = renderCluster(cluster, this.run, ofRender, onInstance);
      const rendered = this.run.hooks.amend?.(fromTemplates) ?? fromTemplates;
      const files = outputFiles(rendered, ofRender);
      const ofChecks = checks.checkCluster(rendered, files, hasErrors(ofRender));
      problems.push(withoutAcknowledged([...ofRender, ...ofChecks], fleet, cluster.name));
      isValid &&= !hasErrors(ofRender) && !hasErrors(ofChecks);
      for (const file of files) counts.objects += file.objects.length;
      if (!isValid || !selected.has(cluster)) continue;
      counts.clusters++;
      counts.instances += rendered.instances.length;
      yield { name: cluster.name, files, rendered, installed: this.run.installedOn(cluster.name) };
    }
    if (isValid) problems.push(checks.checkFleet());
    if (isValid && options.triesWorkingCopies) problems.push(checkWorkingCopies(this.run, [...selected]));

    const distinct = withoutRepeats(withoutAcknowledged(problems.flat(), fleet));
    failOnErrors(distinct);
    this.warnings = distinct;
  }

  /** Yields each selected cluster, and then each selected one that has left the fleet. No ignore rule may hide them. */
  *outputs(): Generator<ClusterOutput> {
    const ignored = new IgnoredFiles(this.project, this.fleet);
    for (const output of this.clusters()) {
      yield output;
      ignored.add(output.rendered.cluster, output.files);
    }
    failOnErrors(ignored.problems());
    const { clusters: names = [], where } = this.options;
    // A cluster that is gone has no labels for a selector to pick.
    if (where?.trim()) return;
    const current = new Set(this.fleet.clusters.map(({ name }) => name));
    for (const name of [...new Set(this.formerClusters)].sort()) {
      if (!current.has(name) && (names.length === 0 || names.includes(name))) yield { name, files: [] };
    }
  }

  /** Builds every cluster and keeps none. Gives the warnings. */
  validate(): readonly Problem[] {
    for (const _cluster of this.clusters());
    return this.warnings;
  }

  /** Unused charts are pruned only after a build of every cluster. */
  saveChartCache(): void {
    this.run.includes.charts.save({ prune: selectsAllClusters(this.options) });
  }
}

export function selectsAllClusters({ clusters, where }: ClusterSelection): boolean {
  return !clusters?.length && !where?.trim();
}

/** A hub needs what its members render, and would otherwise render them a second time. */
function hubsAfterMembers(clusters: readonly ResolvedCluster[]): ResolvedCluster[] {
  const lastMembers = new Map(
    clusters.map(({ name, delivery }, index) => [delivery?.host !== name && delivery?.host, index + 0.5]),
  );
  const places = new Map(clusters.map(({ name }, index) => [name, Math.max(index, lastMembers.get(name) ?? 0)]));
  const placeOf = ({ name }: ResolvedCluster): number => Number(places.get(name));
  return clusters.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** The fleet view repeats an instance's problems for every template that asks for its values. */
function withoutRepeats(problems: readonly Problem[]): Problem[] {
  const keyOf = ({ instance, object, field, file, line, message }: Problem): string =>
    [instance, object, field, file, line, message].join('\n');
  return [...new Map(problems.map((problem) => [keyOf(problem), problem])).values()];
}
