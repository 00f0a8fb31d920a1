import { importManifests } from 'cdk8s-fleet';
import { tempProject } from '../../../support';

const FLEET = `
import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const shop = defineTemplate({
  name: 'shop',
  values: z.object({
    colour: z.string(),
    size: z.enum(['s', 'l']),
    owner: z.string(),
    floor: z.int(),
    tier: z.enum(['free', 'paid']),
    note: z.string().optional(),
  }),
  render(scope, { name, values: { colour, size } }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { colour, size } });
  },
});
const known = shop.instance('known', { values: { colour: 'red', size: 's', owner: 'a', floor: 1, tier: 'free' } });
const clusters = [defineCluster({ name: 'eu', instances: INSTANCES })];
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [shop], clusters });`;

test.each([
  ['made up', '[]'],
  ['copied', '[known]'],
])('import warns of each required value that it %s, and of no other', async (_, instances) => {
  const metadata = { name: 'new', namespace: 'shop' };
  const project = tempProject({
    'clusters/index.ts': FLEET.replace('INSTANCES', instances),
    'new.yaml': JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { colour: 'red', size: 's' } }),
  });
  const result = await importManifests({ cwd: project.root, paths: ['new.yaml'], template: 'shop', cluster: 'eu' });
  const guesses = result.problems.filter(({ message }) => message.includes('made up'));
  expect(guesses.map(({ severity, instance, field }) => `${severity} ${instance} ${field}`)).toEqual([
    'warning eu/shop/new values.owner',
    'warning eu/shop/new values.floor',
    'warning eu/shop/new values.tier',
  ]);
});
