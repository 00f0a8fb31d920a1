import { compareText } from '../../core/data';
import type { Problem } from '../../core/problem';
import type { ClusterOutput } from '../../fleet/build';
import type { Judged } from '../../fleet/gate-run';
import { ChangedIds, idsIn, type OutputSummary } from '../../fleet/summary';
import type { Compared } from '../../gate/baselines';
import { pairObjects } from '../../gate/pair-objects';
import type { GuardVerdict } from '../../gate/verdict';
import type { Project } from '../../project/project';
import { rewritten } from '../../secrets/values';
import { ChangeGrouper } from './changes/group-changes';
import { withOwnFiles } from './changes/own-files';
import { type Hide, planCluster } from './changes/plan-cluster';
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
  private readonly hideById = new Map<string, Hide>();
  /** With the hand-written ones, which a synth does not count. */
  private readonly changed = new ChangedIds();

  constructor(
    private readonly project: Project,
    private readonly grouper = new ChangeGrouper(),
  ) {}

  add({ name, cluster, rendered }: ClusterOutput, compared: Compared, { change, found }: Judged): void {
    const files = withOwnFiles(compared, cluster !== undefined);
    const { pairs } = compared.whole.former === files.former ? change : pairObjects(files);
    this.changed.add(files);
    for (const { instance } of rendered?.instances ?? [])
      this.tally.add(instance, this.changed.get(instance.id) === 'changed');
    const fateOf = fateFinder(change);
    for (const removal of removalsOf(change, fateOf)) this.removals.push(removal);
    const planned = planCluster({ ...files, pairs, fateOf }, found.findings, rendered, this.grouper, this.project);
    for (const [id, hide] of planned.hideById) this.hideById.set(id, hide);
    for (const hazard of planned.hazards) this.hazards.push(hazard);
    if (planned.restarts.length > 0) this.restarts.set(name, planned.restarts);
  }

  result(generated: OutputSummary, guard: GuardVerdict): Planned {
    const summary = { ...generated, shared: this.changed.shared() };
    const restarted = [...this.restarts.values()].flat();
    return {
      upToDate: idsIn(summary).length === 0,
      ...summary,
      restarts: restarted.length,
      restartsByCluster: Object.fromEntries([...this.restarts].map(([name, ids]) => [name, ids.length])),
      restarted: [...new Set(restarted)].sort(),
      removals: this.removals.sort((a, b) => compareText(a.instance, b.instance)),
      hazards: this.hazards.sort((a, b) => compareText(a.instance, b.instance)),
      guard: { ...guard, problems: guard.problems.map((problem) => this.withoutSecrets(problem)) },
      ...this.grouper.groups(),
      stages: this.tally.stages(),
      ignoredValues: this.tally.ignoredValues(),
    };
  }

  private withoutSecrets(problem: Problem): Problem {
    const hide = this.hideById.get(problem.instance ?? '');
    return hide ? rewritten(problem, hide) : problem;
  }
}
