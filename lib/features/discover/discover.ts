import type { Discovery, Fleet, NamespaceDiscovery } from '../../config/fleet';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import { type ClusterDiscovery, sourceOf } from '../../discovery/sources';
import { changeSources, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { requireRoot } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { discoverAdmission } from './admission/save';
import { discoverClusters } from './clusters';
import { discoverInstances } from './instances';
import { DiscoveryRun } from './run';

export interface DiscoverOptions extends EditOptions {
  /** The names of the sources to read. @default all */
  readonly sources?: readonly string[];
  /** Removes what a source no longer lists. The gate still applies. */
  readonly prune?: boolean;
  /** Instead of reading the sources, saves each cluster's version, CRDs, policies and quotas for the checks. */
  readonly admission?: boolean;
}

export interface DiscoveredItem {
  readonly source: string;
  /** A cluster's name, or an instance's id. */
  readonly id: string;
  /**
   * `gone`: no longer listed, and kept because `prune` is not set. `waiting`: a new cluster that is not ready yet.
   * `declared`: written by hand, and left alone. `failed`: see `problems`.
   */
  readonly state: 'added' | 'changed' | 'unchanged' | 'removed' | 'gone' | 'waiting' | 'declared' | 'failed';
  readonly note?: string;
}

/** A listing that failed is an error in `problems`. What the other listings found is written all the same. */
export interface DiscoverResult extends EditResult {
  /** Sorted by id. */
  readonly discovered: readonly DiscoveredItem[];
}

export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  if (options.admission) return discoverAdmission(options);
  let problems: readonly Problem[] = [];
  try {
    const result = await changeSources(options, async (draft) => {
      const fleet = resolveProject(draft.project, draft);
      // A file that cannot be read may declare a cluster or instance, which would then be written a second time.
      failOnErrors(fleet.problems);
      requireRoot(fleet);
      const sources = selectSources(fleet.definition, options.sources);
      const run = new DiscoveryRun(draft, options.prune ?? false);
      problems = run.problems;
      const ofClusters = sources.filter((source): source is ClusterDiscovery => !findsInstances(source));
      const ofInstances = sources.filter(findsInstances);
      await discoverInstances(run, ofInstances, await discoverClusters(run, fleet, ofClusters));
      reportOrphans(run);
      return { details: { discovered: run.items }, isNothingToDo: !run.hasFound };
    });
    return { ...result, problems: [...problems, ...result.problems] };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown) || problems.length === 0) throw thrown;
    throw new FleetError([...problems, ...thrown.problems], { refused: thrown.refused, cause: thrown });
  }
}

function findsInstances(source: Discovery): source is NamespaceDiscovery {
  return sourceOf(source)?.listNamespaces !== undefined;
}

function selectSources({ discovery = [] }: Fleet, names: readonly string[] = []): Discovery[] {
  if (discovery.length === 0) {
    fail('the fleet has no sources to discover from', {
      hint: "Add them to defineFleet(), such as discovery: [{ name: 'hub', from: 'sveltos', context: 'mgmt' }].",
    });
  }
  const known = discovery.map(({ name }) => name);
  const unknown = names.filter((name) => !known.includes(name));
  failOnErrors(unknown.map((name) => error(`the fleet has no source ${quote(name)}`, { hint: suggest(name, known) })));
  return discovery.filter(({ name }) => names.length === 0 || names.includes(name));
}

function reportOrphans(run: DiscoveryRun): void {
  const edited = run.draft.edits.overlay;
  for (const own of run.owned.values()) {
    if (!run.isOrphan(own) || edited.has(own.file)) continue;
    const hint = 'Nothing updates or removes the file. Delete it, or declare the source again.';
    run.problems.push(warning(`the fleet no longer has the source "${own.source}"`, { file: own.file, hint }));
  }
}
