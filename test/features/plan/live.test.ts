import { dryRunApply } from '../../../lib/exec/dry-run';
import { plan } from '../../../lib/features/plan/plan';
import { fleetRendering } from '../../check/admission-fleet';
import { core } from '../../kubernetes/admission/world';
import { tempProject } from '../../support';

jest.mock('../../../lib/exec/dry-run');

/** The names of the ConfigMaps that were sent, and the plan's refusals, from a server that answers `said` to each. */
async function ask(files, options = {}, said?: string) {
  const sent: string[] = [];
  jest.mocked(dryRunApply).mockImplementation(async ({ objects }) => {
    const own = objects.filter(({ data }) => Object(data).key);
    sent.push(...own.map(({ metadata }) => metadata.name));
    return { refusals: new Map(said ? own.map((it) => [it, said]) : []), warnings: [] };
  });
  const { live } = await plan({ cwd: tempProject(files).root, live: true, ...options });
  return { sent, refusals: live?.refusals };
}
const config = (name, key, home = 'home') => [core('ConfigMap', name, home, { data: { key } })];

test('of new instances that differ only in their names, one is sent', async () => {
  const eu = { q: config('q', 'for q'), r: config('r', 'for r'), s: config('s', 'odd'), t: config('t', 'for t', 't') };
  expect((await ask(fleetRendering({ eu }))).sent).toEqual(['q', 's', 't']);
  expect((await ask(fleetRendering({ eu }), { all: true })).sent).toEqual(['q', 'r', 's', 't']);
});

test('a new hand-written file is sent too', async () => {
  const project = tempProject(fleetRendering({ eu: { q: config('q', 'a') } }));
  project.commit();
  project.write({ 'dist/eu/own.yaml': JSON.stringify(config('own', 'b')[0]) });
  expect((await ask({}, { cwd: project.root, base: 'HEAD' })).sent).toEqual(['q', 'own']);
});

test.each([
  [true, 0],
  [false, 1],
])('with force: %s on the sync object, a changed immutable field gives %i refusals', async (force, amount) => {
  const patches = [{ target: { kind: 'Kustomization' }, patch: { spec: { force } } }];
  const delivery = { engine: 'flux', source: { oci: { repository: 'registry.example.com/acme' } }, patches };
  const source = fleetRendering({ eu: { q: config('q', 'a') } })['clusters/index.ts'].replace(
    "name: 'acme',",
    `name: 'acme', delivery: ${JSON.stringify(delivery)},`,
  );
  const { refusals } = await ask({ 'clusters/index.ts': source }, {}, 'data: field is immutable');
  expect(refusals).toHaveLength(amount);
});
