import { Argument, Command, CommanderError, Option } from 'commander';
import { append } from '../core/data';
import { fail } from '../core/errors';
import { quote, suggest } from '../core/text';
import { annotations, type CommandSpec, cwd, json } from './command';

const PROGRAM = 'cdk8s-fleet';
const EXIT_CODES = 'Exit codes: 0 done, 1 bad input or a failure, 2 differences found, 3 refused.';

/** A command to run, with its values by their keys. */
export interface Invocation {
  readonly spec: CommandSpec;
  readonly input: { readonly cwd?: string; readonly json?: boolean; readonly [key: string]: unknown };
}

/** Reads a command line. It gives the text to print if that asks for help or the version, and throws if it is bad. */
export function parseCommandLine(
  args: readonly string[],
  specs: readonly CommandSpec[],
  callerFolder = '.',
): Invocation | string {
  let invocation: Invocation | undefined;
  let text = '';
  const program = new Command(PROGRAM)
    .description('One template, thousands of instances, many clusters: plain manifests for Flux and Argo CD.')
    .version((require('../../package.json') as { version: string }).version)
    .addHelpText('after', `\n${EXIT_CODES}\nRun "${PROGRAM} <command> --help" for a command's flags and examples.`)
    .enablePositionalOptions()
    .configureOutput({ writeOut: (part) => (text += part), writeErr: () => {}, getOutHasColors: () => false })
    .exitOverride();
  for (const spec of specs) {
    addCommand(program, spec, callerFolder, (input) => {
      invocation = { spec, input };
    });
  }
  const ordered = commandFirst(args);
  const name = ordered[0] === 'help' ? ordered[1] : ordered[0];
  const names = specs.map((spec) => spec.name);
  if (name !== undefined && !name.startsWith('-') && !names.includes(name)) {
    fail(`unknown command ${quote(name)}`, { hint: suggest(name, names) });
  }
  try {
    program.parse(ordered.length === 0 ? ['--help'] : ordered, { from: 'user' });
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) throw thrown;
    if (thrown.exitCode !== 0) failOnUsage(thrown, names.includes(name ?? '') ? `${PROGRAM} ${name}` : PROGRAM);
  }
  return invocation ?? text.trimEnd();
}

/** Lets the flags that every command takes come before its name, as in `cdk8s-fleet --cwd infra synth`. */
function commandFirst(args: readonly string[]): string[] {
  let at = 0;
  while (/^--(?:json$|annotations$|cwd$|cwd=)/.test(args[at] ?? '')) at += args[at] === '--cwd' ? 2 : 1;
  if (at > 0 && at >= args.length) fail('no command was given', { hint: `Run "${PROGRAM} --help" to see them.` });
  return [...args.slice(at, at + 1), ...args.slice(0, at), ...args.slice(at + 1)];
}

function addCommand(
  program: Command,
  spec: CommandSpec,
  callerFolder: string,
  found: (input: Invocation['input']) => void,
): void {
  const examples = spec.examples.map(({ command, description }) => `  # ${description}\n  ${PROGRAM} ${command}`);
  const command = program
    .command(spec.name)
    .summary(spec.summary)
    .description(spec.description ?? spec.summary)
    .addHelpText('after', `\nExamples:\n${examples.join('\n\n')}`);
  const parameters = Object.entries({ ...spec.parameters, cwd, json, annotations });
  const texts = new Map<string, string[]>();
  for (const [key, { usage, description }] of parameters) {
    const collect = (text: string | undefined): void => append(texts, key, text ?? '');
    if (usage.startsWith('-')) command.addOption(new Option(usage, description).argParser(collect));
    else command.addArgument(new Argument(usage, description).argParser(collect));
  }
  command.action(() => {
    const values = parameters.map(([key, parameter]) => [key, parameter.read(texts.get(key) ?? [], callerFolder)]);
    found(Object.fromEntries(values.filter(([, value]) => value !== undefined)));
  });
}

function failOnUsage({ message }: CommanderError, command: string): never {
  const [found = '', suggestion] = message.replace(/^error: /, '').split(/\n\((Did you mean .*)\)$/);
  return fail(found.replace(/\.$/, ''), { hint: suggestion ?? `Run "${command} --help" to see what it takes.` });
}
