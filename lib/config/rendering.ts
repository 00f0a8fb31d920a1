import { fail } from '../core/errors';

/** Global, since a template and the command that renders it may come from two installed copies. */
const RENDERING = Symbol.for('cdk8s-fleet.rendering');
const state = globalThis as { [RENDERING]?: boolean };

/** Runs a template's code. By then the fleet is resolved, so whatever that code declares would be dropped. */
export function whileRendering<Result>(work: () => Result): Result {
  const before = state[RENDERING];
  state[RENDERING] = true;
  try {
    return work();
  } finally {
    state[RENDERING] = before;
  }
}

export function refuseWhileRendering(call: string, hint: string): void {
  if (state[RENDERING]) fail(`${call} was called inside render, where it has no effect`, { hint });
}
