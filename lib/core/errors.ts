import { error, hasErrors, type Problem, type ProblemDetails } from './problem';
import { formatProblems } from './problem-report';

const FLEET_ERROR = Symbol.for('cdk8s-fleet.FleetError');

/** Bad input, a failure, or a refusal. Its message is the whole report. */
export class FleetError extends Error {
  /** Works across two installed copies of this library, where `instanceof` does not. */
  static isFleetError(value: unknown): value is FleetError {
    return typeof value === 'object' && value !== null && FLEET_ERROR in value;
  }

  override readonly name: string = 'FleetError';
  readonly problems: readonly Problem[];
  /** True when the input was valid, and the gate or a command said no. */
  readonly refused: boolean;

  constructor(problems: readonly Problem[], options: { readonly refused?: boolean; readonly cause?: unknown } = {}) {
    super(formatProblems(problems), 'cause' in options ? { cause: options.cause } : undefined);
    this.problems = problems;
    this.refused = options.refused ?? false;
    Object.defineProperty(this, FLEET_ERROR, { value: true });
  }
}

/** Stops with one problem. */
export function fail(message: string, details?: ProblemDetails): never {
  throw new FleetError([error(message, details)]);
}

/** Stops with all the problems, warnings too, if any is an error. */
export function failOnErrors(problems: readonly Problem[]): void {
  if (hasErrors(problems)) throw new FleetError(problems);
}

/** The problems of a `FleetError` that was caught. Anything else is a bug or a system error, and is thrown on. */
export function problemsOf(thrown: unknown): readonly Problem[] {
  if (FleetError.isFleetError(thrown)) return thrown.problems;
  throw thrown;
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return typeof thrown === 'object' && thrown !== null && 'message' in thrown ? String(thrown.message) : String(thrown);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  return typeof thrown === 'object' && thrown !== null && 'code' in thrown ? String(thrown.code) : undefined;
}
