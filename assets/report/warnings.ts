import { mention } from './badges';
import { badge, card, h, some } from './dom';
import type { Fleet } from './fleet';
import { count, place } from './format';
import type { Problem } from './model';

export function warningsCard(fleet: Fleet): HTMLElement {
  const list = some(fleet.problems, (it) => warningItem(fleet, it), 3);
  return card('warnings', 'Warnings', h('small', {}, count(fleet.problems.length, 'warning')), list);
}

export function warningItem(fleet: Fleet, problem: Problem): HTMLElement {
  const { severity, instance, object, field, message, hint } = problem;
  const where = [object, field, place(problem)].filter(Boolean).join(' · ');
  return h(
    'div.item',
    {},
    h('div.badges', {}, badge('amber', severity), instance && mention(fleet, instance), h('small', {}, where)),
    h('p', {}, message),
    hint && h('p.quiet', {}, hint),
  );
}
