import type { AddOptions, AddResult } from './add';
import type { ExpireOptions, ExpireResult } from './expire';
import type { MoveOptions, MoveResult } from './move';
import type { RemoveOptions, RemoveResult } from './remove';
import type { SetOptions, SetResult } from './set';

export type { AddOptions, AddResult, NodePort } from './add';
export type { ExpireOptions, ExpireResult } from './expire';
export type { MoveOptions, MoveResult } from './move';
export type { RemoveOptions, RemoveResult } from './remove';
export type { SetOptions, SetResult } from './set';

/** Writes an instance to a file of its own, and synthesizes. If the synth would fail, no file changes. */
export async function add(options: AddOptions): Promise<AddResult> {
  return (require('./add') as typeof import('./add')).add(options);
}

/** Changes instances' own values or their deadline, and synthesizes. All other text of their files stays. */
export async function set(options: SetOptions): Promise<SetResult> {
  return (require('./set') as typeof import('./set')).set(options);
}

/** Removes an instance from its data file and from `dist/`. Naming it is all the approval that this needs. */
export async function remove(options: RemoveOptions): Promise<RemoveResult> {
  return (require('./remove') as typeof import('./remove')).remove(options);
}

/** Moves an instance's entry to a file of its own on another cluster. Data on volumes does not move. */
export async function move(options: MoveOptions): Promise<MoveResult> {
  return (require('./move') as typeof import('./move')).move(options);
}

/** Removes every entry that is past its deadline, and its objects. With none, it writes nothing. */
export async function expire(options: ExpireOptions = {}): Promise<ExpireResult> {
  return (require('./expire') as typeof import('./expire')).expire(options);
}

export function allocateValues(
  ...args: Parameters<typeof import('./allocate').allocateValues>
): Record<string, number> {
  return (require('./allocate') as typeof import('./allocate')).allocateValues(...args);
}

export function allocatedKeys(...args: Parameters<typeof import('./allocate').allocatedKeys>): string[] {
  return (require('./allocate') as typeof import('./allocate')).allocatedKeys(...args);
}
