import type { ReconcileOptions, ReconcileResult } from './model';

export type { ReconcileEvent, ReconcileOptions, ReconcileResult, ReconcileStep, ReconcileTask } from './model';

/**
 * Fetches, expires, discovers, promotes, commits, pushes and publishes. It works in a checkout of its own, so your
 * files and branches stay as they are. A task's fault is in the result, and holds up no other task.
 */
export async function reconcile(options: ReconcileOptions = {}): Promise<ReconcileResult> {
  return (require('./reconcile') as typeof import('./reconcile')).reconcile(options);
}
