import { AsyncLocalStorage } from 'node:async_hooks';
import type { Problem } from '../core/problem';
import type { ResolveOptions } from '../resolve/resolve-fleet';

/** What a command renders a fleet with, apart from the sources on disk. */
export interface Conditions extends Pick<ResolveOptions, 'overlay' | 'stagedReleases' | 'kubernetesVersion'> {
  readonly now?: Date | undefined;
}

/** A command that is running the project's code. A `ClusterFleet` in that code renders as the command asks. */
interface Loading extends Conditions {
  readonly root: string;
  /** What a `ClusterFleet` could not render. It is left to the command, which may be about to remove the cause. */
  readonly problems: Problem[];
}

/** Global, since the command and the project may each have their own copy of this library. */
const LOADING = Symbol.for('cdk8s-fleet.loading');
const shared = globalThis as { [LOADING]?: AsyncLocalStorage<Loading> };

export function whileLoading<Result>(loading: Loading, load: () => Result): Result {
  shared[LOADING] ??= new AsyncLocalStorage();
  return shared[LOADING].run(loading, load);
}

export function currentLoading(): Loading | undefined {
  return shared[LOADING]?.getStore();
}
