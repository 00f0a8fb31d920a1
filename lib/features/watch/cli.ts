import { type CommandSpec, type Printers, toggle } from '../../cli/command';
import type { Printer } from '../../cli/printer';
import { fail } from '../../core/errors';
import { listSome } from '../../core/text';
import type { SynthResult } from '../../fleet';
import { printTrailer, synthCommand } from '../../fleet/cli';
import { planLines } from '../plan';
import * as commands from './index';

const parameters = {
  ...synthCommand.parameters,
  watch: toggle('--watch', 'keep running, and after each save synthesize and print the plan or the errors'),
};

/** `synth` with `--watch`, which is added here because it prints a plan. */
const synth: CommandSpec<typeof parameters, SynthResult> = {
  ...synthCommand,
  parameters,
  examples: [...synthCommand.examples, { command: 'synth --watch', description: 'Keep dist/ up to date as you edit' }],
  async run({ watch, ...input }, printers): Promise<SynthResult> {
    if (!watch) return synthCommand.run(input, printers);
    const out = printers.out ?? fail('--watch does not go with --json', { hint: 'Leave out one of them.' });
    await commands.watch({ ...input, onSynth: (event) => printEvent(event, input.dryRun, out, printers) });
    // Only a signal ends it, and the process with it.
    return fail('the watch has ended');
  },
};

function printEvent(event: commands.WatchEvent, isDryRun: boolean, out: Printer, printers: Printers): void {
  const { files, plan, problems } = event;
  printers.clearProgress();
  if (files.length > 0) out.line('\n', ['bold', `Changed: ${listSome(files, 3)}`]);
  printers.messages.problems(problems);
  for (const line of plan ? planLines(plan, false) : []) out.line(...line);
  printTrailer(event, out);
  const outcome = !plan ? 'dist/ is as it was' : isDryRun ? 'Nothing is written' : 'dist/ is up to date';
  out.line(['dim', `Watching for changes. ${outcome}. Press Ctrl-C to stop.`]);
}

export const watchCommands = [synth];
