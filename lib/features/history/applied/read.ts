import { compareText, memoize } from '../../../core/data';
import { type Problem, warning } from '../../../core/problem';
import { formatTimestamp } from '../../../core/time';
import { resolveCommit } from '../../../exec/git';
import { describeFiles } from '../changes';
import type { InstanceFile, Selection } from '../selection';
import { Versions } from '../versions';
import type { AppliedCluster, AppliedEvent, AppliedHistory, AppliedObservation, AppliedState } from './model';
import { AppliedRecord, isGap, type Period } from './record';

type Files = ReadonlyMap<string, InstanceFile & { readonly commit: string }>;

const UNOBSERVED = { state: 'unobserved', revisions: [], unhealthy: [] } as const;

/** Joins the record of observations with the values that the observed commits hold. */
export class AppliedReader {
  private readonly record: AppliedRecord;
  private readonly periods: Map<string, Period[]>;
  private readonly versions: Versions;
  private readonly lacking = new Set<string>();
  private readonly observationOf = memoize((period: Period) => this.record.read(period));
  private readonly filesOf = memoize((period: Period) => this.readFiles(period));

  constructor(
    private readonly selection: Selection,
    head: string,
  ) {
    this.record = new AppliedRecord(selection.folder);
    const recorded = this.record.periods();
    const today = selection.filesIn(head);
    // A cluster that was never observed is shown as such.
    const names = new Set([...recorded.keys(), ...today.map(({ id }) => id.slice(0, id.indexOf('/')))]);
    const selected = [...names].filter((name) => selection.mayHold(name)).sort();
    this.periods = new Map(selected.map((name) => [name, recorded.get(name) ?? []]));
    this.versions = new Versions(selection.folder);
    this.versions.load(today);
    for (const file of today) this.versions.noteHiddenValues(file.id, file);
  }

  stateAt(time: Date): AppliedState {
    const clusters = [...this.periods].map(([cluster, periods]): AppliedCluster => {
      const index = periods.findLastIndex(({ from }) => from <= time);
      const [period, next] = [periods[index], periods[index + 1]];
      const isAfter = period === undefined || period.until < time;
      const times = {
        ...(period && { observedAt: formatTimestamp(isAfter ? period.until : period.from) }),
        ...(isAfter && next && next.blob !== period?.blob && { changedBy: formatTimestamp(next.from) }),
      };
      if (period === undefined || isGap(period.until, time)) return { cluster, ...UNOBSERVED, ...times, instances: [] };
      const files = [...(this.filesOf(period) ?? []).values()];
      this.versions.load(files);
      const instances = files.flatMap((file) => this.versions.instanceOf(file, file.commit) ?? []);
      return { cluster, ...this.selected(period), ...times, instances };
    });
    return { at: formatTimestamp(time), clusters, problems: this.problems() };
  }

  /** The newest `limit` events from `since` on. */
  events(now: Date, since: Date | undefined, limit: number): AppliedHistory {
    const pending = [...this.periods.values()].flatMap((periods) =>
      periods.flatMap((period, index) => {
        const next = periods[index + 1];
        const seen = { time: period.from, end: period.from, read: () => this.eventOf(periods, index) };
        if (!isGap(period.until, next?.from ?? now)) return [seen];
        return [{ time: period.until, end: next?.from ?? now, read: () => gapOf(period, next) }, seen];
      }),
    );
    const events: AppliedEvent[] = [];
    for (const { end, read } of pending.sort((a, b) => b.time.getTime() - a.time.getTime())) {
      if (events.length > limit) break;
      const event = since === undefined || end >= since ? read() : undefined;
      if (event) events.push(event);
    }
    const never = [...this.periods].filter(([, periods]) => periods.length === 0);
    const unobserved = never.map(([name]) => warning(`the cluster "${name}" has never been observed`));
    return {
      events: events.slice(0, limit),
      more: events.length > limit,
      problems: [...unobserved, ...this.problems()],
    };
  }

  /** Gives nothing for a revision that changed nothing of the selected instances. */
  private eventOf(periods: readonly Period[], index: number): AppliedEvent | undefined {
    const [period, previous] = [periods[index] as Period, periods[index - 1]];
    const after = this.filesOf(period);
    const known = after && periods.findLast((earlier, at) => at < index && this.filesOf(earlier) !== undefined);
    const before: Files = (known && this.filesOf(known)) ?? new Map();
    const ids = after ? [...new Set([...before.keys(), ...after.keys()])].sort(compareText) : [];
    const pairs = ids
      .map((id) => ({ id, before: before.get(id), after: after?.get(id) }))
      .filter((pair) => pair.before?.blob !== pair.after?.blob);
    this.versions.load(pairs.flatMap((pair) => [pair.before ?? [], pair.after ?? []].flat()));
    const changes = pairs.flatMap(
      (pair) => describeFiles(pair, [pair.before?.commit ?? '', pair.after?.commit ?? ''], this.versions) ?? [],
    );
    const healthOf = (one: Period): string => [this.selected(one).state, ...this.selected(one).unhealthy].join();
    const isSame = previous && !isGap(previous.until, period.from) && healthOf(previous) === healthOf(period);
    if (isSame && changes.length === 0 && (after || this.selected(period).revisions.length === 0)) return undefined;
    const times = { time: formatTimestamp(period.from), ...(previous && { after: formatTimestamp(previous.until) }) };
    return { cluster: period.cluster, ...times, ...this.selected(period), changes };
  }

  private selected(period: Period): AppliedObservation {
    const observation = this.observationOf(period);
    return { ...observation, unhealthy: observation.unhealthy.filter((id) => this.selection.has(id)) };
  }

  /** The selected instances' files, each from the commit that its sync object had applied. Undefined if that is unknown. */
  private readFiles(period: Period): Files | undefined {
    const { revisions } = this.observationOf(period);
    const files = new Map<string, InstanceFile & { commit: string }>();
    for (const { revision, commit, folders } of revisions) {
      if (commit === undefined || resolveCommit(this.selection.folder, commit) === undefined) {
        this.lacking.add(commit ?? revision);
        return undefined;
      }
      for (const file of this.selection.filesIn(commit, `${period.cluster}/`)) {
        const isApplied = folders.some((folder) => file.path.startsWith(`${period.cluster}/${folder}`));
        if (isApplied) files.set(file.id, { ...file, commit });
      }
    }
    return revisions.length > 0 ? files : undefined;
  }

  private problems(): Problem[] {
    const hint = 'Run "git fetch". An artifact that was pushed from uncommitted files has no commit.';
    const lacking = [...this.lacking].map((revision) =>
      warning(`this clone has no commit for ${revision}, so the values applied with it are not known`, { hint }),
    );
    return [...lacking, ...this.versions.problems];
  }
}

function gapOf({ cluster, until }: Period, next: Period | undefined): AppliedEvent {
  const times = { time: formatTimestamp(until), ...(next && { until: formatTimestamp(next.from) }) };
  return { cluster, ...UNOBSERVED, ...times, changes: [] };
}
