import { groupBy } from '../../../core/data';
import type { Problem } from '../../../core/problem';
import { groupProblems } from '../../../core/problem-report';
import { count, listSome } from '../../../core/text';
import { flagsOf, trailersOf } from '../../../gate/suggest';
import type { PlanHazard, PlanRefusal, PlanResult } from '../model';
import type { Line, Section } from './model';
import { describeCounts, describeIds, someLines } from './wording';

const MAX_HAZARD_SECTIONS = 12;
const MAX_DRY_RUN_LINES = 12;

export function gateSection({ guard, hazards }: PlanResult, isFull: boolean): Section {
  if (!guard.refused) {
    const title = hazards.some(({ needs }) => needs) ? 'Gate: passes, with the approvals given' : 'Gate: passes';
    return { title, tone: 'good', ids: [], lines: [] };
  }
  // The hazards have sections of their own.
  const shown = new Set(hazards.map(({ instance, message }) => `${instance} ${message}`));
  const others = guard.problems.slice(1).filter(({ instance, message }) => !shown.has(`${instance} ${message}`));
  const reasons = groupProblems(others).map(([first, ...rest]): Line => {
    const text = [first?.instance, first?.object, first?.message].filter(Boolean).join(': ');
    return `! ${text}${rest.length > 0 ? ` (and ${count(rest.length, 'other')})` : ''}`;
  });
  const fixes = [...new Set(others.flatMap(({ hint }) => hint ?? []))].map((hint): Line => `  fix: ${hint}`);
  const lines: Line[] = [
    ...someLines(reasons, isFull),
    ...someLines(fixes, isFull),
    `  to approve, pass ${flagsOf(guard.needs)}`,
    ...trailersOf(guard.needs).map((trailer): Line => `  or commit with the trailer ${trailer}`),
  ];
  return { title: 'Gate: refuses this change', tone: 'danger', ids: [], lines };
}

/** Their number, and then a section for each field, or for each type of hazard if that would give too many. */
export function hazardSections(hazards: readonly PlanHazard[], isFull: boolean): Section[] {
  if (hazards.length === 0) return [{ title: 'Hazards: none', tone: 'good', ids: [], lines: [] }];
  const rankOf = ({ needs }: PlanHazard): number => ['data-loss', 'hazard', undefined].indexOf(needs);
  const worstFirst = hazards.toSorted((a, b) => rankOf(a) - rankOf(b));
  const kindOf = ({ object }: PlanHazard): string => object.split('/')[0] as string;
  const fieldOf = (it: PlanHazard): string => `${kindOf(it)} ${it.field?.replace(/\[[^\]]*\]/g, '[]') ?? ''}`.trim();
  const byField = groupBy(worstFirst, (it) => `${it.type} ${it.needs} ${fieldOf(it)} ${it.hint}`);
  const isByField = isFull || byField.length <= MAX_HAZARD_SECTIONS;
  const sections = (isByField ? byField : groupBy(worstFirst, (it) => `${it.type} ${it.needs}`)).map(
    (same): Section => {
      const ids = [...new Set(same.map((it) => it.instance))];
      const lines = hazardLines(same, isFull);
      if (!isByField) lines.push(`  at: ${listSome([...new Set(same.map(fieldOf))], 40)}`);
      const title = `Hazard (${same[0]?.type}): ${describeIds(ids)}`;
      return { title, tone: 'danger', ids, lines: someLines(lines, isFull) };
    },
  );
  return [
    { title: `Hazards: ${hazards.length.toLocaleString('en-US')}`, tone: 'danger', ids: [], lines: [] },
    ...sections,
  ];
}

/** Hazards of one kind, by an example. In full, there is an example of each message. */
export function hazardLines(same: readonly PlanHazard[], isFull: boolean): Line[] {
  const { needs, hint = '' } = same[0] as PlanHazard;
  const examples = (isFull ? groupProblems(same) : [same]).map((alike): Line => {
    const { object, field, message } = alike[0] as Problem;
    return `! ${alike.length > 1 ? 'such as ' : ''}${object}${field ? ` ${field}` : ''}: ${message}`;
  });
  const approval: Line[] = needs === undefined ? ['  needs no approval, since it may be meant'] : [];
  return [...examples, `  fix: ${hint}`, ...approval];
}

export function dryRunSections({ live }: PlanResult, isFull: boolean): Section[] {
  if (live === undefined) return [];
  const { sent, refusals, unchecked, unanswered } = live;
  const describe = ({ kind, message, instances }: PlanRefusal): string =>
    `${kind} of ${listSome(instances, isFull ? instances.length : 3)}: ${message}`;
  const lines: Line[] = [
    ...(unanswered.length > 0 ? [`! no answer from ${listSome(unanswered)}` as const] : []),
    ...refusals.map((it) => `! ${describe(it)}` as const),
    ...unchecked.map((it) => `  not checked: ${describe(it)}` as const),
  ];
  const title = `Dry runs: ${sent} sent, ${count(refusals.length, 'refusal')}`;
  const tone = refusals.length + unanswered.length > 0 ? 'danger' : 'good';
  return [{ title, tone, ids: [], lines: someLines(lines, isFull, MAX_DRY_RUN_LINES) }];
}

export function restartSections(plan: PlanResult, isFull: boolean): Section[] {
  const { upToDate, restarts, restartsByCluster, restarted } = plan;
  if (restarts === 0) return upToDate ? [] : [{ title: 'Restarts: none', ids: [], lines: [] }];
  const counts = Object.entries(restartsByCluster);
  const title = `Restarts: ${count(restarts, 'workload')} on ${count(counts.length, 'cluster')}`;
  return [{ title, tone: 'warning', aside: describeCounts(counts, isFull), ids: restarted, lines: [] }];
}
