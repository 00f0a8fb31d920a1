import { count } from '../../../core/text';
import { isInstanceId } from '../../../output/compare';
import { goneIds } from '../changes/removals';
import type { PlanResult } from '../model';
import { dryRunSections, gateSection, hazardSections, restartSections } from './alerts';
import { additionSections, removalSections } from './files';
import { groupSections } from './groups';
import type { Detail, Outline, Part } from './model';
import { releaseSections } from './releases';

export function outlineOf(plan: PlanResult, detail: Detail): Outline {
  const { removals, images, others } = plan.topics;
  const { isFull } = detail;
  const parts: Part[] = [
    { subject: 'gate', sections: [gateSection(plan, isFull)] },
    { subject: 'hazards', sections: hazardSections(plan.hazards, isFull) },
    { subject: 'dry runs', sections: dryRunSections(plan, isFull) },
    { subject: 'removals', sections: removalSections(plan, isFull) },
    { subject: 'removals', mayBeCut: true, sections: groupSections('Objects removed', removals, detail) },
    { subject: 'restarts', sections: restartSections(plan, isFull) },
    { subject: 'images', mayBeCut: true, sections: groupSections('Images', images, detail) },
    { subject: 'releases', sections: releaseSections(plan, isFull) },
    { subject: 'changes', sections: additionSections(plan, isFull) },
    { subject: 'changes', mayBeCut: true, sections: groupSections('Changed', others, detail) },
  ];
  return {
    baseline: plan.base ?? 'dist/',
    totals: describeTotals(plan),
    parts: parts.filter(({ sections }) => sections.length > 0),
  };
}

function describeTotals(plan: PlanResult): string {
  const size = `${count(plan.instances, 'instance')} on ${count(plan.clusters, 'cluster')}`;
  const { removed, unmanaged } = goneIds(plan);
  if (plan.upToDate && removed.length + unmanaged.length === 0) return `no changes in ${size}`;

  const amount = (ids: readonly string[], action: string): string => count(ids.length, action, action);
  const left = unmanaged.filter(isInstanceId);
  const instances = [
    amount(plan.added, 'added'),
    amount(plan.changed, 'changed'),
    amount(removed.filter(isInstanceId), 'removed'),
    ...(left.length > 0 ? [amount(left, 'unmanaged')] : []),
  ];
  const shared = Object.entries({ ...plan.shared, removed: removed.filter((id) => !isInstanceId(id)) })
    .filter(([, ids]) => ids.length > 0)
    .map(([action, ids]) => `${count(ids.length, 'shared file')} ${action}`);
  return `${instances.join(', ')}, leaving ${size}${shared.length > 0 ? `; ${shared.join(', ')}` : ''}`;
}
