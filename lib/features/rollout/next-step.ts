import { formatTimestamp } from '../../core/time';
import { closedUntil } from '../../core/time-window';
import { releaseNumber } from '../../resolve/releases/names';
import type { RolloutStatus, WaveStatus } from './rollout-status';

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
  readonly wave: WaveStatus;
  /** The nearest earlier wave that has instances, whose health decides. */
  readonly previousWave: WaveStatus | undefined;
  /** What blocks the promotion, whatever the clusters say. */
  readonly blocker: Wait | undefined;
}

/** The next promotion, or else why there is none. */
export function nextStep(status: RolloutStatus): Step | string {
  const { template, hasWaves, state, releases, waves } = status;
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
  const previousWave = waves.slice(0, index).findLast(({ instances }) => instances.length > 0);
  const step = { release, wave, previousWave };
  return { ...step, blocker: blockerOf(status, step) };
}

function blockerOf(status: RolloutStatus, { release, wave, previousWave }: Omit<Step, 'blocker'>): Wait | undefined {
  const hint = `Run "cdk8s-fleet release ${status.template}", or undo the change.`;
  if (wave.followsHead && status.workingCopy !== release) {
    return { reason: `"${wave.name}" was pinned back, and the working copy is not ${release}`, hint };
  }
  if (previousWave && previousWave.release !== release) {
    return { reason: `"${previousWave.name}" runs the working copy, which differs from ${release}`, hint };
  }
  if (previousWave || wave === status.waves[0] || wave.followsHead || wave.instances.length === 0) return undefined;
  return {
    reason: `nothing has tried ${release}: the waves before "${wave.name}" have no instance that is not held`,
    hint: 'Add one, give the template waves of its own, or pass --force with a --reason.',
  };
}

/** The last wave, while it has the newest release and has yet to pass its own checks. */
export function waveOnTrial({ waves, releases }: RolloutStatus): WaveStatus | undefined {
  const wave = waves.at(-1);
  return wave?.pin?.onTrial && wave.release === releases.at(-1) && wave.instances.length > 0 ? wave : undefined;
}

export function pauseWaits({ template, paused, state }: RolloutStatus): Wait[] {
  if (paused === undefined) return [];
  const since = paused.since ? ` since ${paused.since}` : '';
  const reason = `${state.paused ? 'its rollout' : 'the whole fleet'} is paused${since}: ${paused.reason.replace(/\s+/g, ' ')}`;
  return [{ reason, hint: `Run "cdk8s-fleet resume${state.paused ? ` ${template}` : ''}".` }];
}

export function windowWaits({ name, windows }: WaveStatus, now: Date): Wait[] {
  const opening = closedUntil(windows, now);
  if (opening === undefined) return [];
  const [until, texts] = [formatTimestamp(opening), windows.map(({ text }) => text).join('; ')];
  return [{ reason: `the window of "${name}" (${texts}) opens at ${until}`, until }];
}

/** When the files say that the previous wave got the release. */
export function pinnedSince({ state }: RolloutStatus, previousWave: WaveStatus): string | undefined {
  if (previousWave.pin) return previousWave.pin.since;
  return state.head?.release === previousWave.release ? state.head?.since : undefined;
}

export function soakEnd(previousWave: WaveStatus, since: string): string {
  return formatTimestamp(new Date(Date.parse(since) + previousWave.soakMs));
}
