import { groupBy, memoize } from '../core/data';
import { idMatcher, splitIdGlobs } from '../core/id-glob';
import { type Problem, warning } from '../core/problem';
import { quote } from '../core/text';
import * as git from '../exec/git';
import { commitMessages } from '../exec/git-changes';
import { UNSHALLOW } from '../output/committed-output';
import { APPROVALS, type Grant, grantOf, splitGlob } from './approvals';
import { CommitScope, OutputHistory } from './commit-scope';
import type { ClusterFindings } from './findings';

/** As copied from the flag, or written so that Markdown leaves the stars alone. */
const QUOTED = /^(['"`])(.+)\1$/;

export interface Trailers {
  readonly grants: readonly Grant[];
  /** Why a trailer did not count. They are shown with a refusal. */
  notes(): Problem[];
}

export const NO_TRAILERS: Trailers = { grants: [], notes: () => [] };

/** A cluster, and the commit that its baseline is from, if that is known. */
export interface ClusterSince {
  readonly findings: ClusterFindings;
  readonly since: string | undefined;
}

/**
 * The approvals in the commits after each cluster's baseline. Where it is not known which commits those are, only the
 * last one counts, so that an old approval never applies again.
 */
export function readTrailers(folder: git.GitFolder, clusters: readonly ClusterSince[]): Trailers {
  const isShallow = git.isShallow(folder);
  const history = new OutputHistory(folder);
  const notes = new Map<string, Problem>();
  const note = (message: string, hint: string): void => void notes.set(message, warning(message, { hint }));
  if (isShallow) note('this clone is shallow, so a trailer may not be visible', UNSHALLOW);
  const ofFleet = clusters.flatMap(({ findings: { cluster, sizes } }) => [
    `${cluster}/_fleet`,
    ...[...sizes.keys()].map((template) => `${cluster}/${template}`),
  ]);

  const grants = groupBy(clusters, ({ since }) => since ?? '').flatMap((group) => {
    const given = group[0]?.since && git.resolveCommit(folder, group[0].since);
    const since = given && (!isShallow || git.isJoinedToHead(folder, given)) ? given : undefined;
    const contexts = new Map(group.map(({ findings }) => [findings.cluster, findings.context]));
    return commitMessages(folder, since).flatMap(({ commit, message }) => {
      const scope = new CommitScope(history, commit, since);
      const known = memoize((_: null) => [...ofFleet, ...scope.templateFolders()]);
      // A squash merge leaves trailers in the middle of its message: git indents them, and a forge lists subjects.
      return [...APPROVALS].flatMap(([approval, { trailer }]) =>
        [...message.matchAll(new RegExp(`^[ \\t]{0,8}(?:[*-] )?${trailer}:(.*)$`, 'gim'))].flatMap((line): Grant[] => {
          const name = `the ${trailer} trailer of commit ${commit.slice(0, 12)}`;
          const globs = splitIdGlobs(line[1] ?? '').map((word) => word.replace(QUOTED, '$2'));
          const stray = globs.find((glob) => !isGlobOf(glob, known(null)));
          if (stray !== undefined) {
            const hint = 'Write only globs on that line, and put the reason on another.';
            note(`${name} approves nothing, because ${quote(stray)} is no id glob of this fleet`, hint);
            return [];
          }
          const matches = grantOf(approval, globs);
          const grant: Grant = (finding, id) => {
            const cluster = id.slice(0, id.indexOf('/'));
            const context = contexts.get(cluster);
            if (context === undefined || !matches(finding, id)) return false;
            if (scope.causes(finding, cluster, context)) return true;
            const hint = 'To approve earlier changes, add an empty commit with the trailer: git commit --allow-empty.';
            note(`${name} covers only that commit's own change, and not all that it matches on "${cluster}"`, hint);
            return false;
          };
          return [grant];
        }),
      );
    });
  });
  return { grants, notes: () => [...notes.values()] };
}

/** Whether a word names a cluster and a template that exist. Any word of a sentence could be a glob otherwise. */
function isGlobOf(word: string, templateFolders: readonly string[]): boolean {
  const ids = splitGlob(word)?.ids;
  return ids !== undefined && (ids.startsWith('**') || templateFolders.some(idMatcher([ids.split('/', 2).join('/')])));
}
