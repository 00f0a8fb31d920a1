import type { Violation, Violations } from '../../config/policy';
import { fail } from '../../core/errors';
import { dropIfPromise } from '../../core/thrown';

/** What a policy's function returned, as a list. Anything unclear, such as `false`, is an error and never a pass. */
export function listViolations(result: Violations): Violation[] {
  if (result === undefined) return [];
  const isMany = typeof result === 'object' && result !== null && Symbol.iterator in result;
  return (isMany ? [...result] : [result]).map((item) => {
    if (typeof item === 'string') return { message: item };
    if (typeof item?.message === 'string') return item;
    const isPromise = dropIfPromise(item);
    const found = isPromise ? 'a promise' : typeof item === 'object' && item ? 'a map with no message' : String(item);
    return fail(`the policy returned ${found}`, {
      hint: 'Return nothing if all is well. Otherwise return a message, a { message, hint }, or a list of those.',
    });
  });
}
