import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { failOnErrors, problemsOf } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { toListing } from '../../discovery/source';
import { findsInstances, sourceOf } from '../../discovery/sources';
import { type Listing, watchObjects } from '../../exec/kubectl';
import { loadProject } from '../../project/load-project';
import { type CommandOptions, clockOf } from '../../project/options';
import { resolveProject, withoutBrokenTemplates } from '../../project/resolve-project';
import { clustersOf, contextOf } from './listings';

export interface WatchOptions extends CommandOptions {
  /** The names of the sources to watch. @default all that list objects of a cluster */
  readonly sources?: readonly string[];
  readonly signal: AbortSignal;
  /** What the source lists may have changed. It is called in bursts, and whenever a watch starts. */
  readonly onChange: (source: string) => void;
  readonly onProblem?: (problem: Problem) => void;
}

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Watches the objects that the fleet's sources list, until `signal` aborts. A watch that ends is started again. */
export async function watchSources(options: WatchOptions): Promise<void> {
  const project = withoutBrokenTemplates(await loadProject(options.cwd), clockOf(options), []);
  const fleet = resolveProject(project, options);
  failOnErrors(fleet.problems);
  const { signal, sources: names = [] } = options;
  setMaxListeners(0, signal);
  const watches = (fleet.definition.discovery ?? []).flatMap((source) => {
    const query = sourceOf(source)?.objectsOf?.(source);
    if (query === undefined || (names.length > 0 && !names.includes(source.name))) return [];
    const contexts = findsInstances(source) ? clustersOf(fleet, source).map(contextOf) : [String(query.context)];
    return contexts.map((context) => keepWatching(source.name, toListing(context, query), options));
  });
  await Promise.all(watches);
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
}

async function keepWatching(source: string, listing: Listing, options: WatchOptions): Promise<void> {
  const { signal, onChange, onProblem } = options;
  for (let pauseMs = FIRST_PAUSE_MS; !signal.aborted; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    const started = Date.now();
    // A new watch says nothing of what was deleted while there was none.
    onChange(source);
    try {
      await watchObjects(listing, () => onChange(source), signal);
    } catch (thrown) {
      for (const one of problemsOf(thrown)) onProblem?.({ ...one, message: `source "${source}": ${one.message}` });
    }
    if (Date.now() - started > LONGEST_PAUSE_MS) pauseMs = FIRST_PAUSE_MS;
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}
