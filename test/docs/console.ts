import * as fs from 'node:fs';
import { parseCommandLine } from '../../lib/cli/parse';
import { COMMANDS } from '../../lib/main';
import { runCli, type TempProject } from '../support';
import type { Env } from '../support/run-cli';
import { type Block, expectShown } from './page';

const OPERATOR = /^(?:&&|\|\|?|;|2?>.*)$/;

/** Splits a line into words as a shell does, without expanding anything, and into commands at `&&`, `|` and `>`. */
function commandsIn(line: string) {
  const commands: string[][] = [[]];
  for (const word of line.match(/#.*|(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? []) {
    if (OPERATOR.test(word)) commands.push([]);
    else if (!word.startsWith('#')) commands.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return commands.map((words) => {
    const start = words.findIndex((word) => !/^\w+=/.test(word) && word !== 'npx');
    const [program, ...args] = words.slice(start);
    return { program, args, env: envOf(words.slice(0, start).filter((word) => word !== 'npx')) };
  });
}

export function envOf(assignments: string[]): Env {
  return Object.fromEntries(assignments.map((word) => word.split(/=(.*)/s, 2)));
}

function stepsOf({ text, language }: Block) {
  const joined = text.replace(/\\\n/g, ' ');
  if (language !== 'console') return joined.split('\n').map((line) => ({ line, shown: '' }));
  if (!joined.startsWith('$ ')) throw new Error('a console block starts with "$ "');
  const steps = joined.split(/^\$ /m).slice(1);
  return steps.map((step) => step.split('\n')).map(([line, ...output]) => ({ line, shown: output.join('\n') }));
}

/** Checks the commands and flags of a block that is not run. */
export function checkUsage(block: Block) {
  for (const { program, args } of stepsOf(block).flatMap(({ line }) => commandsIn(line))) {
    if (program === 'cdk8s-fleet') parseCommandLine(args, COMMANDS);
  }
}

/** Runs a console block, and checks its output and exit codes. */
export async function runConsole(block: Block, project: TempProject, env: Env) {
  const steps = stepsOf(block);
  const codes = (block.marks.exit ?? []).map(Number);
  for (const [index, { line, shown }] of steps.entries()) {
    const [command, ...others] = commandsIn(line);
    if (others.length > 0) throw new Error(`"${line}" needs a shell: give one command a line`);
    const { code, output } = await execute(command.program, command.args, project, { ...env, ...command.env });
    const expected = codes[index - steps.length + codes.length] ?? 0;
    if (code !== expected) throw new Error(`"${line}" exits with ${code}, not ${expected}:\n${output}`);
    if (shown.trim() !== '') expectShown(shown, output);
  }
}

async function execute(program: string, args: string[], project: TempProject, env: Env) {
  const paths = args.filter((arg) => !arg.startsWith('-'));
  const done = (output = '') => ({ code: 0, output });
  switch (program) {
    case 'cdk8s-fleet': {
      const { code, stdout, stderr } = await runCli(args, { cwd: project.root, env });
      return { code, output: stderr + stdout };
    }
    case 'git':
      return done(project.git(...args));
    case 'cat':
      return done(paths.map((file) => project.read(file)).join(''));
    case 'ls':
      return done(
        fs
          .readdirSync(project.path(paths[0] ?? '.'))
          .sort()
          .join('\n'),
      );
    case 'find':
      return done(project.list(paths[0]).join('\n'));
    case 'rm':
      for (const file of paths) project.remove(file);
      return done();
    default:
      throw new Error(`${program} cannot be run here: mark the block as live, or make it an sh block`);
  }
}
