import { compareText } from '../../core/data';
import { formatDuration } from '../../core/duration';
import { count, listSome } from '../../core/text';
import type { PlacedInstance } from '../../resolve/model';
import { HEAD } from '../../resolve/releases/names';
import type { ClusterStatus, InstanceStatus } from '../status';
import { pinnedSince, soakEnd, type Wait } from './next-step';
import type { RolloutStatus, WaveStatus } from './rollout-status';

/** How a wave is doing on its release, apart from its `verify`. */
export interface WaveHealth {
  /** Empty if it has been healthy for its soak. */
  readonly waits: readonly Wait[];
  /** Set if more instances are known to be broken on the release than the wave tolerates. */
  readonly failure?: string;
  /** Set if enough of it runs the release for `verify` to mean something. */
  readonly running?: { readonly instances: readonly PlacedInstance[]; readonly since: string | undefined };
  /** The ids that `tolerate` excuses. */
  readonly tolerated?: readonly string[];
}

const SHOWN = 5;

/** Under `--offline`, where only the soak time counts. */
export function offlineHealth(status: RolloutStatus, wave: WaveStatus, now: Date): WaveHealth {
  const since = pinnedSince(status, wave);
  if (since === undefined && wave.soakMs > 0) {
    const reason = `rollout.yaml does not say since when "${wave.name}" has had ${wave.release}`;
    return { waits: [{ reason, hint: 'Leave out --offline, or pass --force with a --reason.' }] };
  }
  const waits = since === undefined ? [] : soakWaits(wave, `has had ${wave.release}`, since, now);
  return { waits, ...(waits.length === 0 && { running: { instances: wave.instances, since } }) };
}

/** By what the wave's clusters answered. */
export function liveHealth(wave: WaveStatus, clusters: readonly ClusterStatus[], now: Date): WaveHealth {
  const problems = new Map(clusters.map((cluster) => [cluster.name, clusterProblem(cluster)]));
  const seen = new Map(clusters.flatMap(({ instances }) => instances.map((one) => [one.id, one] as const)));
  const reasons = new Map<string, string>();
  for (const { id, cluster } of wave.instances) {
    const reason = problems.get(cluster.name) ?? instanceProblem(id, seen.get(id), wave.pin?.release ?? HEAD);
    if (reason !== undefined) reasons.set(id, reason);
  }
  const allowed = toleratedCount(wave);
  if (reasons.size > allowed) {
    const broken = [...reasons].filter(([id]) => isBroken(seen.get(id)));
    const failure = `${broken.length} of ${count(wave.instances.length, 'instance')} failed: ${broken[0]?.[1]}`;
    return { waits: waitsFor(reasons, wave, allowed), ...(broken.length > allowed && { failure }) };
  }

  // What is left of the tolerance excuses those that recovered last, or else one that flaps would stop the soak for good.
  const sinceOf = ({ id }: PlacedInstance): string | undefined => seen.get(id)?.healthySince;
  const instances = wave.instances.filter(({ id }) => !reasons.has(id));
  const steadiest = instances
    .toSorted((a, b) => compareText(sinceOf(a) ?? '~', sinceOf(b) ?? '~'))
    .slice(0, wave.instances.length - allowed);
  const since = sinceOf(steadiest.at(-1) as PlacedInstance);
  const health = { running: { instances, since }, tolerated: [...reasons.keys()] };
  if (wave.soakMs === 0) return { ...health, waits: [] };
  if (since !== undefined)
    return { ...health, waits: soakWaits(wave, `has been healthy on ${wave.release}`, since, now) };
  const undated = instances.filter((one) => sinceOf(one) === undefined).map(({ id }) => id);
  const reason = `the cluster does not record since when these have been healthy: ${listSome(undated, SHOWN)}`;
  return { ...health, waits: [{ reason, hint: 'Pass --offline to count the soak from rollout.yaml.' }] };
}

/** Rounded down, and never the whole wave: some instance must have tried the release. */
function toleratedCount({ tolerate = 0, instances }: WaveStatus): number {
  // In hundredths of a percent, since 4.1 * 1000 is not 4100 in floating point.
  const amount =
    typeof tolerate === 'number'
      ? tolerate
      : Math.floor((Math.round(Number.parseFloat(tolerate) * 100) * instances.length) / 10_000);
  return Math.min(amount, instances.length - 1);
}

/** These two states are given only where the engine has tried the present files. A silent cluster has neither. */
function isBroken(seen: InstanceStatus | undefined): boolean {
  return seen?.state === 'unhealthy' || seen?.state === 'failed';
}

function waitsFor(reasons: ReadonlyMap<string, string>, wave: WaveStatus, allowed: number): Wait[] {
  const distinct = [...new Set(reasons.values())];
  const lines = distinct.slice(0, SHOWN);
  if (distinct.length > SHOWN) lines.push(`${distinct.length - SHOWN} more, which "cdk8s-fleet status" shows`);
  if (wave.tolerate) {
    const share = `${reasons.size} of its ${count(wave.instances.length, 'instance')}`;
    lines.push(`"${wave.name}" waits for ${share}, and tolerates ${allowed}`);
  }
  return lines.map((reason) => ({ reason }));
}

/** What is wrong with a whole cluster. A failed sync counts, and another template's unhealthy instance does not. */
function clusterProblem({ name, state, reason, syncs, errors, instances }: ClusterStatus): string | undefined {
  const failed = syncs.find((sync) => sync.state === 'failed');
  if (failed) {
    const error = errors.find(({ sync }) => sync === failed.name);
    const subject = error?.instance ? ` on ${error.instance}` : '';
    return `the sync of ${name} failed${subject}: ${error?.message.replace(/\s+/g, ' ') ?? failed.reason}`;
  }
  const isSilent = state === 'unknown' && instances.every((instance) => instance.state === 'unknown');
  return isSilent ? `the state of ${name} is unknown: ${reason}` : undefined;
}

function instanceProblem(id: string, seen: InstanceStatus | undefined, wanted: string): string | undefined {
  if (seen === undefined) return `${id} is not in dist/`;
  if (seen.state !== 'healthy') return `${id} is ${seen.state}: ${seen.reason}`;
  // An instance with no objects carries no release.
  const release = seen.release ?? seen.wantedRelease;
  return release === wanted ? undefined : `${id} runs ${release ?? 'no release'}, not ${wanted}`;
}

function soakWaits(wave: WaveStatus, what: string, since: string, now: Date): Wait[] {
  const until = soakEnd(wave, since);
  const left = Date.parse(until) - now.getTime();
  if (left <= 0) return [];
  const soak = `its soak of ${formatDuration(wave.soakMs)} lasts until ${until}, ${formatDuration(left)} from now`;
  return [{ reason: `"${wave.name}" ${what} since ${since}, and ${soak}`, until }];
}
