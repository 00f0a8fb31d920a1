import { Console } from 'node:console';
import { type CommandSpec, EXIT } from './cli/command';
import { Printer } from './cli/printer';
import { run } from './cli/run';
import { codeOf, messageOf } from './core/errors';
import { error } from './core/problem';
import { bootstrapCommands } from './features/bootstrap/cli';
import { discoverCommands } from './features/discover/cli';
import { historyCommands } from './features/history/cli';
import { importCommands } from './features/import/cli';
import { initCommands } from './features/init/cli';
import { inspectCommands } from './features/inspect/cli';
import { instancesCommands } from './features/instances/cli';
import { planCommands } from './features/plan/cli';
import { pushCommands } from './features/push/cli';
import { reconcileCommands } from './features/reconcile/cli';
import { reportCommands } from './features/report/cli';
import { rolloutCommands } from './features/rollout/cli';
import { schemasCommands } from './features/schemas/cli';
import { statusCommands } from './features/status/cli';
import { validateCommands } from './features/validate/cli';
import { watchCommands } from './features/watch/cli';
import { checkCommand } from './fleet/cli';

const LINGER_MS = 500;

/** Runs the CLI as this process. */
export async function main(): Promise<void> {
  const { stdout, stderr } = process;
  function abort(message: string): never {
    new Printer(stderr).problems([error(message)]);
    process.exit(EXIT.failed);
  }

  // What the user's own code logs must not mix with the data on stdout.
  globalThis.console = new Console(stderr);
  stderr.on('error', () => {});
  stdout.on('error', (thrown) => {
    if (codeOf(thrown) !== 'EPIPE') abort(`cannot write the output: ${messageOf(thrown)}`);
  });
  // If the fleet's code never settles, Node would otherwise exit with 0.
  const onStall = (): never => abort("the fleet's code awaits a promise that never settles");
  process.once('beforeExit', onStall);
  // Calling process.exit() could cut off output that is still in a pipe.
  process.exitCode = await run(process.argv.slice(2), { cwd: process.cwd(), stdout, stderr }, COMMANDS);
  process.off('beforeExit', onStall);
  // The fleet's code may have left a connection or a timer open, which would keep a finished command running.
  setTimeout(() => stdout.write('', () => stderr.write('', () => process.exit())), LINGER_MS).unref();
}

/** Each feature's commands, in the order that help lists them. */
export const COMMANDS: readonly CommandSpec[] = [
  ...initCommands,
  ...importCommands,
  ...watchCommands,
  checkCommand,
  ...validateCommands,
  ...planCommands,
  ...inspectCommands,
  ...schemasCommands,
  ...instancesCommands,
  ...bootstrapCommands,
  ...pushCommands,
  ...statusCommands,
  ...discoverCommands,
  ...historyCommands,
  ...rolloutCommands,
  ...reconcileCommands,
  ...reportCommands,
];
