import { gatedFleet } from '../../gate/fleet';
import { listsOf, play, randomHistories } from '../../gate/model';
import { startRegistry, type TestRegistry } from '../support';

let registry: TestRegistry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => registry?.stop());

test('no harm reaches an artifact without its approval, and ordinary edits need none', async () => {
  const outcomes: string[] = [];
  for (const [index, history] of randomHistories(5).entries()) {
    const source = `{ oci: { repository: '${registry.host}/fleet-${index}' } }`;
    const delivery = `delivery: { engine: 'flux', insecure: true, source: ${source} }`;
    const fleet = await gatedFleet(listsOf(history.start), delivery, {}, registry.env);
    await fleet.passes('push');
    outcomes.push(...(await play(fleet, history, async () => (await fleet.cli(['push'])).code)));
  }
  expect(outcomes).toEqual(expect.arrayContaining(['publish 0', 'publish 3']));
}, 600_000);
