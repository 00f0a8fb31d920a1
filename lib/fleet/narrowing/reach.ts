import { isDeepStrictEqual } from 'node:util';
import { displayPath } from '../../core/call-site';
import { FleetError } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { addReads, areCurrent } from '../../exec/read-log';
import { templateOf } from '../../gate/limits';
import { isInstanceId } from '../../output/compare';
import { type Project, separableCodeOf } from '../../project/project';
import { changedFiles, stampSources } from '../../project/stamps';
import { RenderRun } from '../../render/render-run';
import { type FileRole, roleOf } from '../../resolve/files/data-folder';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import type { ClusterSummary } from '../cluster-builder';
import { keepsState } from '../keeps-state';
import { type LastSynth, readLastSynth } from './last-synth';

/** An edit changed an instance that it should not have reached. Load the project again, and render everything. */
export class BeyondReach extends Error {}

/** The clusters that a change to some lists of instances can reach, when nothing else has changed since the last synth. */
export class Reach {
  /**
   * `before` is the fleet without the change, and `edited` are files that count as changed, whatever the disk says. It
   * gives nothing if the change may reach any cluster.
   */
  static of(project: Project, before: ResolvedFleet, now: Date, edited: readonly string[]): Reach | undefined {
    const { root, leftAlone } = project;
    const code = separableCodeOf(project);
    const needsEveryCluster = before.policies.some(({ definition }) => definition.fleet);
    const last = code && !leftAlone?.size && !needsEveryCluster ? readLastSynth(project, now) : undefined;
    if (code === undefined || last === undefined || !areCurrent(code.reads)) return undefined;
    const imported = new Set(code.files.map((file) => displayPath(root, file)));
    const changed = [...changedFiles(last.sources, stampSources(root, code.files)), ...edited];
    const lists = changed.map((file) => (imported.has(file) ? undefined : listAt(file, before)));
    if (!lists.every((list) => list !== undefined)) return undefined;
    // The untouched clusters still depend on these.
    addReads(code.reads, last.reads);
    return new Reach(last, before, lists);
  }

  readonly untouched = new Map<string, ClusterSummary>();
  /** The templates whose instances may have seen the change in the fleet view. */
  private readonly readers: ReadonlySet<string>;

  private constructor(
    readonly last: LastSynth,
    private readonly before: ResolvedFleet,
    lists: readonly FileRole[],
  ) {
    const views = [...last.clusters.values()].map(({ summary }) => summary.view);
    const isListed = lists.some(({ template = '' }) => views.some(({ listed }) => listed.has(template)));
    this.readers = new Set(isListed ? views.flatMap(({ readers }) => [...readers]) : []);
    const edited = new Set(lists.flatMap((list) => [list.cluster, witnessOf(list, before)]));
    const reached = before.clusters.filter(
      ({ name, instances }) => edited.has(name) || instances.some(({ template }) => this.readers.has(template.name)),
    );
    const withHubs = new Set(reached.flatMap(({ name, delivery }) => [name, delivery?.host]));
    for (const [name, { summary }] of last.clusters) if (!withHubs.has(name)) this.untouched.set(name, summary);
  }

  /** Throws if the template of an edited instance carries something over to the instances that are rendered later. */
  refuseState(after: ResolvedFleet): void {
    for (const [fleet, other] of [
      [this.before, after],
      [after, this.before],
    ] as const) {
      const run = new RenderRun(fleet);
      const others = this.reachedIn(other);
      const edited = [...this.reachedIn(fleet).values()].filter((one) => !haveSameEntry(one, others.get(one.id)));
      const samples = new Map(edited.map((placed) => [placed.template, placed]));
      for (const placed of samples.values())
        if (keepsState(placed, run, fleet === this.before)) throw new BeyondReach();
    }
  }

  /** Throws if an instance fails that the edit has left as it was, which it may not do in a full synth. */
  confirmErrors(after: ResolvedFleet, problems: readonly Problem[]): void {
    const failed = problems.flatMap(({ severity, instance }) => (severity === 'error' && instance) || []);
    for (const cluster of after.clusters) {
      const own = failed.filter((id) => id.startsWith(`${cluster.name}/`));
      if (own.length > 0) this.confirm(cluster, own);
    }
  }

  /**
   * Throws unless the edit explains each of a cluster's changed ids. Any other change has a cause that no stamp shows,
   * such as a file outside the project, and so may reach the untouched clusters too.
   */
  confirm(cluster: ResolvedCluster, changed: Iterable<string>): void {
    const byId = (one?: ResolvedCluster): Map<string, PlacedInstance> =>
      new Map(one?.instances.map((placed) => [placed.id, placed]));
    const [was, is] = [byId(this.before.clusters.find(({ name }) => name === cluster.name)), byId(cluster)];
    for (const id of changed) {
      if (!isInstanceId(id) || this.readers.has(templateOf(id))) continue;
      if (haveSameEntry(was.get(id), is.get(id))) throw new BeyondReach();
    }
  }

  private reachedIn({ clusters }: ResolvedFleet): Map<string, PlacedInstance> {
    const reached = clusters.filter(({ name }) => !this.untouched.has(name));
    return new Map(reached.flatMap(({ instances }) => instances.map((placed) => [placed.id, placed] as const)));
  }
}

/**
 * A template that hands out numbers is found out when an unedited instance gets another one. Where the edited cluster
 * may have no such instance, this is a cluster that has.
 */
function witnessOf({ cluster, template }: FileRole, { clusters }: ResolvedFleet): string | undefined {
  const countOn = (one?: ResolvedCluster): number =>
    one?.instances.filter((placed) => placed.template.name === template).length ?? 0;
  if (countOn(clusters.find(({ name }) => name === cluster)) > 1) return undefined;
  return clusters.findLast((one) => one.name !== cluster && countOn(one) > 0)?.name;
}

function haveSameEntry(one: PlacedInstance | undefined, other: PlacedInstance | undefined): boolean {
  return isDeepStrictEqual(entryOf(one), entryOf(other));
}

function listAt(file: string, { templates }: ResolvedFleet): FileRole | undefined {
  try {
    const role = file.startsWith('clusters/') ? roleOf(file, [...templates.keys()]) : undefined;
    return role?.template === undefined ? undefined : role;
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return undefined;
    throw thrown;
  }
}

function entryOf(placed: PlacedInstance | undefined): unknown {
  return placed && [placed.declared.props, placed.declared.adjustment?.props];
}
