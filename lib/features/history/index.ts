import type { GitFolder } from '../../exec/git';
import type { AppliedHistory, AppliedObservation, AppliedState } from './applied/model';
import type { AnyHistory, HistoryOptions, HistoryResult, HistoryState } from './model';

export type {
  AppliedCluster,
  AppliedEvent,
  AppliedHistory,
  AppliedObservation,
  AppliedRevision,
  AppliedState,
} from './applied/model';
export type {
  AnyHistory,
  HistoryChange,
  HistoryCommit,
  HistoryInstance,
  HistoryOptions,
  HistoryResult,
  HistoryRollout,
  HistoryState,
  HistoryValueChange,
} from './model';

/** What was committed for which instance, or with `at` the state at that point. It reads git, and loads no fleet. */
export function history(
  options: HistoryOptions & { readonly applied: true; readonly at: string },
): Promise<AppliedState>;
export function history(
  options: HistoryOptions & { readonly applied: true; readonly at?: undefined },
): Promise<AppliedHistory>;
export function history(
  options: HistoryOptions & { readonly applied?: false; readonly at: string },
): Promise<HistoryState>;
export function history(
  options?: HistoryOptions & { readonly applied?: false; readonly at?: undefined },
): Promise<HistoryResult>;
export function history(options: HistoryOptions & { readonly applied?: false }): Promise<HistoryResult | HistoryState>;
export function history(options: HistoryOptions): Promise<AnyHistory>;
export async function history(options: HistoryOptions = {}): Promise<AnyHistory> {
  return (require('./history') as typeof import('./history')).history(options);
}

/** Appends a round of observations to the record of `dist`'s project. It gives the commit, if one was needed. */
export function recordObservations(
  dist: GitFolder,
  seen: ReadonlyMap<string, AppliedObservation>,
  isWholeFleet: boolean,
  now: Date,
): string | undefined {
  const { AppliedRecord } = require('./applied/record') as typeof import('./applied/record');
  return new AppliedRecord(dist).append(seen, isWholeFleet, now);
}
