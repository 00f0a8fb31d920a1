import * as path from 'node:path';
import { idMatcher, isIdGlob } from '../../core/id-glob';
import type { Problem } from '../../core/problem';
import * as git from '../../exec/git';
import { readHeader } from '../../formats/header';
import { readOutputObjects } from '../../formats/output-reader';
import { readTrailers, type Trailers } from '../../gate/approvals';
import { type ClusterLosses, findLosses } from '../../gate/losses';
import type { KubeObject } from '../../kubernetes/objects';
import type { ArtifactFiles } from '../../oci/artifact-layer';
import { type FormerFile, normalizeText } from '../../output/compare';
import type { OutputFile } from '../../render/model';
import type { ResolvedCluster } from '../../resolve/model';
import { MANIFEST_FILE } from './published-hand-written';

/** What a cluster would lose of the artifact that was published from `commit`. */
export interface PublishedLosses {
  readonly losses: ClusterLosses;
  readonly commit: string | undefined;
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
    const objects: KubeObject[] = readOutputObjects(file.text, file.source);
    (isSame(name) ? unchanged : fresh).push({ ...file, objects });
  }
  return findLosses({ cluster: cluster.name, unchanged, fresh, former }, cluster, now);
}

/** Like the generated files that belong to no instance. */
function handWrittenId(cluster: string, file: string): string {
  const { dir, name } = path.posix.parse(file);
  return `${cluster}/_fleet/${path.posix
    .join(dir, name)
    .toLowerCase()
    .replace(/[^a-z0-9.-]+/g, '-')}`;
}

/**
 * The ids that trailers approve. Each cluster has only those since its own published commit, so that one which lags
 * behind does not bring an old approval back to life for the others.
 */
export function approvedByTrailers(folder: git.GitFolder, clusters: readonly PublishedLosses[]): Trailers {
  const byCommit = new Map<string | undefined, Trailers>();
  const notes = new Map<string, Problem>();
  const globs = clusters.flatMap(({ losses, commit }) => {
    const trailers = byCommit.get(commit) ?? readTrailers(folder, commit && git.resolveCommit(folder, commit));
    byCommit.set(commit, trailers);
    for (const note of trailers.notes) notes.set(note.message, note);
    const ids = [losses.instances, losses.shared, ...losses.data.map((loss) => loss.occupants)].flat();
    return [...new Set(ids)].filter(idMatcher(trailers.globs)).filter(isIdGlob);
  });
  return { globs, notes: [...notes.values()] };
}
