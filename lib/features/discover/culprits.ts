import { append } from '../../core/data';
import { FleetError } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { isEphemeral } from '../../discovery/sources';
import type { Claim } from './claim';

/** The reasons for which instances are left as they were, by id. */
export type HeldBack = ReadonlyMap<string, readonly Problem[]>;

/** Whether the fleet can be synthesized without the changes of some instances. */
type Trial = (heldBack: HeldBack) => Promise<FleetError | undefined>;

/**
 * Finds the changed instances that made a synth fail, as by a reference, a collision or a policy. It gives none if the
 * fault is not theirs. `changed` is in the order in which they are served.
 */
export async function findCulprits(failure: FleetError, changed: readonly Claim[], trial: Trial): Promise<HeldBack> {
  // For an instance that lasts, a refusal is a question to a person, who can answer it with an approval.
  const suspects = failure.refused ? changed.filter(({ source }) => isEphemeral(source)) : changed;
  const named = namedIn(failure, suspects);
  if (named.size > 0 || failure.refused || suspects.length === 0) return named;

  // A problem such as a cluster's budget names nobody, so the first change that brings it about is searched for.
  const failureWithFirst = (amount: number): ReturnType<Trial> => trial(holdAll(suspects.slice(amount), []));
  if (await failureWithFirst(0)) return named;
  let [passing, failing, cause] = [0, suspects.length, failure];
  while (failing - passing > 1) {
    const middle = (passing + failing) >> 1;
    const found = await failureWithFirst(middle);
    if (found) [failing, cause] = [middle, found];
    else passing = middle;
  }
  return holdAll(suspects.slice(passing, failing), cause.problems);
}

export function holdAll(claims: readonly Claim[], problems: readonly Problem[]): HeldBack {
  return new Map(claims.map(({ id }) => [id, problems]));
}

export const TOO_MANY_FAULTS: readonly Problem[] = [
  error('it was not tried, since many before it could not be rendered', { hint: 'Fix or remove those.' }),
];

/** A failure of the sources or the checks. Anything else is thrown on. */
export function asFailure(thrown: unknown): FleetError {
  if (FleetError.isFleetError(thrown)) return thrown;
  throw thrown;
}

function namedIn({ problems }: FleetError, suspects: readonly Claim[]): HeldBack {
  const ids = new Map<string | undefined, string>(suspects.map(({ id }) => [id, id]));
  for (const { id, file } of suspects) ids.set(file, id);
  const named = new Map<string, Problem[]>();
  for (const problem of problems.filter(({ severity }) => severity === 'error')) {
    const own = ids.get(problem.instance) ?? ids.get(problem.file);
    // Of two that collide, the problem may be reported on the one that was there first.
    const mentioned = problem.instance ? problem.message.split(/[^\w/-]+/).flatMap((word) => ids.get(word) ?? []) : [];
    for (const id of own ? [own] : new Set(mentioned)) append(named, id, problem);
  }
  return named;
}
