import * as path from 'node:path';
import { idMatcher, isIdGlob } from '../../core/id-glob';
import type { Problem } from '../../core/problem';
import * as git from '../../exec/git';
import { readHeader } from '../../formats/header';
import { readOutputObjects } from '../../formats/output-reader';
import { NO_TRAILERS, readTrailers, type Trailers } from '../../gate/approvals';
import { type ClusterLosses, findLosses } from '../../gate/losses';
import type { ArtifactFiles } from '../../oci/artifact';
import { type FormerFile, normalizeText } from '../../output/compare';
import { MANIFEST_FILE } from '../../output/hand-written';
import type { OutputFile } from '../../render/model';
import type { ResolvedCluster } from '../../resolve/model';
import type { Checkout } from './checkout';
import type { Comparison } from './published';

/**
 * The ids that trailers approve. Each cluster has only those since its own published commit, so that one which lags
 * behind does not make an old approval count for the others.
 */
export function approvedByTrailers(comparisons: readonly Comparison[], checkout: Checkout | undefined): Trailers {
  if (checkout === undefined) return NO_TRAILERS;
  const { folder } = checkout;
  const byCommit = new Map<string | undefined, Trailers>();
  const notes = new Map<string, Problem>();
  const globs = comparisons.flatMap(({ losses, lastCommit: commit }) => {
    if (losses === undefined) return [];
    const trailers = byCommit.get(commit) ?? readTrailers(folder, commit && git.resolveCommit(folder, commit));
    byCommit.set(commit, trailers);
    for (const note of trailers.notes) notes.set(note.message, note);
    const ids = [losses.instances, losses.shared, ...losses.data.map((loss) => loss.occupants)].flat();
    return [...new Set(ids)].filter(idMatcher(trailers.globs)).filter(isIdGlob);
  });
  return { globs, notes: [...notes.values()] };
}

/** Compares two artifacts of a cluster, hand-written files included. `source` names the published one. */
export function lossesBetween(
  before: ArtifactFiles,
  after: ArtifactFiles,
  source: string,
  cluster: ResolvedCluster,
  now: Date,
): ClusterLosses | undefined {
  const isSame = (name: string): boolean => after.has(name) && !!before.get(name)?.equals(after.get(name) as Buffer);
  const read = (files: ArtifactFiles, name: string): Omit<FormerFile, 'isGone'> => {
    const text = normalizeText(String(files.get(name)));
    const shown = `${files === before ? source : `dist/${cluster.name}`}/${name}`;
    const id = readHeader(text, shown)?.id ?? handWrittenId(cluster.name, name);
    return { path: name, source: shown, id, text };
  };
  const manifestsOf = (files: ArtifactFiles): string[] => [...files.keys()].filter((name) => MANIFEST_FILE.test(name));

  const former = manifestsOf(before)
    .filter((name) => !isSame(name))
    .map((name) => ({ ...read(before, name), isGone: !after.has(name) }));
  if (former.length === 0) return undefined;
  const unchanged: OutputFile[] = [];
  const fresh: OutputFile[] = [];
  for (const name of manifestsOf(after)) {
    const file = read(after, name);
    (isSame(name) ? unchanged : fresh).push({ ...file, objects: readOutputObjects(file.text, file.source) });
  }
  return findLosses({ cluster: cluster.name, unchanged, fresh, former }, cluster, now);
}

/** An id of the same form as those of the generated files that belong to no instance. */
function handWrittenId(cluster: string, file: string): string {
  const { dir, name } = path.posix.parse(file);
  const stem = path.posix.join(dir, name).toLowerCase();
  return `${cluster}/_fleet/${stem.replace(/[^a-z0-9.-]+/g, '-')}`;
}
