import { groupBy } from '../../../core/data';
import { groupProblems } from '../../../core/problem-report';
import { count, listSome } from '../../../core/text';
import { flagsOf, trailersOf } from '../../../gate/suggest';
import { HEAD } from '../../../resolve/releases/names';
import type { PlanHazard, PlanRefusal, PlanResult, PlanStage } from '../model';
import { type Block, describeCounts, describeIds, type Line, nameIds, truncate } from './wording';

const MAX_HAZARD_BLOCKS = 12;
const REASONS_SHOWN = 5;
const LINES_SHOWN = 5;
const WIDTH = 500;

/** The waves, restarts, hazards and the gate's verdict. They are always shown, so each limits its own size. */
export function alertBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const stages = stageBlocks(plan, isFull);
  if (plan.upToDate && !plan.guard.refused) return stages;
  return [
    ...stages,
    restartBlock(plan, isFull),
    ...hazardBlocks(plan.hazards, isFull),
    ...liveBlocks(plan, isFull),
    gateBlock(plan, isFull),
  ];
}

function liveBlocks({ live }: PlanResult, isFull: boolean): Block[] {
  if (live === undefined) return [];
  const { sent, refusals, unchecked, unanswered } = live;
  const describe = ({ kind, message, instances }: PlanRefusal): string =>
    `${kind} of ${listSome(instances, 3)}: ${truncate(message, WIDTH)}`;
  const lines: Line[] = [
    ...(unanswered.length > 0 ? [`! no answer from ${listSome(unanswered)}` as const] : []),
    ...refusals.map((it) => `! ${describe(it)}` as const),
    ...unchecked.map((it) => `  not checked: ${describe(it)}` as const),
  ];
  const shown = isFull ? lines : lines.slice(0, MAX_HAZARD_BLOCKS);
  if (shown.length < lines.length) shown.push(`  … and ${lines.length - shown.length} more`);
  return [{ title: `Dry runs: ${sent} sent, ${count(refusals.length, 'refusal')}`, names: '', lines: shown }];
}

function restartBlock({ restarts, restartsByCluster }: PlanResult, isFull: boolean): Block {
  const counts = Object.entries(restartsByCluster);
  const amount = restarts === 0 ? 'none' : `${count(restarts, 'workload')} on ${count(counts.length, 'cluster')}`;
  return { title: `Restarts: ${amount}`, names: describeCounts(counts, isFull), lines: [] };
}

/** One block for each field, or for each type of hazard if that would give too many blocks. */
function hazardBlocks(hazards: readonly PlanHazard[], isFull: boolean): Block[] {
  if (hazards.length === 0) return [{ title: 'Hazards: none', names: '', lines: [] }];
  const kindOf = ({ object }: PlanHazard): string => object.split('/')[0] as string;
  const fieldOf = (it: PlanHazard): string => `${kindOf(it)} ${it.field?.replace(/\[[^\]]*\]/g, '[]') ?? ''}`.trim();
  const byField = groupBy(hazards, (it) => `${it.type} ${it.needs} ${fieldOf(it)} ${it.hint}`);
  const isByField = isFull || byField.length <= MAX_HAZARD_BLOCKS;
  return (isByField ? byField : groupBy(hazards, (it) => `${it.type} ${it.needs}`)).map((same): Block => {
    const { type, needs, object, field, message, hint } = same[0] as PlanHazard;
    const ids = [...new Set(same.map((it) => it.instance))];
    const example = `${same.length > 1 ? 'such as ' : ''}${object}${field ? ` ${field}` : ''}: ${message}`;
    const lines: Line[] = [`! ${truncate(example, WIDTH)}`, `  fix: ${truncate(hint ?? '', WIDTH)}`];
    if (needs === undefined) lines.push('  needs no approval, since it may be meant');
    if (!isByField) lines.push(`  at: ${truncate(listSome([...new Set(same.map(fieldOf))], 40), WIDTH * 4)}`);
    return { title: `Hazard (${type}): ${describeIds(ids)}`, names: nameIds(ids, isFull), lines };
  });
}

function gateBlock({ guard, hazards }: PlanResult, isFull: boolean): Block {
  const passes = hazards.some(({ needs }) => needs) ? 'Gate: passes, with the approvals given' : 'Gate: passes';
  if (!guard.refused) return { title: passes, names: '', lines: [] };
  // The hazards have blocks of their own.
  const shown = new Set(hazards.map(({ instance, message }) => `${instance} ${message}`));
  const others = guard.problems.slice(1).filter(({ instance, message }) => !shown.has(`${instance} ${message}`));
  const reasons = groupProblems(others).flatMap(([first, ...rest]) => {
    const text = [first?.instance, first?.object, first?.message].filter(Boolean).join(': ');
    return truncate(text, WIDTH) + (rest.length > 0 ? ` (and ${count(rest.length, 'other')})` : '');
  });
  const lines = reasons.slice(0, isFull ? undefined : REASONS_SHOWN).map((reason): Line => `! ${reason}`);
  if (lines.length < reasons.length) lines.push(`! and ${count(reasons.length - lines.length, 'more reason')}`);
  lines.push(`  to approve, pass ${flagsOf(guard.needs)}`);
  for (const trailer of trailersOf(guard.needs)) lines.push(`  or commit with the trailer ${trailer}`);
  return { title: 'Gate: refuses this change', names: '', lines };
}

/** Which waves a change reaches, and which values have no effect yet. These are shown even if nothing changes. */
function stageBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const waves = groupBy(plan.stages, ({ template }) => template)
    .filter((stages) => stages.some(({ changed }) => changed > 0))
    .map((stages): Line => `  ${stages[0]?.template}: ${stages.map(describeStage).join('; ')}`);
  const unreleased = plan.unreleased.map((template): Line => {
    const isShown = plan.stages.some((stage) => stage.template === template && stage.release === HEAD);
    const reach = isShown ? 'only waves on head render its edits' : 'no instance here renders its edits';
    return `~ ${template}: ${reach}. Run "cdk8s-fleet release ${template}", and promote that`;
  });
  const rollouts = plan.rollouts.flatMap(({ template, notes }) => notes.map((note): Line => `  ${template}: ${note}`));
  const ignored = plan.ignoredValues.map(({ template, release, keys, instances }): Line => {
    const version = release === HEAD ? `the working copy of ${template}` : `${template} ${release}`;
    const affected = `${count(instances.length, 'instance')} (${nameIds(instances, isFull)})`;
    return `~ ${version} ignores ${listSome(keys, isFull ? keys.length : 10)} in ${affected}`;
  });
  return [
    ...blockOf('Waves', waves, isFull),
    ...blockOf('Rollouts', rollouts, isFull),
    ...blockOf('Not released', unreleased, isFull),
    ...blockOf('Ignored values', ignored, isFull),
  ];
}

/** Such as `early on v2, 3 of 4 changed`. */
function describeStage({ wave, release, held, instances, changed }: PlanStage): string {
  const place = [wave, held && 'held', 'on', release].filter(Boolean).join(' ');
  return `${place}, ${changed.toLocaleString('en-US')} of ${instances.toLocaleString('en-US')} changed`;
}

function blockOf(title: string, all: readonly Line[], isFull: boolean): Block[] {
  const lines = isFull ? [...all] : all.slice(0, LINES_SHOWN).map((line) => truncate(line, WIDTH) as Line);
  if (lines.length < all.length) lines.push(`  … and ${count(all.length - lines.length, 'more line')}`);
  return lines.length === 0 ? [] : [{ title, names: '', lines }];
}
