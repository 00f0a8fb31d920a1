import { compareText } from '../../core/data';
import type { ClusterOutput } from '../../fleet/build';
import type { Judged } from '../../fleet/gate-run';
import { idsIn, type OutputSummary } from '../../fleet/summary';
import type { Compared } from '../../gate/baselines';
import { pairObjects } from '../../gate/pair-objects';
import type { GuardVerdict } from '../../gate/verdict';
import { changesOf } from '../../output/compare';
import { ChangeGrouper } from './changes/group-changes';
import { planCluster } from './changes/plan-cluster';
import { StageTally } from './changes/plan-stages';
import { fateFinder, removalsOf } from './changes/removals';
import type { PlanHazard, PlanRemoval, PlanResult } from './model';

/** A plan without the parts that have to bundle templates. */
export type Planned = Omit<PlanResult, 'unreleased' | 'rollouts'>;

/** Gathers a plan, a cluster at a time. */
export class Planner {
  private readonly tally = new StageTally();
  private readonly restarts = new Map<string, readonly string[]>();
  private readonly removals: PlanRemoval[] = [];
  private readonly hazards: PlanHazard[] = [];

  constructor(
    private readonly root: string,
    private readonly grouper = new ChangeGrouper(),
  ) {}

  add({ name, rendered }: ClusterOutput, compared: Compared, { change, found }: Judged): void {
    const { pairs } = compared.whole.former === compared.former ? change : pairObjects(compared);
    const changed = changesOf(compared);
    for (const { instance } of rendered?.instances ?? [])
      this.tally.add(instance, changed.get(instance.id) === 'changed');
    const fateOf = fateFinder(change);
    for (const removal of removalsOf(change, fateOf)) this.removals.push(removal);
    const planned = planCluster({ ...compared, pairs, fateOf }, found.findings, rendered, this.grouper, this.root);
    for (const hazard of planned.hazards) this.hazards.push(hazard);
    if (planned.restarts.length > 0) this.restarts.set(name, planned.restarts);
  }

  result(summary: OutputSummary, guard: GuardVerdict): Planned {
    const restarted = [...this.restarts.values()].flat();
    return {
      upToDate: idsIn(summary).length === 0,
      ...summary,
      restarts: restarted.length,
      restartsByCluster: Object.fromEntries([...this.restarts].map(([name, ids]) => [name, ids.length])),
      restarted: [...new Set(restarted)].sort(),
      removals: this.removals.sort((a, b) => compareText(a.instance, b.instance)),
      hazards: this.hazards.sort((a, b) => compareText(a.instance, b.instance)),
      guard,
      ...this.grouper.groups(),
      stages: this.tally.stages(),
      ignoredValues: this.tally.ignoredValues(),
    };
  }
}
