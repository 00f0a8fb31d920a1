import { failOnErrors } from '../core/errors';
import { hasErrors, type Problem } from '../core/problem';
import { notingReads } from '../exec/read-log';
import type { KubeObject } from '../kubernetes/objects';
import type { ClusterSelection, CommandOptions } from '../project/options';
import { type Project, separableCodeOf } from '../project/project';
import { resolveProject } from '../project/resolve-project';
import { selectClusters } from '../project/select';
import type { OutputFile, RenderedCluster } from '../render/model';
import { RenderRun } from '../render/render-run';
import { withoutAcknowledged } from '../resolve/acknowledged';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { ClusterBuilder, type ClusterSummary } from './cluster-builder';
import { IgnoredFiles } from './ignored-files';
import { type ThreadPlan, threadsFor } from './sizes';
import { RenderThreads } from './threads/render-threads';
import { checkWorkingCopies } from './working-copies';

export interface BuildOptions extends CommandOptions, ClusterSelection {
  /** Also reports the errors of working copies that no instance runs. */
  readonly triesWorkingCopies?: boolean;
  /** The caller does not read `rendered` of `outputs()`, so a large fleet's clusters may be rendered on other threads. */
  readonly needsOnlyFiles?: boolean;
  /** Clusters that are known to be up to date in `dist/`. They count, but are neither rendered nor yielded. */
  readonly untouched?: ReadonlyMap<string, ClusterSummary> | undefined;
}

/** The files that a cluster's folder should hold. A cluster that has left the fleet has only its name. */
export interface ClusterOutput {
  readonly name: string;
  readonly files: readonly OutputFile[];
  readonly cluster?: ResolvedCluster;
  /** It may be absent with `needsOnlyFiles`. */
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
  /** The selected clusters and instances so far, and the objects that were checked. */
  readonly counts = { clusters: 0, instances: 0, objects: 0 };
  /** By cluster, as far as they have been built. */
  readonly summaries = new Map<string, ClusterSummary>();
  /** The clusters that it will yield, in that order. */
  private readonly toYield: readonly ResolvedCluster[];
  readonly threads: ThreadPlan;
  /** Set once the last cluster has been read. */
  warnings: readonly Problem[] = [];
  private readonly run: RenderRun;
  private readonly builder: ClusterBuilder;
  private readonly selected: ReadonlySet<ResolvedCluster>;
  private readonly ordered: readonly ResolvedCluster[];
  private readonly progress = { task: 'Rendering', done: 0, total: 0 };

  /** `formerClusters` are those of a baseline. The options may name them even if they have left the fleet. */
  constructor(
    private readonly project: Project,
    private readonly options: BuildOptions,
    private readonly formerClusters: readonly string[] = [],
  ) {
    this.fleet = resolveProject(project, options);
    this.run = new RenderRun(this.fleet, project.hooksFor?.(this.fleet));
    this.builder = new ClusterBuilder(this.run, () => this.advance(1));
    this.selected = new Set(selectClusters(this.fleet, options, formerClusters));
    this.ordered = hubsAfterMembers(this.builder.checks.needsEveryCluster ? this.fleet.clusters : [...this.selected]);
    const toRender = this.ordered.filter(({ name }) => !this.isUntouched(name));
    this.run.clustersAhead = toRender;
    this.toYield = toRender.filter((cluster) => this.selected.has(cluster));
    this.progress.total = toRender.reduce((sum, cluster) => sum + cluster.instances.length, 0);
    this.threads = threadsFor(this.progress.total);
  }

  /** Yields each selected cluster. After an error it yields no more, but checks the rest and throws all problems. */
  clusters(): Generator<Required<ClusterOutput>> {
    return this.built(false) as Generator<Required<ClusterOutput>>;
  }

  private *built(needsOnlyFiles: boolean): Generator<ClusterOutput & { readonly cluster: ResolvedCluster }> {
    const { fleet, counts, options, builder, selected, summaries } = this;
    const problems = [fleet.problems, builder.checks.checkDefinitions()];
    let isValid = !problems.some(hasErrors);
    const threads = isValid && needsOnlyFiles ? this.startThreads() : undefined;
    const reads = this.project.code?.reads;
    try {
      for (const cluster of this.ordered) {
        const { name } = cluster;
        const known = options.untouched?.get(name);
        if (known) builder.adopt(name, known);
        const built = known ? undefined : notingReads(reads, () => (threads ?? builder).build(cluster));
        const summary = (known ?? built?.summary) as ClusterSummary;
        if (built && !built.rendered) this.advance(cluster.instances.length);
        summaries.set(name, summary);
        problems.push(summary.problems);
        isValid &&= summary.isValid;
        counts.objects += summary.objects;
        if (!isValid || !selected.has(cluster)) continue;
        counts.clusters++;
        counts.instances += summary.instances;
        if (built)
          yield { name, cluster, files: built.files, rendered: built.rendered, installed: this.installedOn(name) };
      }
    } finally {
      threads?.stop();
    }
    const customKinds = new Map([...summaries].map(([name, summary]) => [name, summary.customKinds]));
    if (isValid) problems.push(builder.checks.checkFleet(customKinds));
    if (isValid && options.triesWorkingCopies) problems.push(checkWorkingCopies(this.run, [...selected]));

    const distinct = withoutRepeats(withoutAcknowledged(problems.flat(), fleet));
    failOnErrors(distinct);
    this.warnings = distinct;
  }

  /** Yields each selected cluster, and then each selected one that has left the fleet. No ignore rule may hide them. */
  *outputs(): Generator<ClusterOutput> {
    const ignored = new IgnoredFiles(this.project, this.fleet);
    for (const output of this.built(Boolean(this.options.needsOnlyFiles))) {
      yield output;
      ignored.add(output.cluster, output.files);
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

  isUntouched(cluster: string): boolean {
    return Boolean(this.options.untouched?.has(cluster));
  }

  installedOn(cluster: string): KubeObject[] {
    return this.run.installedOn(cluster);
  }

  /** The clusters whose folders in `dist/` are worth reading on another thread. */
  get toReadAhead(): string[] {
    return this.threads.forDisk ? this.toYield.map(({ name }) => name) : [];
  }

  /** Unused charts are pruned only after a build of every cluster. */
  saveChartCache(): void {
    this.run.includes.charts.save({ prune: selectsAllClusters(this.options) });
  }

  /** A policy over the whole fleet needs every object in one place. */
  private startThreads(): RenderThreads | undefined {
    const { project, builder, threads, fleet, toYield } = this;
    const code = separableCodeOf(project);
    if (builder.checks.needsEveryCluster || code === undefined || threads.rendering === 1) return undefined;
    return new RenderThreads(threads.rendering - 1, code, project, fleet, toYield, builder);
  }

  private advance(instances: number): void {
    this.progress.done += instances;
    this.options.onProgress?.({ ...this.progress });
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
