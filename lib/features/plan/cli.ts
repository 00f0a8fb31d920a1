import {
  approvals,
  base,
  clusters,
  defineCommand,
  EXIT,
  type ExitCode,
  optional,
  type Parameter,
  toggle,
  where,
} from '../../cli/command';
import { fail } from '../../core/errors';
import { hasErrors } from '../../core/problem';
import { quote } from '../../core/text';
import * as commands from './index';

const formatName = optional('--format <format>', 'text (the default), or markdown for a pull request comment');
const format: Parameter<'text' | 'markdown'> = {
  ...formatName,
  read(texts): 'text' | 'markdown' {
    const name = formatName.read(texts) ?? 'text';
    if (name === 'text' || name === 'markdown') return name;
    return fail(`there is no format ${quote(name)}`, { hint: 'Use text or markdown. For JSON, use --json.' });
  },
};

const plan = defineCommand({
  name: 'plan',
  summary: 'show what a synth would change, restart and endanger',
  description: 'Groups identical changes, and writes nothing. It exits with 0 whatever it finds, unless asked not to.',
  parameters: {
    base,
    clusters,
    where,
    ...approvals,
    format,
    full: toggle('--full', 'leave nothing out of the text, however long it gets'),
    live: toggle(
      '--live',
      'send one instance of each group to its clusters as a dry run, and exit with 1 on a refusal',
    ),
    all: toggle('--all', 'with --live: send every instance that changes'),
    exitCode: toggle('--exit-code', 'exit with 2 if anything would change'),
  },
  examples: [
    { command: 'plan', description: 'See what your edits would do to dist/' },
    { command: 'plan --base origin/main --format markdown', description: 'Write a comment for a pull request' },
    { command: 'plan --base origin/main --live', description: 'Ask the clusters whether they would accept a branch' },
  ],
  run: commands.plan,
  annotated: (result) => [...result.guard.problems, ...result.hazards],
  print(result, out, input): void {
    if (input.format === 'markdown') out.line(commands.planMarkdown(result));
    else for (const line of commands.planLines(result, input.full)) out.line(...line);
  },
  exitCode(result, { exitCode }): ExitCode {
    if (hasErrors(result.problems)) return EXIT.failed;
    return exitCode && !result.upToDate ? EXIT.differences : EXIT.done;
  },
});

export const planCommands = [plan];
