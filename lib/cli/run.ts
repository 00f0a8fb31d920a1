import * as path from 'node:path';
import { inspect } from 'node:util';
import { FleetError, messageOf } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { Progress } from '../project/options';
import { annotationsOf } from './annotations';
import { type CommandSpec, EXIT, type ExitCode } from './command';
import { type Invocation, parseCommandLine } from './parse';
import { Printer, ProgressLine, type Stream } from './printer';

/** Where the CLI runs and prints. */
interface Terminal {
  readonly cwd: string;
  readonly stdout: Stream;
  readonly stderr: Stream;
}

/** Runs one command line, and gives its exit code. */
export async function run(
  args: readonly string[],
  terminal: Terminal,
  specs: readonly CommandSpec[],
): Promise<ExitCode> {
  const out = new Printer(terminal.stdout);
  const messages = new Printer(terminal.stderr);
  let { cwd } = terminal;
  function annotate(problems: readonly Problem[]): void {
    if (!args.includes('--annotations')) return;
    for (const line of annotationsOf(problems, cwd)) messages.line(line);
  }
  try {
    const parsed = parseCommandLine(args, specs, terminal.cwd);
    if (typeof parsed === 'string') {
      out.line(parsed);
      return EXIT.done;
    }
    const { spec, input } = parsed;
    cwd = path.resolve(cwd, input.cwd ?? '.');
    const result = await runWithProgress(parsed, terminal);
    const { problems = [] } = result as { readonly problems?: readonly Problem[] };
    messages.problems(problems);
    annotate([...problems, ...(spec.annotated?.(result) ?? [])]);
    if (!input.json) for (const note of spec.notes?.(result) ?? []) messages.line(note);
    if (input.json) out.json(result);
    else spec.print(result, out, input);
    return spec.exitCode?.(result, input) ?? EXIT.done;
  } catch (thrown) {
    const problems = FleetError.isFleetError(thrown) ? thrown.problems : [unexpected(thrown)];
    messages.problems(problems);
    annotate(problems);
    if (/^(?:1|true)$/.test(process.env.FLEET_DEBUG ?? '')) messages.line(inspect(thrown));
    if (args.includes('--json')) out.json({ problems });
    return FleetError.isFleetError(thrown) && thrown.refused ? EXIT.refused : EXIT.failed;
  }
}

async function runWithProgress({ spec, input }: Invocation, terminal: Terminal): Promise<unknown> {
  const line = new ProgressLine(terminal.stderr);
  const { json, annotations: _annotations, cwd = '.', ...values } = input;
  const onProgress = (progress: Progress): void => line.update(progress);
  try {
    const places = { cwd: path.resolve(terminal.cwd, cwd), callerFolder: terminal.cwd };
    const [messages, out] = [new Printer(terminal.stderr), json ? undefined : new Printer(terminal.stdout)];
    return await spec.run({ ...values, ...places, onProgress }, { messages, out, clearProgress: () => line.clear() });
  } finally {
    line.clear();
  }
}

function unexpected(thrown: unknown): Problem {
  // A system error's own message names the call, the cause and the path.
  if ('syscall' in Object(thrown)) return error(messageOf(thrown));
  return error(messageOf(thrown), {
    hint: 'Run again with FLEET_DEBUG=1 to see the stack trace.',
  });
}
