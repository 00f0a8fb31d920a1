import fs from 'node:fs';
import { CASES, errorsOf } from '../kubernetes/validation/all-cases';
import { startDryRunServer } from './support/dry-run';

let server: Awaited<ReturnType<typeof startDryRunServer>>;
beforeAll(async () => {
  server = await startDryRunServer();
});
afterAll(() => server?.stop());

// A file of further objects, one `{ "id": …, "object": … }` a line.
const further = process.env.FLEET_TEST_OBJECTS
  ? fs
      .readFileSync(process.env.FLEET_TEST_OBJECTS, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ id, object }) => ({ name: id, object }))
  : [];

test('the real server agrees with us on every case', async () => {
  const cases = [...CASES, ...further];
  const verdicts = await server.verdictsOn(cases.map(({ object }) => object));
  const disputed = cases
    .map(({ name, object }, index) => ({ name, ours: errorsOf(object), ...verdicts[index] }))
    .filter(({ ours, isAccepted }) => isAccepted !== (ours.length === 0));
  expect(disputed).toEqual([]);
});
