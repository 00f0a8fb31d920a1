import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ApiObject } from 'cdk8s';
import { definePolicy, defineTemplate, release, renderTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { echoTemplate, filesOf, fleetOf, thisLine } from '../build-fleet';
import { webProject } from '../features/rollout/release-fleet';

const web = defineTemplate({
  name: 'web',
  waves: [{ name: 'canary', where: 'env=canary' }],
  values: z.object({ host: z.string(), replicas: z.number().default(1) }),
  render(scope, { values: { host, replicas }, cluster, fleet }) {
    const config = { ENV: cluster.labels.env ?? 'none', PEERS: fleet.instances('web').length };
    new TemplatedDeployment(scope, 'main', { image: 'web:1', port: 80, replicas, ingress: host, config });
  },
});
const values = { host: 'shop.example.com' };

test('it gives the objects that a fleet writes for the instance', () => {
  const cluster = { name: 'one', labels: { env: 'canary' } };
  const files = filesOf(fleetOf(web, [web.instance('shop', { values })], {}, cluster));
  const objects = renderTemplate(web, { name: 'shop', values, cluster });
  expect(objects.map(({ kind }) => kind)).toEqual(['ConfigMap', 'Deployment', 'Service', 'Ingress']);
  expect(objects).toEqual(files['one/web/shop'].objects);
});

test('it needs no options, no wave and no clock', () => {
  expect(renderTemplate(echoTemplate())).toMatchObject([{ metadata: { name: 'test', namespace: 'echo' } }]);
  expect(renderTemplate(web, { values, expiresAt: '2001-01-01' })).toHaveLength(4);
});

test("the template sees the cluster's other instances, whose objects are left out", () => {
  const instances = [web.instance('other', { values: { host: 'other.example.com' } }), echoTemplate().instance('e')];
  const objects = renderTemplate(web, { values, cluster: { instances } });
  expect(objects).toHaveLength(4);
  expect(objects[0].data.PEERS).toBe('2');
});

test('wrong values, options and objects, and broken policies, are thrown', () => {
  expect(() => renderTemplate(web)).toThrow(new RegExp(`values.host.*render-template.test.ts:${thisLine()}`, 's'));
  expect(() => renderTemplate(web, { value: values })).toThrow('Did you mean "values"?');
  expect(() => renderTemplate(web, { values: { ...values, replicas: -1 } })).toThrow('replicas');
  expect(() => renderTemplate(web, { values: { host: 'no host' } })).toThrow('spec.rules[0].host');
  const policies = [definePolicy({ name: 'never', object: () => 'is not wanted' })];
  expect(() => renderTemplate(web, { values, policies })).toThrow('is not wanted');
  expect(() => renderTemplate(web.instance('a'))).toThrow('takes a template');
});

test("it reads the working copy's files, and no release or data file", async () => {
  const project = webProject();
  await release({ cwd: project.root, template: 'web' });
  project.write({ 'apps/web/site/page.html': 'two', 'clusters/test/web.yaml': '- [' });
  const edited = echoTemplate({
    name: 'web',
    render(scope, { file }) {
      const data = { page: readFileSync(file('site/page.html'), 'utf8') };
      new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
    },
  });
  const [object] = renderTemplate(edited, { root: project.root });
  expect(object.data).toEqual({ page: 'two' });
  expect(object.metadata.annotations).toBeUndefined();
});

test('files are found in the project of the calling file', () => {
  const found = [];
  renderTemplate(echoTemplate({ render: (_scope, { file }) => found.push(file('a.txt')) }));
  expect(found).toEqual([path.join(__dirname, '../../apps/echo/a.txt')]);
});

test('it takes facts, references, included and adapted templates', () => {
  const db = echoTemplate({ name: 'db', outputs: ({ name, namespace }) => ({ host: `${name}.${namespace}` }) });
  const app = echoTemplate({
    facts: z.object({ domain: z.string() }),
    render(scope, { cluster, ref, include }) {
      const data = { domain: cluster.facts.domain, db: ref(db, 'orders').host, cache: include(db, 'cache').host };
      new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
    },
  }).with({ name: 'shop', namespace: 'shops' });
  const cluster = { facts: { domain: 'example.com' }, instances: [db.instance('orders')] };
  expect(renderTemplate(app, { cluster })).toMatchObject([
    { metadata: { name: 'test-cache' } },
    { data: { domain: 'example.com', db: 'orders.db', cache: 'test-cache.shops' } },
  ]);
  expect(() => renderTemplate(app, { cluster: { ...cluster, instances: [] } })).toThrow('it refers to');
});
