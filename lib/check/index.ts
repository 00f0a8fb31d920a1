import { hasErrors, type Problem } from '../core/problem';
import type { OutputFile, RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';
import { checkClusterObjects } from './check-objects';
import { checkCollisions, checkExclusiveNames } from './collisions';
import { checkDeliveredFiles, checkDeliveries } from './delivery';
import { checkHealthKinds } from './health-kinds';
import { checkIsolation } from './isolation';
import { type CustomKinds, checkMissingCrds } from './missing-crds';
import { checkCycles, checkNeedsArePresent } from './needs';
import { PolicyRun } from './policies';
import { checkSplicedText } from './spliced-text';

type DefinitionCheck = (fleet: ResolvedFleet) => Problem[];
type ClusterCheck = (rendered: RenderedCluster, run: RenderRun, files: readonly OutputFile[]) => Problem[];

/** They run once, before anything is rendered. */
const DEFINITION_CHECKS: readonly DefinitionCheck[] = [checkExclusiveNames, checkDeliveries, checkNeedsArePresent];

/** They run on each rendered cluster. */
const CLUSTER_CHECKS: readonly ClusterCheck[] = [
  checkClusterObjects,
  checkSplicedText,
  checkCollisions,
  checkDeliveredFiles,
  checkCycles,
  checkIsolation,
  checkHealthKinds,
];

/** Every check of one build: the built-in ones, and then the user's policies. */
export class FleetChecks {
  private readonly policies: PolicyRun;

  constructor(private readonly run: RenderRun) {
    this.policies = new PolicyRun(run.fleet);
  }

  /** Whether the clusters that were not selected must be rendered too. */
  get needsEveryCluster(): boolean {
    return this.policies.needsEveryCluster;
  }

  checkDefinitions(): Problem[] {
    return [...DEFINITION_CHECKS.flatMap((check) => check(this.run.fleet)), ...this.policies.unusedExemptions()];
  }

  /** Policies may rely on valid objects, so they see only a cluster that rendered and passed without an error. */
  checkCluster(rendered: RenderedCluster, files: readonly OutputFile[], hasRenderErrors: boolean): Problem[] {
    const stored = new Set(
      rendered.instances.filter(({ instance }) => instance.stored).map(({ instance }) => instance.id),
    );
    const counts = ({ instance }: Problem): boolean => !stored.has(instance ?? '');
    const problems = CLUSTER_CHECKS.flatMap((check) => check(rendered, this.run, files)).filter(counts);
    if (hasRenderErrors || hasErrors(problems)) return problems;
    return [...problems, ...this.policies.checkCluster(rendered).filter(counts)];
  }

  /** Call it last, and only if no cluster had an error. */
  checkFleet(customKinds: ReadonlyMap<string, CustomKinds>): Problem[] {
    return [...checkMissingCrds(customKinds, this.run), ...this.policies.checkFleet()];
  }
}
