import { compareText, type StringMap } from '../../core/data';
import { FleetError } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count } from '../../core/text';
import { problemsOfThrow } from '../../core/thrown';
import { isEphemeral } from '../../discovery/sources';
import type { Draft } from '../../fleet/change-sources';
import { writeInstanceFile } from '../../project/edit/instance-file';
import { readSource } from '../../project/source-edits';
import { listDataFiles, readDataFile, roleOf } from '../../resolve/files/data-folder';
import { type DiscoveryMark, readMark, writeMark } from '../../resolve/files/discovery-mark';
import { redact } from '../../secrets/redact';
import type { Claim } from './claim';
import type { HeldBack } from './culprits';
import type { DiscoveredItem } from './discover';
import { factLinesOf } from './facts';

export interface OwnFile extends DiscoveryMark {
  readonly file: string;
  readonly cluster: string;
  readonly isCluster: boolean;
}

/** The files that `discover` owns, and what one run has done with them. */
export class DiscoveryRun {
  /** By id, as the run found them. */
  readonly owned = new Map<string, OwnFile>();
  /** The clusters that hold data files which a person wrote. */
  readonly withOtherFiles = new Set<string>();
  readonly problems: Problem[] = [];
  /** Every instance that was listed, in the order in which they are served. */
  readonly claims: Claim[] = [];
  readonly failedSources = new Set<string>();
  /** Whether any listing gave something. */
  hasFound = false;
  private readonly states = new Map<string, DiscoveredItem>();

  /** The fleet must be free of errors. */
  constructor(
    readonly draft: Draft,
    readonly prune: boolean,
    readonly heldBack: HeldBack,
    /** Shared with the earlier tries of this run. */
    private readonly listings: Map<string, Promise<unknown>>,
  ) {
    const { root, fleet } = draft.project;
    const templates = fleet.templates.map(({ name }) => name);
    for (const file of listDataFiles(root, new Map())) {
      const role = roleOf(file, templates);
      if (role === undefined) continue;
      const mark = readMark(readDataFile(root, file, new Map()), file, role);
      if (mark) this.owned.set(mark.id, { ...mark, file, cluster: role.cluster, isCluster: !role.template });
      else this.withOtherFiles.add(role.cluster);
    }
  }

  get items(): DiscoveredItem[] {
    return [...this.states.values()].sort((a, b) => compareText(a.id, b.id) || compareText(a.source, b.source));
  }

  /** Asks a source once, however often the run is tried. */
  once<Result>(key: string, list: () => Promise<Result>): Promise<Result> {
    if (!this.listings.has(key)) this.listings.set(key, list());
    return this.listings.get(key) as Promise<Result>;
  }

  ownedBy(source: string): OwnFile[] {
    return [...this.owned.values()].filter((own) => own.source === source);
  }

  /** Whether a file's source has left the fleet. Any source that finds the same thing takes the file over. */
  isOrphan({ source }: OwnFile): boolean {
    return !this.draft.project.fleet.discovery?.some(({ name }) => name === source);
  }

  record({ source, id, object }: DiscoveryMark, state: DiscoveredItem['state'], note?: string): void {
    this.states.set(`${source} ${id} ${id.includes('/') ? object : ''}`, { source, id, state, ...(note && { note }) });
  }

  /** Says whether that changes the file. */
  write(mark: DiscoveryMark, file: string, settings: object, note?: string): boolean {
    const { edits } = this.draft;
    const before = edits.read(file);
    const after =
      writeInstanceFile(settings, [writeMark(mark)]) + (mark.id.includes('/') ? '' : factLinesOf(before, file));
    // A checkout's line endings and an editor's byte-order mark are no change.
    const isSame = before?.replaceAll('\r\n', '\n').trim() === after.trim();
    if (!isSame) edits.write(file, after);
    this.record(mark, before === null ? 'added' : isSame ? 'unchanged' : 'changed', note);
    return !isSame;
  }

