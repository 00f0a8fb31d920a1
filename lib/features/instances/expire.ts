import { FleetError, failOnErrors } from '../../core/errors';
import { error, type Source, warning } from '../../core/problem';
import { type Change, changeSources, type Draft, type EditOptions, type EditResult } from '../../fleet/change-sources';
import { readHeader } from '../../formats/header';
import { OutputFolder } from '../../output/output-folder';
import { placeOf } from '../../project/entries';
import type { ClusterSelection } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import type { ResolvedCluster } from '../../resolve/model';
import { removeHolds } from '../rollout';
import { removeEntries } from './remove-entries';

export interface ExpireOptions extends EditOptions, ClusterSelection {}

export interface ExpireResult extends EditResult {
  /** The ids whose entries were removed. */
  readonly expired: readonly string[];
  /** Expired instances that TypeScript declares. Their objects are gone, and their entries are yours to delete. */
  readonly inCode: readonly (Partial<Source> & { readonly id: string })[];
}

export async function expire(options: ExpireOptions = {}): Promise<ExpireResult> {
  let overdue: string[] = [];
  // The file that ends a placed instance on one cluster has to stay, and so has the placement.
  const adjusted = new Set<string>();
  function decide(draft: Draft): Change<Omit<ExpireResult, keyof EditResult>> {
    const fleet = resolveProject(draft.project, draft);
    const clusters = selectClusters(fleet, options);
    const past = clusters.flatMap((cluster) => cluster.expired);
    overdue = clusters
      .flatMap(({ instances }) => instances)
      .filter(({ stored, expiresAt = '' }) => stored && Date.parse(expiresAt) <= draft.now.getTime())
      .map(({ id }) => id);
    const inFiles = past.filter(({ declared }) => declared.origin !== undefined && !declared.origin.isKeptExpired);
    for (const { id, declared } of past) if (declared.adjustment?.props.expiresAt) adjusted.add(id);
    const inCode = past
      .filter(({ declared }) => declared.origin === undefined)
      .map((placed) => ({ id: placed.id, ...placeOf(fleet, placed) }));
    if (inFiles.length > 0) removeEntries(draft, fleet, inFiles);
    // A file that cannot be read may hold what has expired.
    else failOnErrors(fleet.problems);

    const expired = inFiles.map(({ id }) => id);
    removeHolds(draft, fleet, expired);
    const isNothingToDo = expired.length === 0 && !hasExpiredOutput(draft.project, clusters, draft.now);
    const { clusters: names, where } = options;
    return { details: { expired, inCode }, isNothingToDo, selection: { clusters: names, where } };
  }

  const result = await changeSources(options, decide, { leavesBroken: true });
  const stuck = 'it has expired, and keeps running until the errors of its template are fixed';
  // Failing would lose what was done for other templates, so it waits for a run that has nothing else to do.
  if (overdue.length > 0 && result.files.length + result.removed.length === 0) {
    throw new FleetError([...overdue.map((instance) => error(stuck, { instance })), ...result.problems]);
  }
  const hint = 'It is no longer rendered. Delete its entry at this line.';
  const notes = result.inCode
    .filter(({ id }) => !adjusted.has(id))
    .map(({ id, ...place }) =>
      warning('it has expired, and is declared in TypeScript', { ...place, instance: id, hint }),
    );
  return {
    ...result,
    problems: [...result.problems, ...notes, ...overdue.map((instance) => warning(stuck, { instance }))],
  };
}

/** Whether `dist/` still holds an expired instance: one in TypeScript, or one whose entry a killed run removed. */
function hasExpiredOutput(project: Project, clusters: readonly ResolvedCluster[], now: Date): boolean {
  const output = new OutputFolder(distOf(project), project.root);
  return clusters.some(({ name, instances, expired }) => {
    const [live, past] = [new Set(instances.map(({ id }) => id)), new Set(expired.map(({ id }) => id))];
    return [...output.read(name)].some(([file, text]) => {
      const { id = '', expiresAt = '' } = readHeader(text, output.describe(name, file)) ?? {};
      return past.has(id) || (!live.has(id) && Date.parse(expiresAt) <= now.getTime());
    });
  });
}
