import type { ClusterView } from '../../config/context';
import type { Instance } from '../../config/instance';
import { ownValue, type StringMap } from '../../core/data';
import { type Problem, warning } from '../../core/problem';
import type { ResolvedCluster } from '../model';
import { HEAD, rolloutFileOf } from '../releases/names';
import type { Rollout, Stage } from './model';
import { waveOf } from './waves';

/** The version that an instance renders from, or nothing if it is in no wave. */
export function stageOf(
  rollout: Rollout,
  instance: Instance,
  cluster: ClusterView,
  labels: StringMap,
): Stage | undefined {
  const { waves, hasWaves, state, pinned } = rollout;
  const wave = waveOf(waves, instance, cluster.labels, labels);
  if (wave === undefined) return undefined;
  const hold = state && ownValue(state.holds, `${cluster.name}/${instance.template}/${instance.name}`);
  const release = state && ((hold ?? ownValue(state.waves, wave.name))?.release ?? HEAD);
  const loaded = release === undefined ? undefined : pinned.get(release);
  return {
    wave: hasWaves ? wave.name : undefined,
    release,
    isHeld: hold !== undefined,
    template: loaded?.template ?? rollout.template,
    frozenFolder: loaded?.folder,
    rollout,
  };
}

/** A hold that outlives its instance would catch whatever takes that name next. */
export function staleHolds(rollouts: Iterable<Rollout>, clusters: readonly ResolvedCluster[]): Problem[] {
  return [...rollouts].flatMap(({ template, state }) =>
    Object.keys(state?.holds ?? {}).flatMap((id) => {
      const { instances = [], expired = [] } = clusters.find(({ name }) => id.startsWith(`${name}/`)) ?? {};
      if ([instances, expired].some((list) => list.some((one) => one.id === id))) return [];
      const details = { file: rolloutFileOf(template.name), hint: `Run "cdk8s-fleet unhold ${id}".` };
      return [warning(`${id} is held, and is not in the fleet`, details)];
    }),
  );
}
