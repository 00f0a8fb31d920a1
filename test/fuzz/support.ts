import * as vm from 'node:vm';
import fc from 'fast-check';
import { FleetError } from '../../lib/core/errors';

const { FLEET_RUNS = '300', FLEET_SEED = '1' } = process.env;
const HANG_MS = 20_000;

/** Checks a property `FLEET_RUNS` times. A costly one takes a `share` of the runs. */
export function holds(property, share = 1) {
  fc.assert(property, { seed: Number(FLEET_SEED), numRuns: Math.ceil(Number(FLEET_RUNS) * share) });
}

/** What `read` gives, or the problems of its FleetError. Any other throw passes through. */
export function outcome(read) {
  try {
    return { value: read() };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    if (!thrown.problems.some(({ message }) => message)) throw new Error('a FleetError says nothing');
    return { problems: thrown.problems };
  }
}

/** Throws if `action` hangs. Jest's own time-out cannot stop a loop or a regular expression. */
export function unlessItHangs(action) {
  return vm.runInNewContext('action()', { action }, { timeout: HANG_MS });
}

/** Text made of a syntax's own tokens, and valid samples with tokens put in and pieces cut out. */
export function nearly({ tokens, samples }) {
  const token = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...tokens) },
    fc.constantFrom(
      '',
      '\0',
      '\r',
      '\n',
      '\t',
      '\ufeff',
      '\u2028',
      '\ud800',
      'é',
      '__proto__',
      'constructor',
      'length',
    ),
  );
  const edits = fc.array(fc.tuple(fc.nat(999), fc.nat(4), token), { maxLength: 4 });
  const edit = (text, [place, cut, added]) => {
    const at = place % (text.length + 1);
    return text.slice(0, at) + added + text.slice(at + cut);
  };
  return fc.oneof(
    fc.array(token, { maxLength: 24, size: 'max' }).map((parts) => parts.join('')),
    fc.tuple(fc.constantFrom(...samples), edits).map(([sample, all]) => all.reduce(edit, sample)),
  );
}
