import { isDeepStrictEqual } from 'node:util';
import { ownValue } from '../../core/data';
import { problemsOf } from '../../core/errors';
import { type Problem, warning } from '../../core/problem';
import { type GitFolder, readFiles } from '../../exec/git';
import { branchCommits, fileChanges } from '../../exec/git-log';
import { withoutBom } from '../../formats/text';
import type { RolloutState } from '../../resolve/rollout/model';
import { pinNotes } from '../../resolve/rollout/pin-notes';
import { FLEET_ROLLOUT_FILE, parseRollout } from '../../resolve/rollout/rollout-file';
import { describeCommit, type Point } from './changes';
import type { HistoryResult, HistoryRollout } from './model';
import type { Selection } from './selection';

const GLOBS = [FLEET_ROLLOUT_FILE, 'apps/*/rollout.yaml'];

/** Adds what `rollout.yaml` recorded for the selected instances' templates, in the time that the changes cover. */
export function withRollouts(
  result: Omit<HistoryResult, 'rollouts'>,
  selection: Selection,
  head: string,
  since: Point | undefined,
): HistoryResult {
  const folder: GitFolder = { ...selection.folder, prefix: selection.folder.prefix.replace(/[^/]+\/$/, '') };
  const oldest = result.more ? result.changes.at(-1)?.time : undefined;
  const start = oldest === undefined ? since : new Date(oldest);
  const commits = branchCommits(folder, typeof since === 'string' ? [head, `^${since}`] : [head], GLOBS).filter(
    ({ time }) => typeof start !== 'object' || time >= start,
  );
  if (commits.length === 0) return { ...result, rollouts: [] };

  const ids = [...selection.filesIn(head).map(({ id }) => id), ...result.changes.map(({ instance }) => instance)];
  const paths = new Set([FLEET_ROLLOUT_FILE, ...ids.map((id) => `apps/${id.split('/')[1]}/rollout.yaml`)]);
  const changed = fileChanges(folder, commits, GLOBS);
  const edits = commits.flatMap((commit) =>
    (changed.get(commit.id) ?? []).filter(({ path }) => paths.has(path)).map((change) => ({ commit, ...change })),
  );
  const files = edits.flatMap(({ path, before, after }) =>
    [before, after].flatMap((blob) => (blob ? { path, blob } : [])),
  );
  const texts = new Map(readFiles(folder, files).map((text, index) => [files[index]?.blob, withoutBom(text)]));

  const problems: Problem[] = [];
  const rollouts = edits.flatMap(({ commit, path, before, after }): HistoryRollout[] => {
    try {
      const [old, now] = [before, after].map((blob) =>
        blob ? parseRollout(`${texts.get(blob)}`, path).state : undefined,
      );
      const notes = notesOf(old, now);
      const template = path === FLEET_ROLLOUT_FILE ? undefined : path.split('/')[1];
      return notes.length > 0 ? [{ ...describeCommit(commit), template, notes }] : [];
    } catch (thrown) {
      const message = `what commit ${commit.id.slice(0, 7)} did to the rollout cannot be read: ${problemsOf(thrown)[0]?.message}`;
      problems.push(warning(message, { file: path }));
      return [];
    }
  });
  return { ...result, rollouts, problems: [...result.problems, ...problems] };
}

function notesOf(before: RolloutState | undefined, after: RolloutState | undefined): string[] {
  const pins = Object.entries(after?.waves ?? {});
  const known = pinNotes(
    pins.flatMap(([wave, pin]) => {
      const old = ownValue(before?.waves ?? {}, wave);
      return old && old.release === pin.release && old.since === pin.since ? [[wave, old] as const] : [];
    }),
  );
  const notes = pinNotes(pins).filter((note) => !known.includes(note));
  if (isDeepStrictEqual(before?.paused, after?.paused)) return notes;
  return [...notes, after?.paused ? `paused: ${after.paused.reason.replace(/\s+/g, ' ')}` : 'resumed'];
}
