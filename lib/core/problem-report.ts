import { append } from './data';
import { formatSource, type Problem } from './problem';
import { count } from './text';

const GROUPS_SHOWN = 50;
const INSTANCES_NAMED = 3;

/** Gathers the problems that differ only in which instance has them. Errors come first. */
export function groupProblems(problems: readonly Problem[]): Problem[][] {
  const groups = new Map<string, Problem[]>();
  problems.forEach((problem, index) => {
    append(groups, problem.instance === undefined ? String(index) : groupKeyOf(problem, problem.instance), problem);
  });
  const rank = (group: Problem[]): number => (group[0]?.severity === 'error' ? 0 : 1);
  return [...groups.values()].sort((a, b) => rank(a) - rank(b));
}

function groupKeyOf({ severity, object, field, message, hint }: Problem, id: string): string {
  const [cluster = '', , name = ''] = id.split('/');
  const text = [object?.split('/')[0], field, message, hint].join('\n');
  return severity + withoutWord(withoutWord(text, name), cluster);
}

function withoutWord(text: string, word: string): string {
  if (word === '') return text;
  const isLetter = (index: number): boolean => /[a-z0-9]/i.test(text[index] ?? '');
  return text.replaceAll(word, (found, at: number) => (isLetter(at - 1) || isLetter(at + word.length) ? found : '*'));
}

/** The report that people read: each problem once, with the number of instances that share it. */
export function formatProblems(problems: readonly Problem[]): string {
  const groups = groupProblems(problems);
  const blocks = groups.slice(0, GROUPS_SHOWN).map(formatGroup);
  if (groups.length > GROUPS_SHOWN) {
    blocks.push(`… and ${count(groups.length - GROUPS_SHOWN, 'more problem')}; --json lists them all.`);
  }
  return blocks.join('\n\n');
}

/** The first line of a problem in the report. */
export function headlineOf({ severity, instance, object, field, message }: Problem): string {
  return [severity, instance, object, field, message].filter((part) => part !== undefined).join(': ');
}

function formatGroup(group: readonly Problem[]): string {
  const first = group[0] as Problem;
  const lines = [headlineOf(first)];
  if (first.file !== undefined) lines.push(`  at ${formatSource(first)}`);
  const ids = [...new Set(group.map((problem) => problem.instance))];
  if (ids.length > 1) {
    const more = ids.length > INSTANCES_NAMED ? ', …' : '';
    lines.push(`  in ${count(ids.length, 'instance')}: ${ids.slice(0, INSTANCES_NAMED).join(', ')}${more}`);
  } else {
    const others = new Set(group.map((problem) => problem.object ?? formatSource(problem)));
    if (others.size > 1) lines.push(`  also in ${[...others].slice(1).join(', ')}`);
  }
  if (first.hint !== undefined) lines.push(`  fix: ${first.hint}`);
  return lines.join('\n');
}
