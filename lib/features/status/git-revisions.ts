import * as fs from 'node:fs';
import * as path from 'node:path';
import { listSome } from '../../core/text';
import type { GitAddress } from '../../delivery/settings';
import { blocked, type Revisions, type StateWithReason, shortRevision } from '../../delivery/status';
import {
  findGitFolder,
  type GitFile,
  type GitFolder,
  hasText,
  listFiles,
  readFiles,
  resolveCommit,
} from '../../exec/git';
import { normalizeText } from '../../output/compare';
import type { ClusterFolder } from '../../output/scan-folder';

const MANIFEST = /\.(?:ya?ml|json)$/;
const COMMIT = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;

/** A commit is current when it holds the cluster's folder as it is here, whatever else it changed. */
export function gitRevisions(folder: string, disk: ClusterFolder, address: GitAddress): Revisions {
  const local = findGitFolder(folder);
  if (local === undefined) return blocked('unknown', 'dist/ is not in a git repository, so no commit can be compared');
  const head = resolveCommit(local, 'HEAD');
  const committed = head === undefined ? [] : manifestsAt(local, head);
  const changed = uncommitted(local, committed, disk);
  if (changed.length > 0) {
    return blocked('behind', `${local.prefix} has changes that are not committed: ${listSome(changed, 3)}`);
  }

  const followed = { top: local.top, prefix: `${address.path}/` };
  const wanted = fingerprint(committed);
  function compare(revision: string): StateWithReason<'behind' | 'unknown'> | undefined {
    const commit = revision.replace(/^sha256:/, '');
    const shown = shortRevision(commit);
    if (!COMMIT.test(commit) || resolveCommit(followed, commit) === undefined) {
      return { state: 'unknown', reason: `it is on the commit ${shown}, which this clone lacks. Run "git fetch"` };
    }
    if (fingerprint(manifestsAt(followed, commit)) === wanted) return undefined;
    return { state: 'behind', reason: `it is on the commit ${shown}, whose ${address.path} differs from the one here` };
  }
  const mismatches = new Map<string, ReturnType<typeof compare>>();
  return {
    wanted: head,
    mismatch(revision) {
      if (!mismatches.has(revision)) mismatches.set(revision, compare(revision));
      return mismatches.get(revision);
    },
  };
}

function manifestsAt(folder: GitFolder, commit: string): GitFile[] {
  return listFiles(folder, commit).filter((file) => MANIFEST.test(file.path));
}

function fingerprint(files: readonly GitFile[]): string {
  return files.map((file) => `${file.blob} ${file.path}`).join('\n');
}

function uncommitted(folder: GitFolder, committed: readonly GitFile[], disk: ClusterFolder): string[] {
  const texts = new Map(disk.files);
  for (const [file, type] of disk.foreign) {
    if (type !== 'file' || !MANIFEST.test(file)) continue;
    texts.set(file, normalizeText(fs.readFileSync(path.join(folder.top, folder.prefix, file), 'utf8')));
  }
  const differing = committed.filter((file) => !hasText(file, texts.get(file.path) ?? ''));
  // They may have been committed with other line ends.
  const contents = readFiles(folder, differing);
  const changed = differing.filter((file, index) => normalizeText(contents[index] as string) !== texts.get(file.path));
  for (const file of committed) texts.delete(file.path);
  return [...changed.map((file) => file.path), ...texts.keys()].sort();
}
