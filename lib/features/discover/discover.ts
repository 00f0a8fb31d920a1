import type { Discovery } from '../../config/discovery';
import type { Fleet } from '../../config/fleet';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import { changeSources } from '../../fleet/change-sources';
import { requireRoot } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { discoverClusters } from './clusters';
import { discoverInstances } from './instances';
import { Ledger } from './ledger';
import type { DiscoverOptions, DiscoverResult } from './model';

/** Reads the sources in the fleet's `discovery`, writes what they list to data files of its own, and synthesizes. */
export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  let problems: readonly Problem[] = [];
  try {
    const result = await changeSources(options, async (draft) => {
      const fleet = resolveProject(draft.project, draft);
      // A file that cannot be read may declare what is about to be found.
      failOnErrors(fleet.problems);
      requireRoot(fleet);
      const sources = selectSources(fleet.definition, options.sources);
      const ledger = new Ledger(draft, options.prune ?? false);
      problems = ledger.problems;
      const ofClusters = sources.filter((source) => source.from !== 'namespaces');
      const ofInstances = sources.filter((source) => source.from === 'namespaces');
      await discoverInstances(ledger, ofInstances, await discoverClusters(ledger, fleet, ofClusters));
      reportOrphans(ledger);
      return { details: { discovered: ledger.items }, isNothingToDo: !ledger.hasFound };
    });
    return { ...result, problems: [...problems, ...result.problems] };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown) || problems.length === 0) throw thrown;
    throw new FleetError([...problems, ...thrown.problems], { refused: thrown.refused, cause: thrown });
  }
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

function reportOrphans(ledger: Ledger): void {
  const edited = ledger.draft.edits.overlay;
  for (const own of ledger.owned.values()) {
    if (!ledger.isOrphan(own) || edited.has(own.file)) continue;
    const hint = 'Nothing updates or removes the file. Delete it, or declare the source again.';
    ledger.problems.push(warning(`the fleet no longer has the source "${own.source}"`, { file: own.file, hint }));
  }
}
