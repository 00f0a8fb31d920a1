import { checkClusterObjects } from '../check/check-objects';
import { checkSplicedText } from '../check/spliced-text';
import type { Problem } from '../core/problem';
import { renderInstances } from '../render/render-cluster';
import { RenderRun } from '../render/render-run';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { HEAD } from '../resolve/releases/names';
import type { Rollout } from '../resolve/rollout/model';

/**
 * The errors of each working copy that no instance runs, which a build therefore never renders. It is tried on the
 * instances that its next release would reach first. A synth does not ask, so that it cannot block a rollback.
 */
export function checkWorkingCopies({ fleet, hooks }: RenderRun, selected: readonly ResolvedCluster[]): Problem[] {
  const tried = new Set([...fleet.rollouts.values()].flatMap((rollout) => firstToChange(rollout, fleet)));
  const run = new RenderRun(fleet, { resolvers: hooks.resolvers });
  return selected.flatMap((cluster) => {
    const instances = cluster.instances.filter((one) => tried.has(one)).map(onWorkingCopy);
    if (instances.length === 0) return [];
    const problems: Problem[] = [];
    const rendered = { cluster, instances: renderInstances({ ...cluster, instances }, run, problems), shared: [] };
    return [...problems, ...checkClusterObjects(rendered, run), ...checkSplicedText(rendered, run)]
      .filter(({ severity }) => severity === 'error')
      .map((problem) => ({ ...problem, message: `with the template's working copy: ${problem.message}` }));
  });
}

function firstToChange(rollout: Rollout, { clusters }: ResolvedFleet): PlacedInstance[] {
  if (rollout.state === undefined) return [];
  const all = clusters.flatMap(({ instances }) => instances.filter(({ stage }) => stage.rollout === rollout));
  if (all.some(({ stage }) => stage.frozenFolder === undefined)) return [];
  const free = all.filter(({ stage }) => !stage.isHeld);
  const byWave = rollout.waves.map(({ name }) => free.filter(({ stage }) => (stage.wave ?? name) === name));
  return byWave.find((instances) => instances.length > 0) ?? all;
}

export function onWorkingCopy(placed: PlacedInstance): PlacedInstance {
  const { template } = placed.stage.rollout;
  return { ...placed, template, stage: { ...placed.stage, template, release: HEAD, frozenFolder: undefined } };
}
