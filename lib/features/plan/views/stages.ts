import { count, listSome } from '../../../core/text';
import { HEAD } from '../../../resolve/releases/names';
import type { PlanResult, PlanStage } from '../model';
import { type Block, cut, gather, type Line, nameIds } from './wording';

const LINES_SHOWN = 5;
const WIDTH = 500;

/** Which waves a change reaches, and which values have no effect yet. They show even if nothing changes. */
export function stageBlocks(plan: PlanResult, isFull: boolean): Block[] {
  const waves = gather(plan.stages, ({ template }) => template)
    .filter((stages) => stages.some(({ changed }) => changed > 0))
    .map((stages): Line => `  ${stages[0]?.template}: ${stages.map(describeStage).join('; ')}`);
  const unreleased = plan.unreleased.map((template): Line => {
    const isShown = plan.stages.some((stage) => stage.template === template && stage.release === HEAD);
    const reach = isShown ? 'only waves on head render its edits' : 'no instance here renders its edits';
    return `~ ${template}: ${reach}. Run "cdk8s-fleet release ${template}", and promote that`;
  });
  const ignored = plan.ignoredValues.map(({ template, release, keys, instances }): Line => {
    const version = release === HEAD ? `the working copy of ${template}` : `${template} ${release}`;
    const whose = `${count(instances.length, 'instance')} (${nameIds(instances, isFull)})`;
    return `~ ${version} ignores ${listSome(keys, isFull ? keys.length : 10)} in ${whose}`;
  });
  return [
    ...blockOf('Waves', waves, isFull),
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
  const lines = isFull ? [...all] : all.slice(0, LINES_SHOWN).map((line) => cut(line, WIDTH) as Line);
  if (lines.length < all.length) lines.push(`  … and ${count(all.length - lines.length, 'more line')}`);
  return lines.length === 0 ? [] : [{ title, names: '', lines }];
}
