import { formatTimestamp } from '../../core/time';
import { releaseNumber } from '../../resolve/releases/names';
import type { Standing, WaveStanding } from './rollout-status';

/** What a promotion waits for. */
export interface Wait {
  readonly reason: string;
  /** When it ends by itself, if that is known. */
  readonly until?: string;
  readonly hint?: string;
}

/** The newest release going to one more wave. */
export interface Step {
  readonly release: string;
  readonly wave: WaveStanding;
  /** The nearest earlier wave that has instances, whose health decides. */
  readonly witness: WaveStanding | undefined;
  /** What stands in the way before any cluster is asked. */
  readonly obstacle: Wait | undefined;
}

/** The next promotion, or else why there is none. */
export function nextStep(standing: Standing): Step | string {
  const { template, hasWaves, state, releases, waves } = standing;
  const release = releases.at(-1);
  const freeze = `"cdk8s-fleet release ${template}"`;
  if (release === undefined && !hasWaves) return 'it has no waves, so a change reaches every instance at once';
  if (release === undefined) return `it has no release. Run ${freeze}`;
  if (state.rolledBack.includes(release)) return `${release} was rolled back. Fix the template, and run ${freeze}`;
  const index = waves.findIndex(({ pin }) => pin && releaseNumber(pin.release) < releaseNumber(release));
  const wave = waves[index];
  if (wave === undefined) {
    if (waves.every((one) => one.release === release)) return `every wave runs ${release}`;
    return `the working copy differs from ${release}, its newest release. Run ${freeze} to stage it`;
  }
  const witness = waves.slice(0, index).findLast(({ instances }) => instances.length > 0);
  const step = { release, wave, witness };
  return { ...step, obstacle: obstacleTo(standing, step) };
}

function obstacleTo(standing: Standing, { release, wave, witness }: Omit<Step, 'obstacle'>): Wait | undefined {
  const hint = `Run "cdk8s-fleet release ${standing.template}", or undo the change.`;
  if (wave.followsHead && standing.workingCopy !== release) {
    return { reason: `"${wave.name}" was pinned back, and the working copy is not ${release}`, hint };
  }
  if (witness && witness.release !== release) {
    return { reason: `"${witness.name}" runs the working copy, which differs from ${release}`, hint };
  }
  if (witness || wave === standing.waves[0] || wave.followsHead || wave.instances.length === 0) return undefined;
  return {
    reason: `nothing has tried ${release}: the waves before "${wave.name}" have no instance that is not held`,
    hint: 'Add one, give the template waves of its own, or pass --force with a --reason.',
  };
}

/** When the files say that the witness got the release. */
export function pinnedSince({ state }: Standing, witness: WaveStanding): string | undefined {
  if (witness.pin) return witness.pin.since;
  return state.head?.release === witness.release ? state.head?.since : undefined;
}

export function soakEnd(witness: WaveStanding, since: string): string {
  return formatTimestamp(new Date(Date.parse(since) + witness.soakMs));
}
