import { FleetChecks } from '../check';
import { type CustomKinds, customKindsOf } from '../check/missing-crds';
import type { KeptCharts } from '../constructs/helm/chart-store';
import { hasErrors, type Problem } from '../core/problem';
import type { FactsByUnit } from '../delivery/sync-objects';
import type { OutputFile, RenderedCluster } from '../render/model';
import { outputFiles } from '../render/output-files';
import { renderCluster } from '../render/render-cluster';
import type { RenderRun } from '../render/render-run';
import type { ViewUses } from '../render/view-use';
import { withoutAcknowledged } from '../resolve/acknowledged';
import type { ResolvedCluster } from '../resolve/model';

/**
 * All that the rest of a build takes from a cluster, apart from its files. It is plain data, so it can come from
 * another thread or from an earlier synth.
 */
export interface ClusterSummary {
  readonly problems: readonly Problem[];
  readonly isValid: boolean;
  readonly instances: number;
  readonly objects: number;
  /** For the hub that holds its sync objects. */
  readonly units: FactsByUnit | undefined;
  readonly customKinds: CustomKinds;
  readonly charts: KeptCharts;
  readonly view: ViewUses;
}

export interface BuiltCluster {
  readonly summary: ClusterSummary;
  readonly files: readonly OutputFile[];
  /** Absent if another thread rendered it. */
  readonly rendered?: RenderedCluster;
}

/** Renders and checks one cluster at a time. */
export class ClusterBuilder {
  readonly checks: FleetChecks;

  constructor(
    private readonly run: RenderRun,
    private readonly onInstance?: () => void,
  ) {
    this.checks = new FleetChecks(run);
  }

  build(cluster: ResolvedCluster): Required<BuiltCluster> {
    const { run } = this;
    const ofRender: Problem[] = [];
    const fromTemplates = renderCluster(cluster, run, ofRender, this.onInstance);
    const rendered = run.hooks.amend?.(fromTemplates) ?? fromTemplates;
    const files = outputFiles(rendered, ofRender);
    const problems = [...ofRender, ...this.checks.checkCluster(rendered, files, hasErrors(ofRender))];
    const summary = {
      problems: withoutAcknowledged(problems, run.fleet, cluster.name),
      isValid: !hasErrors(problems),
      instances: rendered.instances.length,
      objects: files.reduce((sum, file) => sum + file.objects.length, 0),
      units: run.unitFacts.get(cluster.name),
      customKinds: customKindsOf(rendered, run),
      charts: run.includes.charts.takeKept(),
      view: run.view.soFar(),
    };
    return { summary, files, rendered };
  }

  /** Leaves the run as if it had built a cluster that was built elsewhere. */
  adopt(cluster: string, { units, charts, view }: ClusterSummary): void {
    if (units !== undefined) this.run.unitFacts.set(cluster, units);
    this.run.includes.charts.adopt(charts);
    this.run.view.add(view);
  }
}
