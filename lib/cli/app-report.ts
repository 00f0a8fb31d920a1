import type { FleetError } from '../core/errors';
import type { Problem } from '../core/problem';
import { formatProblems } from '../core/problem-report';

// As the app of `cdk8s synth`, `synthFleet` has no CLI around it that would print its problems.

const reportable = new WeakSet<object>();

/** If nobody catches this error, the process ends with its report and exit code, and not with a stack trace. */
export function reportIfUncaught(failure: FleetError): void {
  reportable.add(failure);
  // A monitor, unlike a handler, changes nothing for any other error.
  process.off('uncaughtExceptionMonitor', report).on('uncaughtExceptionMonitor', report);
}

export function reportWarnings(problems: readonly Problem[]): void {
  if (problems.length > 0) process.stderr.write(`${formatProblems(problems)}\n`);
}

function report(thrown: Error): void {
  // source-map-support, which ts-node installs, adds no listener, so any listener is the user's own.
  if (!reportable.has(thrown) || process.listenerCount('uncaughtException') > 0) return;
  process.stderr.write(`${thrown.message}\n`);
  process.exit((thrown as FleetError).refused ? 3 : 1);
}