  /** Removes a file that its source no longer lists, or without `prune` only reports it. */
  drop(own: OwnFile, note?: string): void {
    if (this.prune) this.draft.edits.write(own.file, null);
    this.record(own, this.prune ? 'removed' : 'gone', note);
  }

  refuse(mark: DiscoveryMark, message: string, hint: string): void {
    this.report(mark.source, [error(message, { hint })]);
    this.record(mark, 'failed');
  }

  report(source: string, problems: readonly Problem[]): void {
    for (const problem of problems) {
      this.problems.push({ ...problem, message: `source "${source}": ${problem.message}` });
    }
  }

  /** Leaves an instance as it was. Anyone may make a bad request, so for an ephemeral source that is no error. */
  setAside(claim: Claim, problems: readonly Problem[]): void {
    const { id, source, row, file } = claim;
    if (file !== undefined) this.draft.edits.write(file, readSource(this.draft.project.root, file));
    const severity = isEphemeral(source) ? 'warning' : 'error';
    claim.file = undefined;
    claim.refusal = problems
      .filter((problem) => problem.severity === 'error')
      .map(({ file: place, line, ...problem }) => {
        // Its file is not saved, so a line of it would point at nothing.
        const isOwn = place === undefined || place.startsWith(`clusters/${id}.`);
        return { ...problem, ...(!isOwn && { file: place, line }), severity, instance: id };
      });
    this.report(source.name, claim.refusal);
    this.record({ source: source.name, id, object: row.object }, isEphemeral(source) ? 'refused' : 'failed');
  }

  problemsOf(thrown: unknown, thrower: string): Problem[] {
    const problems = problemsOfThrow(thrown, thrower, this.draft.project.root, {});
    if (FleetError.isFleetError(thrown)) return problems;
    // A client's error may quote its connection string, and this goes to a log or to a request's status.
    return problems.map((problem) => ({ ...problem, message: redact(problem.message) }));
  }

  reportFailure(source: string, thrown: unknown, thrower: string): void {
    this.failedSources.add(source);
    this.report(source, this.problemsOf(thrown, thrower));
  }

  /** An empty list usually means a wrong context or selector, so it removes nothing. */
  reportEmpty(source: string, message: string, kept: readonly OwnFile[]): void {
    const check = "Check the source's settings, such as its context and selector.";
    const [first] = kept;
    if (first !== undefined) this.failedSources.add(source);
    const hint = `${check} If all are really gone, delete their files and run "cdk8s-fleet synth".`;
    this.report(source, [
      first === undefined
        ? warning(message, { hint: check })
        : error(`${message}, so nothing is removed (${count(kept.length, 'file')} kept)`, { file: first.file, hint }),
    ]);
  }
}

const RESERVED = /^cdk8s-fleet\//;

/** These describe the object and not the cluster, or change with each upgrade. */
const OF_TOOLS = [
  /^projectsveltos\.io\/k8s-version$/,
  /^argocd\.argoproj\.io\//,
  /^(?:kustomize|helm)\.toolkit\.fluxcd\.io\//,
  /^(?:clusterctl|topology)\.cluster\.x-k8s\.io(?:\/|$)/,
  /^app\.kubernetes\.io\/(?:instance|managed-by|version)$/,
  /^(?:helm\.sh|applyset\.kubernetes\.io)\//,
];

/** The labels to store, sorted: the live ones that `keys` names, or else all that are stable, and the added ones. */
export function labelsToStore(live: StringMap, keys: readonly string[] | undefined, added: StringMap = {}): StringMap {
  const isWanted = (key: string): boolean => keys?.includes(key) ?? !OF_TOOLS.some((pattern) => pattern.test(key));
  const copied = Object.entries(live).filter(([key]) => isWanted(key) && !RESERVED.test(key));
  const all = Object.entries({ ...Object.fromEntries(copied), ...added });
  return Object.fromEntries(all.sort(([a], [b]) => compareText(a, b)));
}
