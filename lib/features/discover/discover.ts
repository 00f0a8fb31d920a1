import type { Fleet } from '../../config/fleet';
import { FleetError, fail, failOnErrors } from '../../core/errors';
import { error, warning } from '../../core/problem';
import { quote, suggest } from '../../core/text';
import { type ClusterDiscovery, type Discovery, findsInstances } from '../../discovery/sources';
import type { ClusterOutput } from '../../fleet/build';
import {
  type Change,
  changeSources,
  type Draft,
  type EditOptions,
  type EditResult,
  type Tolerance,
} from '../../fleet/change-sources';
import { nodePortsOf } from '../../kubernetes/objects';
import { requireRoot } from '../../project/entries';
import { loadProject } from '../../project/load-project';
import { resolveProject } from '../../project/resolve-project';
import { discoverAdmission } from './admission/save';
import { type Claim, isHolder } from './claim';
import { discoverClusters } from './clusters';
import { asFailure, findCulprits, type HeldBack, holdAll, TOO_MANY_FAULTS } from './culprits';
import { discoverInstances } from './instances';
import { type Reply, repliesTo, type Served } from './replies';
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
   * `declared`: written by hand, and left alone. `expired`: listed, and past its deadline.
   * `failed`, or `refused` for an ephemeral source: set aside, see `problems`.
   */
  readonly state:
    | 'added'
    | 'changed'
    | 'unchanged'
    | 'removed'
    | 'gone'
    | 'waiting'
    | 'declared'
    | 'expired'
    | 'refused'
    | 'failed';
  readonly note?: string;
}

/** A listing that failed is an error in `problems`. What the other listings found is written all the same. */
export interface DiscoverResult extends EditResult {
  /** Sorted by id. */
  readonly discovered: readonly DiscoveredItem[];
  /** The sources with a listing that failed. */
  readonly failedSources: readonly string[];
  /** @internal Not for use outside the library. What `reconcile` writes to request objects once it has pushed. */
  readonly replies: readonly Reply[];
}

/** Each try costs a synth, so a flood of bad rows must not get one each. */
const MAX_TRIES = 10;

/** What the tries of one run share. */
interface Progress {
  readonly listings: Map<string, Promise<unknown>>;
  readonly tolerance?: Tolerance | undefined;
  /** The latest try that got as far as the synth. */
  run?: DiscoveryRun;
  isSaving?: boolean;
}

export async function discover(options: DiscoverOptions = {}): Promise<DiscoverResult> {
  if (options.admission) return { ...(await discoverAdmission(options)), failedSources: [], replies: [] };
  const listings: Progress['listings'] = new Map();
  try {
    return await discoverRows(options, { listings });
  } catch (thrown) {
    const tolerance = asFailure(thrown).refused ? undefined : await toleranceFor(options);
    if (tolerance === undefined) throw thrown;
    return discoverRows(options, { listings, tolerance });
  }
}

/** Leaves alone the templates that were broken beforehand, unless a source fills them. What a listing breaks still fails. */
async function toleranceFor(options: DiscoverOptions): Promise<Tolerance | undefined> {
  try {
    const { fleet } = await loadProject(options.cwd);
    const sources = selectSources(fleet, options.sources).filter(findsInstances);
    const trial = { leavesBroken: true, except: sources.map(({ template }) => template?.name) };
    const { leftAlone } = await changeSources({ ...options, dryRun: true }, () => ({ details: {} }), trial);
    const sound = fleet.templates.map(({ name }) => name).filter((name) => !leftAlone?.includes(name));
    return leftAlone && { leavesBroken: true, except: sound };
  } catch {
    // The first failure says more.
    return undefined;
  }
}

/** A row that passes its schema may still fail the synth, which is then tried again without that row. */
async function discoverRows(options: DiscoverOptions, progress: Progress): Promise<DiscoverResult> {
  let heldBack: HeldBack = new Map();
  for (let tries = 1; ; tries++) {
    try {
      return await tryDiscover(options, heldBack, progress);
    } catch (thrown) {
      const failure = asFailure(thrown);
      const { run, listings, tolerance, isSaving } = progress;
      const waiting = run?.claims.filter(({ file }) => file !== undefined) ?? [];
      const trial = (more: HeldBack): Promise<FleetError | undefined> =>
        tryDiscover({ ...options, dryRun: true }, new Map([...heldBack, ...more]), { listings, tolerance }).then(
          () => undefined,
          asFailure,
        );
      const culprits = await findCulprits(failure, isSaving ? [] : waiting, trial);
      if (culprits.size === 0) {
        if (!run?.problems.length) throw failure;
        throw new FleetError([...run.problems, ...failure.problems], { refused: failure.refused, cause: failure });
      }
      // Those over `max` would move up, and perhaps fail in turn.
      const isNew = ({ id }: Claim): boolean => !run?.owned.has(id);
      const untried = tries < MAX_TRIES ? [] : [...waiting, ...(run?.claims.filter(isNew) ?? [])];
      heldBack = new Map([...holdAll(untried, TOO_MANY_FAULTS), ...heldBack, ...culprits]);
    }
  }
}

async function tryDiscover(options: DiscoverOptions, heldBack: HeldBack, progress: Progress): Promise<DiscoverResult> {
  const served = new Map<string, Served>();
  progress.run = undefined;
  async function decide(draft: Draft): Promise<Change<{ run: DiscoveryRun }>> {
    const fleet = resolveProject(draft.project, draft);
    // A file that cannot be read may declare a cluster or instance, which would then be written a second time.
    failOnErrors(fleet.problems);
    requireRoot(fleet);
    const sources = selectSources(fleet.definition, options.sources);
    const run = new DiscoveryRun(draft, options.prune ?? false, heldBack, progress.listings);
    progress.run = run;
    const ofClusters = sources.filter((source): source is ClusterDiscovery => !findsInstances(source));
    await discoverInstances(run, sources.filter(findsInstances), await discoverClusters(run, fleet, ofClusters));
    reportOrphans(run);
    const requests = new Set(run.claims.flatMap(({ id, row }) => (row.request ? id : [])));
    function onCluster({ rendered }: ClusterOutput): void {
      for (const { instance, objects } of rendered?.instances ?? []) {
        if (!requests.has(instance.id)) continue;
        served.set(instance.id, { nodePort: objects.flatMap(nodePortsOf)[0]?.[1], expiresAt: instance.expiresAt });
      }
    }
    function aroundSave(save: () => void): void {
      progress.isSaving = true;
      save();
    }
    return { details: { run }, isNothingToDo: !run.hasFound, onCluster, needsObjects: true, aroundSave };
  }
  const { run, ...result } = await changeSources(options, decide, progress.tolerance);
  // A refused request is told nothing of another's instance that has its name.
  const servedFor = (claim: Claim): Served | undefined =>
    !claim.refusal || isHolder(claim, run.owned.get(claim.id)) ? served.get(claim.id) : undefined;
  return {
    discovered: run.items,
    failedSources: [...run.failedSources],
    replies: result.dryRun ? [] : repliesTo(run.claims, servedFor, run.draft.now),
    ...result,
    problems: [...run.problems, ...result.problems],
  };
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
