import { warning } from '../../core/problem';
import { type Change, changeSources, type Draft, type EditResult } from '../../fleet/change-sources';
import { resolveProject } from '../../project/resolve-project';
import type { PromoteOptions } from './promote';
import { type Answers, type Candidate, confirmAnswers, findCandidates } from './promotion-checks';
import { pinBack, planRollback, type RollbackResult } from './rollback';

/** A release that `promote` rolled back. */
export interface FailedRelease extends Pick<RollbackResult, 'template' | 'to' | 'waves' | 'rolledBack' | 'held'> {
  readonly release: string;
  /** Where it failed. */
  readonly wave: string;
  /** As `rollout.yaml` records it. */
  readonly reason: string;
}

interface Details {
  readonly rolledBack: readonly FailedRelease[];
}

/** Rolls back each release that has failed in a wave with `onFailure: 'rollback'`. It gives nothing if there is none. */
export async function undoFailedReleases(
  options: PromoteOptions,
  answers: Answers,
): Promise<(Details & EditResult) | undefined> {
  const failed = [...answers].filter(([, { failure }]) => failure !== undefined).map(([template]) => template);
  if (failed.length === 0) return undefined;

  async function decide(draft: Draft): Promise<Change<Details>> {
    const fleet = resolveProject(draft.project, draft);
    const candidates = (await findCandidates(draft.project, fleet, options)).filter(
      ({ status, checked }) => checked?.rollsBack && failed.includes(status.template),
    );
    const findings = confirmAnswers(draft.project, fleet, candidates, answers);
    const rolledBack: FailedRelease[] = [];
    const named: (readonly string[])[] = [];
    for (const candidate of candidates) {
      const { status, checked } = candidate;
      const [failure, to] = [findings.get(status.template)?.failure, lastGoodRelease(candidate)];
      if (failure === undefined || to === undefined || checked?.release === undefined) continue;
      const reason = `${checked.release} failed in "${checked.name}": ${failure}`;
      const change = pinBack(draft, status, planRollback(status, undefined, to), reason);
      rolledBack.push({ ...change.details, release: checked.release, wave: checked.name, reason });
      named.push(change.named ?? []);
    }
    return { details: { rolledBack }, named: named.flat(), isNothingToDo: rolledBack.length === 0 };
  }

  const result = await changeSources(options, decide, { leavesBroken: true, except: failed });
  if (result.rolledBack.length === 0) return undefined;
  const notes = result.rolledBack.map(({ template, to, reason }) =>
    warning(`${template} is rolled back to ${to}, since ${reason}`, {
      hint: 'Commit and deliver this, and release a fix.',
    }),
  );
  return { ...result, problems: [...result.problems, ...notes] };
}

/**
 * What the next wave still runs, so that an older release on its way there is not taken back too. If that was rolled
 * back itself, only a person can choose.
 */
function lastGoodRelease({ status: { releases, state }, step, checked }: Candidate): string | undefined {
  const release = typeof step === 'string' ? checked?.pin?.previous : step.wave.release;
  return release !== undefined && releases.includes(release) && !state.rolledBack.includes(release)
    ? release
    : undefined;
}
