import { defineCluster, defineFleet } from '../../lib';
import { contextOf } from '../../lib/gate/change-set';
import { inspect } from '../../lib/gate/findings';
import { compareTexts } from '../../lib/output/compare';
import { echoTemplate, filesOf } from '../build-fleet';
import { entries, gatedFleet } from './fleet';

const URL = 'https://git.acme.test/fleet';
const git = (more = {}, engine = 'flux') => ({ engine, source: { git: { url: URL, ...more } } });
const oci = (more = {}, engine = 'flux') => ({ engine, source: { oci: { repository: 'r.acme.test/f', ...more } } });
const ARGO = git({}, 'argo');

function side(delivery) {
  const template = echoTemplate();
  const clusters = [
    defineCluster({ name: 'eu', delivery, instances: [template.instance('a')] }),
    defineCluster({ name: 'hub', delivery: ARGO }),
  ];
  const files = Object.values(filesOf(defineFleet({ name: 'acme', templates: [template], clusters })));
  const own = files.filter(({ id }) => id.startsWith('eu/'));
  return { texts: new Map(own.map(({ path, text }) => [path, text])), describe: String };
}

function hazards(before, after) {
  const context = { ...contextOf(undefined, new Date()), hasLeftFleet: false };
  return inspect(compareTexts('eu', side(before), side(after)), context).findings.filter(
    ({ needs }) => needs === 'hazard',
  );
}

test.each([
  ['another URL', git(), git({ url: `${URL}s` })],
  ['another branch', ARGO, git({ branch: 'mian' }, 'argo')],
  ['another path, and a split', git(), { ...git({ path: 'out' }), split: 'template' }],
  ['another repository', oci({}, 'argo'), oci({ repository: 'r.acme.test/g' }, 'argo')],
  ['another tag', oci(), oci({ tag: 'v2' })],
  ['another kind of source', git(), oci()],
  ['another engine', git(), ARGO],
  ['no delivery', git(), false],
  ['no hub', { ...ARGO, hub: 'hub' }, ARGO],
])('a running cluster is stranded by %s', (_, before, after) => {
  expect(hazards(before, after)).toMatchObject([{ message: expect.stringContaining('would stop syncing') }]);
});

test.each([
  ['a split', oci(), { ...oci(), split: { shards: 2 } }],
  ['an interval and a namespace', git(), { ...git(), interval: '5m', namespace: 'sync' }],
  ['.git at the end', git(), git({ url: `${URL}.git` })],
  ['its first delivery', false, git()],
  ['a real address for the placeholder', git({ url: 'https://git.example.com/acme/fleet' }), oci()],
  ['a hub', ARGO, { ...ARGO, hub: 'hub' }],
  ['a branch that its hub sets', { ...ARGO, hub: 'hub' }, { ...git({ branch: 'next' }, 'argo'), hub: 'hub' }],
])('it is not stranded by %s', (_, before, after) => {
  expect(hazards(before, after)).toEqual([]);
});

test('the plan shows the move, and the suggested trailer approves it', async () => {
  const fleet = await gatedFleet({ 'prod/t': entries(1) }, `delivery: ${JSON.stringify(git())}`);
  const { project } = fleet;
  project.write({ 'clusters/index.ts': project.read('clusters/index.ts').replace(URL, `${URL}s`) });
  expect(await fleet.passes('plan')).toContain('Hazard (outage)');
  expect(await fleet.refuses('synth')).toContain('Allow-Hazard: prod/_fleet/sync\n');
  await fleet.force('Move\n\nAllow-Hazard: prod/_fleet/sync');
  await fleet.passes('check', '--base', 'base');
});
