import { CASES, errorsOf } from '../kubernetes/validation/all-cases';
import { startDryRunServer } from './support/dry-run';
import { mutator } from './support/mutate';

const { FLEET_MUTANTS = '3000', FLEET_MUTANT_KINDS, FLEET_SEED = '1', FLEET_SERVER_VERSION } = process.env;

let server: Awaited<ReturnType<typeof startDryRunServer>>;
beforeAll(async () => {
  server = await startDryRunServer(FLEET_SERVER_VERSION);
});
afterAll(() => server?.stop());

test(
  'of mutated objects, we refuse none that the real server accepts, and nine in ten that it refuses',
  async () => {
    const { pick, mutate } = mutator(Number(FLEET_SEED));
    const valid = CASES.filter(
      ({ refused, object }) => refused === undefined && JSON.stringify(object).length < 20_000,
    );
    const kinds = FLEET_MUTANT_KINDS?.split(',');
    const originals = valid.filter(({ object }) => kinds?.includes(object.kind) ?? true);
    const mutants = Array.from({ length: Number(FLEET_MUTANTS) }, () => {
      // Of two, the larger has more to get wrong.
      const [larger] = [pick(originals), pick(originals)].sort((a, b) => sizeOf(b) - sizeOf(a));
      return { name: larger.name, ...mutate(larger.object) };
    });
    const verdicts = await server.verdictsOn(mutants.map(({ object }) => object));
    const results = mutants.map(({ name, change, object }, index) => ({
      what: `${object.kind} "${name}" with ${change}`,
      ours: errorsOf(object, FLEET_SERVER_VERSION),
      ...verdicts[index],
    }));

    const refused = results.filter(({ isAccepted, isAboutState }) => !isAccepted && !isAboutState);
    const missed = refused.filter(({ ours }) => ours.length === 0);
    const alarms = results.filter(({ isAccepted, ours }) => isAccepted && ours.length > 0);
    const accepted = results.filter(({ isAccepted }) => isAccepted).length;
    const summary = `${accepted} accepted, ${alarms.length} false alarms; ${refused.length} refused, ${missed.length} missed`;
    const misses = distinct(missed.map(({ what, message }) => [message, `missed ${what}: ${message.slice(0, 300)}`]));
    process.stderr.write(`${[...(process.env.FLEET_MUTANTS ? misses : []), summary].join('\n')}\n`);

    expect(distinct(alarms.map(({ what, ours }) => [ours[0], `${what}: ${ours[0]}`]))).toEqual([]);
    expect(missed.length).toBeLessThan(refused.length * 0.1);
    expect(accepted).toBeGreaterThan(mutants.length * 0.1);
  },
  120_000 + Number(FLEET_MUTANTS) * 30,
);

function sizeOf({ object }) {
  return JSON.stringify(object).length;
}

/** One line for each kind of message, whatever values and indexes it has. */
function distinct(lines: string[][]) {
  return [...new Map(lines.map(([message, line]) => [message.replace(/"[^"]*"|-?\d+/g, ''), line])).values()].slice(
    0,
    80,
  );
}
