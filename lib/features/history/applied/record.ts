import { fail } from '../../../core/errors';
import { type GitFolder, hasText, listFiles, readFiles, resolveCommit } from '../../../exec/git';
import { mainRemote, remoteNames } from '../../../exec/git-branches';
import { allCommits, branchCommits, type Commit, fileChanges, readCommit } from '../../../exec/git-log';
import { commitFiles, fetchBranch, pushCommit, setRef } from '../../../exec/git-record';
import { toNamePart } from '../../../kubernetes/names';
import type { AppliedObservation } from './model';

// This is a stored format. Each commit of the record's branch is one round of observations, at the commit's time. Its
// tree has a `<cluster>.json` for each cluster, and its subject says which of them were asked.
const VERSION = 1;
const ALL = 'Observe all clusters';
const ONLY = 'Observe only ';

/** Observations that are further apart say nothing of the time between them. */
export const LONGEST_GAP_MS = 3_600_000;
/** An unchanged answer is recorded no more often, so that a loop does not flood the record. */
const SHORTEST_GAP_MS = 300_000;
const ATTEMPTS = 5;

/** A run of equal observations of one cluster, with no gap. */
export interface Period {
  readonly cluster: string;
  readonly blob: string;
  readonly from: Date;
  until: Date;
}

/** What the clusters were seen to have applied, on a branch that shares no history with the fleet's. */
export class AppliedRecord {
  readonly branch: string;
  private readonly top: GitFolder;
  private readonly remote: string | undefined;
  private readonly refs: { readonly local: string; readonly fetched: string };

  /** `dist` is the output folder. Each project of a repository has its own record. */
  constructor(dist: GitFolder) {
    this.top = { top: dist.top, prefix: '' };
    this.branch = ['cdk8s-fleet-applied', toNamePart(dist.prefix.replace(/[^/]*\/$/, ''))].filter(Boolean).join('-');
    this.remote = mainRemote(remoteNames(this.top));
    this.refs = {
      local: `refs/heads/${this.branch}`,
      fetched: `refs/remotes/${this.remote ?? 'origin'}/${this.branch}`,
    };
  }

  /** Adds one round, and pushes it if there is a remote. It gives the commit, or nothing if that was not needed. */
  append(seen: ReadonlyMap<string, AppliedObservation>, isWholeFleet: boolean, now: Date): string | undefined {
    const { top, remote, branch, refs } = this;
    const files = new Map(
      [...seen].map(([name, it]) => [`${name}.json`, `${JSON.stringify({ version: VERSION, ...it }, null, 2)}\n`]),
    );
    const subject = isWholeFleet ? ALL : ONLY + [...seen.keys()].join(' ');
    for (let attempt = 1; ; attempt++) {
      if (remote) fetchBranch(top, remote, branch, refs.fetched);
      const tip = this.tip();
      const parent = tip === undefined ? undefined : readCommit(top, tip);
      if (parent?.subject === subject && this.isRepeat(parent, files, now)) return undefined;
      // The record's order is that of time, also if two machines' clocks differ.
      const time = parent && parent.time > now ? parent.time : now;
      const commit = commitFiles(top, { parent: tip, subject, time, files, replacesAll: isWholeFleet });
      const failure = remote ? pushCommit(top, remote, commit, branch) : setRef(top, refs.local, commit, tip);
      if (failure === undefined) {
        if (remote) fetchBranch(top, remote, branch, refs.fetched);
        return commit;
      }
      const hint = `Allow this clone to push to the branch "${branch}".`;
      if (attempt === ATTEMPTS) fail(`the observations cannot be recorded: ${failure}`, { hint });
    }
  }

  /** Each cluster's periods, oldest first. */
  periods(): Map<string, Period[]> {
    const tip =
      this.tip() ??
      fail(`there is no record of what was applied: this clone has no branch "${this.branch}"`, {
        hint: 'Run "git fetch". To start a record, run "cdk8s-fleet status --record" or "cdk8s-fleet reconcile".',
      });
    const changes = fileChanges(this.top, branchCommits(this.top, [tip], ['*.json']), ['*.json']);
    const blobs = new Map<string, string | undefined>();
    const periods = new Map<string, Period[]>();
    for (const { id, time, subject } of allCommits(this.top, tip).reverse()) {
      for (const { path, after } of changes.get(id) ?? []) blobs.set(path.slice(0, -'.json'.length), after);
      const asked =
        subject === ALL ? blobs.keys() : subject.startsWith(ONLY) ? subject.slice(ONLY.length).split(' ') : [];
      for (const cluster of asked) {
        const blob = blobs.get(cluster);
        if (blob === undefined) continue;
        const own = periods.get(cluster) ?? [];
        const last = own.at(-1);
        if (last?.blob === blob && !isGap(last.until, time)) last.until = time;
        else own.push({ cluster, blob, from: time, until: time });
        periods.set(cluster, own);
      }
    }
    return periods;
  }

  read({ cluster, blob }: Period): AppliedObservation {
    const path = `${cluster}.json`;
    const details = { file: `${this.branch}:${path}` };
    let stored: Partial<AppliedObservation> & { version?: unknown } = {};
    try {
      stored = Object(JSON.parse(readFiles(this.top, [{ path, blob }])[0] as string));
    } catch {}
    const { version, state, revisions, unhealthy } = stored;
    if (Number(version) > VERSION)
      fail('a newer cdk8s-fleet wrote this observation', { ...details, hint: 'Upgrade it.' });
    if (state && Array.isArray(revisions) && Array.isArray(unhealthy)) return { state, revisions, unhealthy };
    return fail('the observation is damaged', { ...details, hint: 'Leave it out with --since or --cluster.' });
  }

  private tip(): string | undefined {
    return resolveCommit(this.top, this.refs.fetched) ?? resolveCommit(this.top, this.refs.local);
  }

  private isRepeat(parent: Commit, files: ReadonlyMap<string, string>, now: Date): boolean {
    if (now.getTime() - parent.time.getTime() >= SHORTEST_GAP_MS) return false;
    const stored = listFiles(this.top, parent.id).filter(({ path }) => parent.subject === ALL || files.has(path));
    return stored.length === files.size && stored.every((file) => hasText(file, files.get(file.path) ?? ''));
  }
}

export function isGap(from: Date, to: Date): boolean {
  return to.getTime() - from.getTime() > LONGEST_GAP_MS;
}
