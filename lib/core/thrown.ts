import { types } from 'node:util';
import { displaySource, userFrameOf } from './call-site';
import { FleetError, messageOf } from './errors';
import { error, type Problem, type ProblemDetails } from './problem';

const MAX_CAUSES = 3;

/** Turns what the user's code threw into problems that point at their file and line. */
export function problemsOfThrow(
  thrown: unknown,
  culprit: string,
  root: string | undefined,
  details: ProblemDetails,
): Problem[] {
  const place = { ...details, ...displaySource(root, userFrameOf(thrown)) };
  if (!FleetError.isFleetError(thrown)) {
    return [
      error(`${culprit} threw: ${reasonOf(thrown)}`, { hint: 'Fix the code, or the values it is given.', ...place }),
    ];
  }
  return thrown.problems.map((problem) => {
    if (problem.file === undefined) return { ...place, ...problem };
    const { file: _file, line: _line, ...subject } = details;
    return { ...subject, ...problem, ...displaySource(root, { file: problem.file }) };
  });
}

/** Node's `fetch` and its sockets keep the reason in `cause` and `errors`, and say little or nothing themselves. */
function reasonOf(thrown: unknown, depth = 0): string {
  const message = messageOf(thrown);
  const { cause, errors } = Object(thrown) as Partial<AggregateError>;
  const inner: unknown = cause ?? (message === '' && Array.isArray(errors) ? errors[0] : undefined);
  const reason = types.isNativeError(inner) && depth < MAX_CAUSES ? reasonOf(inner, depth + 1) : '';
  return message.includes(reason) ? message : [message, reason].filter(Boolean).join(': ');
}

/** Whether the user's code gave a promise. Nobody will await it, so its rejection is kept from ending the process. */
export function dropIfPromise(result: unknown): boolean {
  if (typeof (result as Partial<Promise<unknown>> | undefined)?.then !== 'function') return false;
  (result as Promise<unknown>).then(undefined, () => undefined);
  return true;
}
