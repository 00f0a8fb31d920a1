import type { GuardSettings } from '../../config/fleet';
import type { Grant } from '../../gate/approvals';
import { contextOf } from '../../gate/change-set';
import { type ClusterFindings, withoutFindings } from '../../gate/findings';
import { NO_TRAILERS, readTrailers } from '../../gate/trailers';
import { countsTowardsLimits, enforce, judgeWithTrailers } from '../../gate/verdict';
import type { PackedFleet } from './pack';
import type { Comparison } from './published';

/** Judges what a push would replace. `compareOthers` reads the clusters that it leaves out, if the limits need them. */
export async function enforceGate(
  selected: readonly Comparison[],
  { checkout, now }: PackedFleet,
  rules: { readonly settings: GuardSettings | undefined; readonly grants: readonly Grant[] },
  compareOthers: () => Promise<readonly Comparison[]>,
): Promise<void> {
  const findingsOf = ({ findings, local: { cluster } }: Comparison): ClusterFindings =>
    findings ?? withoutFindings(cluster, contextOf(cluster, now));
  const clusters = selected.map(findingsOf);
  const rest = countsTowardsLimits(clusters, rules.grants) ? await compareOthers() : [];
  // Each cluster has the trailers since its own last commit, so one that lags behind keeps no approval alive for others.
  const all = [...selected, ...rest].map((it) => ({ findings: findingsOf(it), since: it.lastCommit }));
  const question = { ...rules, clusters, others: rest.map(findingsOf) };
  enforce(judgeWithTrailers(question, () => (checkout ? readTrailers(checkout.folder, all) : NO_TRAILERS)));
}
