import type { ClusterView } from '../../config/context';
import type { Instance } from '../../config/instance';
import type { Wave } from '../../config/template';
import { isMap, ownValue, type StringMap } from '../../core/data';
import { sha256 } from '../../core/digest';
import { parseDuration } from '../../core/duration';
import { type Problem, warning } from '../../core/problem';
import { parseWindow } from '../../core/time-window';
import { matches } from '../../kubernetes/selector';
import { tryParseSelector } from '../../kubernetes/settings';
import { usableItems } from '../definitions';
import type { ResolvedCluster } from '../model';
import { HEAD, rolloutFileOf } from '../releases/names';
import type { ResolvedWave, Rollout, Stage } from './model';

/** A setting that its schema reports gets its default, so that the instances can still be checked. */
export function readWaves(waves: readonly Wave[] | undefined): ResolvedWave[] {
  return usableItems(waves, isMap).map(({ name, where, percent, follow, soak, ...checks }) => ({
    name,
    selector: tryParseSelector(where) ?? [],
    percent: percent ?? 100,
    followsHead: follow === 'head',
    soakMs: (typeof soak === 'string' && parseDuration(soak)) || 0,
    tolerate: checks.tolerate ?? 0,
    windows: [checks.window ?? []].flat().flatMap((text) => parseWindow(String(text)) ?? []),
    verify: [checks.verify ?? []].flat(),
    rollsBack: checks.onFailure === 'rollback',
  }));
}

/** From 0 up to 100. It can never change, since instances would move between waves. */
export function percentileOf(template: string, name: string): number {
  return (sha256(`${template}/${name}`).readUInt32BE(0) / 2 ** 32) * 100;
}

/** The version that an instance renders from, or nothing if it is in no wave. */
export function stageOf(
  rollout: Rollout,
  instance: Instance,
  cluster: ClusterView,
  labels: StringMap,
): Stage | undefined {
  const { waves, hasWaves, state, pinned } = rollout;
  const wave = waves.find(
    ({ selector, percent }) =>
      matches(selector, cluster.labels, labels) &&
      (percent === 100 || percentileOf(instance.template, instance.name) < percent),
  );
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

/**
 * Whether an instance runs a release of the first format. That was frozen before a template's mistakes were refused,
 * and nobody can correct it, so it must go on giving what it gave.
 */
export function predatesChecks({ frozenFolder, release = HEAD, rollout }: Stage): boolean {
  return frozenFolder !== undefined && rollout.pinned.get(release)?.defaults === undefined;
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
