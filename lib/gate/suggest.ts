import { groupBy } from '../core/data';
import { APPROVALS, type ApprovalOptions, type Grant, grantOf, isApproved, type Spelling } from './approvals';
import type { Finding } from './findings';

const GLOBS_SHOWN = 10;

/** The globs that approve these findings and as little else as can be typed. `gone` are the ids that leave whole. */
export function narrowestApproval(refused: readonly Finding[], gone: ReadonlySet<string>): ApprovalOptions {
  const needs: Record<string, string[]> = {};
  const grants: Grant[] = [];
  for (const [approval, { option }] of APPROVALS) {
    const targets = refused
      .filter((finding) => finding.needs === approval && !isApproved(finding, grants))
      .flatMap(({ id, kind, owners = [id] }) =>
        owners.map((owner): Target => {
          const isWhole = kind === undefined || approval === 'unstaged' || (approval !== 'hazard' && gone.has(owner));
          return { parts: owner.split('/'), kind: isWhole ? '' : `:${kind}` };
        }),
      );
    if (targets.length === 0) continue;
    needs[option] = globsOf(targets);
    grants.push(grantOf(approval, needs[option]));
  }
  return needs;
}

interface Target {
  readonly parts: readonly string[];
  /** With its colon, or empty. */
  readonly kind: string;
}

/** The ids themselves. Where those are too many, the names are widened, then the clusters, and then the templates. */
function globsOf(targets: readonly Target[]): string[] {
  const textOf = ({ parts, kind }: Target): string => parts.join('/') + kind;
  let current = groupBy(targets, textOf).map(([first]) => first as Target);
  for (const index of [2, 0, 1]) {
    if (current.length <= GLOBS_SHOWN) break;
    current = groupBy(current, ({ parts, kind }) => textOf({ parts: parts.with(index, ''), kind })).map((alike) => {
      const { parts, kind } = alike[0] as Target;
      return { parts: parts.with(index, commonGlob(alike.map((it) => it.parts[index] as string))), kind };
    });
  }
  return current.map(textOf).sort();
}

/** Such as `prod-*`. It keeps whole words only, since a shared letter or digit is chance. */
function commonGlob(words: readonly string[]): string {
  const [first = '', ...rest] = words;
  if (rest.length === 0) return first;
  let prefix = first.replace(/[^.-]*$/, '');
  while (!rest.every((word) => word.startsWith(prefix))) prefix = prefix.replace(/[^.-]*.$/, '');
  return `${prefix}*`;
}

export function flagsOf(needs: ApprovalOptions): string {
  return spell(needs, ({ flag }, globs) => globs.map((glob) => `${flag} '${glob}'`).join(' ')).join(' ');
}

/** One line for each class. */
export function trailersOf(needs: ApprovalOptions): string[] {
  return spell(needs, ({ trailer }, globs) => `${trailer}: ${globs.join(', ')}`);
}

export function howToApprove(needs: ApprovalOptions): string {
  const variables = spell(needs, ({ variable }, globs) => `${variable}='${globs.join(',')}'`);
  return [
    'If this is a mistake, restore the sources. If it is meant, approve it in one of these ways:',
    `    the flag:          ${flagsOf(needs)}`,
    `    the environment:   ${variables.join(' ')}`,
    `    a commit trailer:  ${trailersOf(needs).join(`\n${' '.repeat(23)}`)}`,
  ].join('\n');
}

function spell(needs: ApprovalOptions, write: (spelling: Spelling, globs: readonly string[]) => string): string[] {
  return [...APPROVALS.values()].flatMap((spelling) => {
    const globs = needs[spelling.option];
    return globs?.length ? [write(spelling, globs)] : [];
  });
}
