import { runCli, tempProject } from '../../support';

const fleet = (rows: string[]) => `
import { ApiObject } from 'cdk8s';
import { defineFleet, defineTemplate } from 'cdk8s-fleet';
const map = (scope) => new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap' });
const web = defineTemplate({ name: 'web', namespace: 'web', render(scope) { map(scope); } });
const other = defineTemplate({ name: 'other', namespace: 'other', render(scope, { name }) {
  if (name === 'throws') throw new Error('oops');
  map(scope);
} });
const index = defineTemplate({ name: 'index', namespace: 'index', render(scope, { fleet }) {
  if (fleet.instances(web).some(({ name }) => name === 'poison')) throw new Error('poisoned');
  map(scope);
} });
const from = () => ${JSON.stringify(rows)}.map((name) => ({ cluster: 'eu', name }));
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [web, other, index],
  discovery: [{ name: 'db', template: web, from }] });`;

test.each([
  ['a list that cannot be read', '- name: [\n'],
  ['a render that throws', '- name: throws\n'],
])('another template with %s holds up no source, and a row that breaks a sound one is set aside', async (_, list) => {
  const project = tempProject({
    'clusters/index.ts': fleet(['a', 'poison']),
    'clusters/eu/cluster.yaml': '{}\n',
    'clusters/eu/other.yaml': '- name: one\n',
    'clusters/eu/index.yaml': '- name: one\n',
  });
  await runCli(['synth'], { cwd: project.root });
  const before = project.tree('dist');
  project.write({ 'clusters/eu/other.yaml': list });
  const { leftAlone, added } = JSON.parse((await runCli(['discover', '--json'], { cwd: project.root })).stdout);
  expect({ leftAlone, added }).toEqual({ leftAlone: ['other'], added: ['eu/web/a'] });
  expect(project.list('clusters/eu/web')).toEqual(['clusters/eu/web/a.yaml']);
  expect(project.tree('dist')).toMatchObject(before);
});
