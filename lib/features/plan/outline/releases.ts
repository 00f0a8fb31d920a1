import { groupBy } from '../../../core/data';
import { count, listSome } from '../../../core/text';
import { HEAD } from '../../../resolve/releases/names';
import type { PlanResult, PlanStage } from '../model';
import type { Line, Section } from './model';
import { nameIds, someLines } from './wording';

/** Which waves a change reaches, and which edits and values have no effect yet. These show even if nothing changes. */
export function releaseSections(plan: PlanResult, isFull: boolean): Section[] {
  const waves = groupBy(plan.stages, ({ template }) => template)
    .filter((stages) => stages.some(({ template, changed }) => changed > 0 || plan.unreleased.includes(template)))
    .map((stages): Line => `  ${stages[0]?.template}: ${stages.map(describeStage).join('; ')}`);
  const unreleased = plan.unreleased.map((template): Line => {
    const isShown = plan.stages.some((stage) => stage.template === template && stage.release === HEAD);
    const reach = isShown ? 'only waves on head render its edits' : 'no instance here renders its edits';
    return `~ ${template}: ${reach}. Run "cdk8s-fleet release ${template}", and promote that`;
  });
  const rollouts = plan.rollouts.flatMap(({ template, notes }) => notes.map((note): Line => `  ${template}: ${note}`));
  const ignored = plan.ignoredValues.map(({ template, release, keys, instances }): Line => {
    const version = release === HEAD ? `the working copy of ${template}` : `${template} ${release}`;
    const affected = `${count(instances.length, 'instance')} (${isFull ? instances.join(', ') : nameIds(instances)})`;
    return `~ ${version} ignores ${listSome(keys, isFull ? keys.length : 10)} in ${affected}`;
  });
  return Object.entries({ Waves: waves, Rollouts: rollouts, 'Not released': unreleased, 'Ignored values': ignored })
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => ({ title, ids: [], lines: someLines(lines, isFull) }));
}

/** Such as `early on v2, 3 of 4 changed`. */
function describeStage({ wave, release, held, instances, changed }: PlanStage): string {
  const place = [wave, held && 'held', 'on', release].filter(Boolean).join(' ');
  return `${place}, ${changed.toLocaleString('en-US')} of ${instances.toLocaleString('en-US')} changed`;
}
