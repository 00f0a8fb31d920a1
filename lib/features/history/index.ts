import type { HistoryOptions, HistoryResult, HistoryState } from './model';

export type {
  HistoryChange,
  HistoryCommit,
  HistoryInstance,
  HistoryOptions,
  HistoryResult,
  HistoryState,
  HistoryValueChange,
} from './model';

/** What was committed for which instance, or with `at` the state at that point. It reads git, and loads no fleet. */
export function history(options: HistoryOptions & { readonly at: string }): Promise<HistoryState>;
export function history(options?: HistoryOptions & { readonly at?: undefined }): Promise<HistoryResult>;
export function history(options: HistoryOptions): Promise<HistoryResult | HistoryState>;
export async function history(options: HistoryOptions = {}): Promise<HistoryResult | HistoryState> {
  return (require('./history') as typeof import('./history')).history(options);
}
