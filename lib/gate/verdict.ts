import type { GuardSettings } from '../config/fleet';
import { FleetError } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { type ApprovalOptions, type Grant, isApproved } from './approvals';
import type { ClusterFindings, Finding } from './findings';
import { excessesOf } from './limits';
import { unstagedExcesses } from './rules/unstaged';
import { howToApprove, narrowestApproval } from './suggest';
import type { Trailers } from './trailers';

/** What the gate says of a change. */
export interface GuardVerdict {
  readonly refused: boolean;
  /** The narrowest approval that lets it pass. */
  readonly needs: ApprovalOptions;
  /** All the globs of `needs`. */
  readonly approve: readonly string[];
  /** The refusal as `synth` reports it: how to approve, and then each reason. */
  readonly problems: readonly Problem[];
}

export interface Question {
  /** The clusters that the command writes or publishes. */
  readonly clusters: readonly ClusterFindings[];
  /** The rest of the fleet. Its findings count towards the limits, and are refused when its own turn comes. */
  readonly others?: readonly ClusterFindings[];
  readonly settings: GuardSettings | undefined;
  readonly grants: readonly Grant[];
}

/** The gate. It refuses each finding that needs an approval and has none, and removals and restarts only if they are over a limit. */
export function judge({ clusters, others = [], settings, grants }: Question): GuardVerdict {
  const open = [...clusters, ...others].map((cluster) => {
    const findings = cluster.findings.filter((finding) => !isApproved(finding, grants));
    return { ...cluster, findings, removals: findings.filter(({ type }) => type === 'removal') };
  });
  const own = new Set(open.slice(0, clusters.length).flatMap(({ findings }) => findings));
  const restarts = open.flatMap(({ findings }) => findings.filter(({ needs }) => needs === 'unstaged'));
  const excesses = [...excessesOf(open, settings), ...unstagedExcesses(restarts, open)].filter(({ findings }) =>
    findings.some((it) => own.has(it)),
  );
  const dangers = [...own].filter((finding) => !isCounted(finding));
  if (excesses.length + dangers.length === 0) return { refused: false, needs: {}, approve: [], problems: [] };

  const refused = [...dangers, ...excesses.flatMap(({ findings }) => findings).filter((it) => own.has(it))];
  const needs = narrowestApproval(refused, new Set(clusters.flatMap(({ gone }) => [...gone])));
  return {
    refused: true,
    needs,
    approve: [...new Set<string>(Object.values(needs).flat())],
    problems: [
      // How to approve comes first, so that a long report cannot cut it off.
      error('the gate refuses this change', { hint: howToApprove(needs) }),
      ...excesses.map(({ message, hint }) => error(message, { hint })),
      ...dangers.map(toProblem),
    ],
  };
}

/** `judge`, with the approvals in commit messages. History is read only if it could matter. */
export function judgeWithTrailers(question: Question, readTrailers: () => Trailers): GuardVerdict {
  const unaided = judge(question);
  if (!unaided.refused) return unaided;
  const { grants, notes } = readTrailers();
  const verdict = judge({ ...question, grants: [...question.grants, ...grants] });
  return verdict.refused ? { ...verdict, problems: [...verdict.problems, ...notes()] } : verdict;
}

/** Whether the rest of the fleet could take these clusters over a limit. */
export function countsTowardsLimits(clusters: readonly ClusterFindings[], grants: readonly Grant[]): boolean {
  return clusters.some(({ findings }) => findings.some((it) => isCounted(it) && !isApproved(it, grants)));
}

function isCounted({ type, needs }: Finding): boolean {
  return type === 'removal' || needs === 'unstaged';
}

export function enforce({ refused, problems }: GuardVerdict): void {
  if (refused) throw new FleetError(problems, { refused });
}

function toProblem({ id, object, field, message, hint }: Finding): Problem {
  return error(message, { instance: id, object, ...(field !== undefined && { field }), hint });
}
