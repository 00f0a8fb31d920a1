import { formatDuration } from '../../core/duration';
import { listSome } from '../../core/text';
import { HEAD } from '../../resolve/releases/names';
import type { ClusterStatus, InstanceStatus } from '../status';
import { pinnedSince, soakEnd, type Wait } from './next-step';
import type { Standing, WaveStanding } from './rollout-status';

const SHOWN = 5;

/** The gate with no cluster to ask: only time counts. */
export function offlineWaits(standing: Standing, witness: WaveStanding, now: Date): Wait[] {
  if (witness.soakMs === 0) return [];
  const since = pinnedSince(standing, witness);
  if (since !== undefined) return soakWaits(witness, `has had ${witness.release}`, since, now);
  const reason = `rollout.yaml does not say since when "${witness.name}" has had ${witness.release}`;
  return [{ reason, hint: 'Leave out --offline, or pass --force with a --reason.' }];
}

/** The gate on what the witness's clusters answered. Nothing to wait for means that it is open. */
export function liveWaits(witness: WaveStanding, clusters: readonly ClusterStatus[], now: Date): Wait[] {
  const faults = new Map(clusters.map((cluster) => [cluster.name, faultOf(cluster)]));
  const seen = new Map(clusters.flatMap(({ instances }) => instances.map((one) => [one.id, one] as const)));
  const reasons = new Set<string>();
  for (const { id, cluster } of witness.instances) {
    const reason = faults.get(cluster.name) ?? objectionTo(id, seen.get(id), witness.pin?.release ?? HEAD);
    if (reason !== undefined) reasons.add(reason);
  }
  if (reasons.size > 0) {
    const more = reasons.size > SHOWN ? [`${reasons.size - SHOWN} more, which "cdk8s-fleet status" shows`] : [];
    return [...[...reasons].slice(0, SHOWN), ...more].map((reason) => ({ reason }));
  }
  if (witness.soakMs === 0) return [];

  const undated = witness.instances.map(({ id }) => id).filter((id) => seen.get(id)?.healthySince === undefined);
  if (undated.length > 0) {
    const reason = `the cluster does not record since when these have been healthy: ${listSome(undated, SHOWN)}`;
    return [{ reason, hint: 'Pass --offline to count the soak from rollout.yaml.' }];
  }
  const times = witness.instances.map(({ id }) => seen.get(id)?.healthySince as string);
  const since = times.sort().at(-1) as string;
  return soakWaits(witness, `has been healthy on ${witness.release}`, since, now);
}

/** What is wrong with a whole cluster. Another template's ill health is not; a failed sync is. */
function faultOf({ name, state, reason, syncs, errors, instances }: ClusterStatus): string | undefined {
  const failed = syncs.find((sync) => sync.state === 'failed');
  if (failed) {
    const error = errors.find(({ sync }) => sync === failed.name);
    const subject = error?.instance ? ` on ${error.instance}` : '';
    return `the sync of ${name} failed${subject}: ${error?.message.replace(/\s+/g, ' ') ?? failed.reason}`;
  }
  const isSilent = state === 'unknown' && instances.every((instance) => instance.state === 'unknown');
  return isSilent ? `the state of ${name} is unknown: ${reason}` : undefined;
}

function objectionTo(id: string, seen: InstanceStatus | undefined, wanted: string): string | undefined {
  if (seen === undefined) return `${id} is not in dist/`;
  if (seen.state !== 'healthy') return `${id} is ${seen.state}: ${seen.reason}`;
  // An instance with no objects carries no release.
  const release = seen.release ?? seen.wantedRelease;
  return release === wanted ? undefined : `${id} runs ${release ?? 'no release'}, not ${wanted}`;
}

function soakWaits(witness: WaveStanding, what: string, since: string, now: Date): Wait[] {
  const until = soakEnd(witness, since);
  const left = Date.parse(until) - now.getTime();
  if (left <= 0) return [];
  const soak = `its soak of ${formatDuration(witness.soakMs)} lasts until ${until}, ${formatDuration(left)} from now`;
  return [{ reason: `"${witness.name}" ${what} since ${since}, and ${soak}`, until }];
}
