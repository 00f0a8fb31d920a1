import { groupProblems } from '../../../core/problem-report';
import { count, listSome } from '../../../core/text';
import type { PlanHazard, PlanResult } from '../model';
import { stageBlocks } from './stages';
import { type Block, cut, describeIds, describeShares, gather, type Line, nameIds } from './wording';

const HAZARDS_APART = 12;
const REASONS_SHOWN = 5;
const WIDTH = 500;

/** The waves, the restarts, the hazards and the guard's verdict. No view cuts these, so their size has a bound. */
export function alertBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const stages = stageBlocks(plan, isFull);
  if (plan.upToDate && !plan.guard.refused) return stages;
  return [...stages, restartBlock(plan, isFull), ...hazardBlocks(plan.hazards, isFull), guardBlock(plan, isFull)];
}

function restartBlock({ restarts, restartsByCluster }: PlanResult, isFull: boolean): Block {
  const shares = Object.entries(restartsByCluster);
  const amount = restarts === 0 ? 'none' : `${count(restarts, 'workload')} on ${count(shares.length, 'cluster')}`;
  return { title: `Restarts: ${amount}`, names: describeShares(shares, isFull), lines: [] };
}

/** Hazards are kept apart as finely as leaves few blocks. Each is counted in one. */
function hazardBlocks(hazards: readonly PlanHazard[], isFull: boolean): Block[] {
  if (hazards.length === 0) return [{ title: 'Hazards: none', names: '', lines: [] }];
  const kindOf = ({ object }: PlanHazard): string => object.split('/')[0] as string;
  const fieldOf = (it: PlanHazard): string => `${kindOf(it)} ${it.field?.replace(/\[[^\]]*\]/g, '[]') ?? ''}`.trim();
  const byField = gather(hazards, (it) => `${it.type} ${fieldOf(it)} ${it.hint}`);
  const byType = gather(hazards, (it) => it.type);
  const isApart = isFull || byField.length <= HAZARDS_APART;
  return (isApart ? byField : byType).map((same): Block => {
    const { type, object, field, message, hint } = same[0] as PlanHazard;
    const ids = [...new Set(same.map((it) => it.instance))];
    const example = `${same.length > 1 ? 'such as ' : ''}${object}${field ? ` ${field}` : ''}: ${message}`;
    const lines: Line[] = [`! ${cut(example, WIDTH)}`, `  fix: ${cut(hint ?? '', WIDTH)}`];
    if (!isApart) lines.push(`  at: ${cut(listSome([...new Set(same.map(fieldOf))], 40), WIDTH * 4)}`);
    return { title: `Hazard (${type}): ${describeIds(ids)}`, names: nameIds(ids, isFull), lines };
  });
}

function guardBlock({ guard }: PlanResult, isFull: boolean): Block {
  if (!guard.refused) return { title: 'Deletion guard: passes', names: '', lines: [] };
  const reasons = groupProblems(guard.problems.slice(1)).flatMap(([first, ...others]) => {
    const text = [first?.instance, first?.object, first?.message].filter(Boolean).join(': ');
    return cut(text, WIDTH) + (others.length > 0 ? ` (and ${count(others.length, 'other')})` : '');
  });
  const lines = reasons.slice(0, isFull ? undefined : REASONS_SHOWN).map((reason): Line => `! ${reason}`);
  if (lines.length < reasons.length) lines.push(`! and ${count(reasons.length - lines.length, 'more reason')}`);
  lines.push(`  to approve, pass ${guard.approve.map((glob) => `--allow-delete '${glob}'`).join(' ')}`);
  lines.push(`  or commit with the trailer Allow-Delete: ${guard.approve.join(', ')}`);
  return { title: 'Deletion guard: refuses this change', names: '', lines };
}
