import { displaySource, userFrameOf } from './call-site';
import { FleetError, messageOf } from './errors';
import { error, type Problem, type ProblemDetails } from './problem';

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
      error(`${culprit} threw: ${messageOf(thrown)}`, { hint: 'Fix the code, or the values it is given.', ...place }),
    ];
  }
  return thrown.problems.map((problem) => {
    if (problem.file === undefined) return { ...place, ...problem };
    const { file: _file, line: _line, ...subject } = details;
    return { ...subject, ...problem, ...displaySource(root, { file: problem.file }) };
  });
}

/** Whether the user's code gave a promise. Nobody will await it, so its rejection is kept from ending the process. */
export function dropIfPromise(result: unknown): boolean {
  if (typeof (result as Partial<Promise<unknown>> | undefined)?.then !== 'function') return false;
  (result as Promise<unknown>).then(undefined, () => undefined);
  return true;
}
