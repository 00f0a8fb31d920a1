import { parseDuration } from '../../core/duration';
import type { Problem } from '../../core/problem';
import type { ListedInstance } from '../../discovery/instance-source';
import type { InstanceDiscovery } from '../../discovery/sources';
import type { DiscoveryMark } from '../../resolve/files/discovery-mark';
import type { ResolvedCluster } from '../../resolve/model';

/** A listed instance, and what one run has decided about it. */
export interface Claim {
  readonly source: InstanceDiscovery;
  readonly row: ListedInstance;
  /** Absent if the row names none of the source's clusters. */
  readonly cluster: ResolvedCluster | undefined;
  readonly id: string;
  /** The instance's file, once this run has changed it. */
  file?: string;
  /** When the instance ends, and its request object with it. */
  deadline: Date | undefined;
  /** Whether it asked for more time than the source gives. */
  isShortened?: boolean;
  /** Why it was set aside. */
  refusal?: readonly Problem[];
}

/** Whether a file was written for this row. */
export function isHolder({ source, row }: Claim, own: DiscoveryMark | undefined): boolean {
  return own?.source === source.name && own.object === row.object;
}

/** The end of the source's `ttl`. */
export function latestDeadline({ ttl }: InstanceDiscovery, since: Date | undefined): Date | undefined {
  return ttl === undefined || since === undefined ? undefined : after(since, Number(parseDuration(ttl)));
}

/** To the second, as a data file stores it. */
export function after(start: Date, milliseconds: number): Date {
  return new Date(Math.floor((start.getTime() + milliseconds) / 1000) * 1000);
}
