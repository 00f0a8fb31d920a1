import { ApiObject, App, Chart, Testing } from 'cdk8s';
import { ClusterFleet, renderTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import * as kplus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { echoTemplate, fleetOf } from '../build-fleet';

function addShop(scope) {
  const config = new kplus.ConfigMap(scope, 'config', { data: { region: scope.node.tryGetContext('region') } });
  const web = new kplus.Deployment(scope, 'web', { containers: [{ image: 'web:1', portNumber: 80 }] });
  web.containers[0].mount('/etc/shop', kplus.Volume.fromConfigMap(scope, 'volume', config));
  web.exposeViaIngress('/');
  new ApiObject(new Construct(scope, 'main'), 'Default', { apiVersion: 'v1', kind: 'ServiceAccount' });
  new TemplatedDeployment(scope, 'worker', { image: 'worker:1', config: { A: 1 } });
}
const shopChart = (scope, id, props = {}) => {
  const chart = new Chart(scope, id, { namespace: 'echo', ...props });
  addShop(chart);
  return chart;
};
const context = { region: 'eu' };

function stock(make) {
  const app = new App();
  app.node.setContext('region', 'eu');
  return Testing.synth(make(app));
}

function withoutOwner(objects) {
  return objects.map(({ metadata: { labels, ...metadata }, ...object }) => {
    const { 'cdk8s-fleet/template': _template, 'cdk8s-fleet/instance': _instance, ...own } = labels;
    return { ...object, metadata: Object.keys(own).length > 0 ? { ...metadata, labels: own } : metadata };
  });
}

function expectSame(objects, expected) {
  expect(objects).toHaveLength(expected.length);
  expect(withoutOwner(objects)).toEqual(expect.arrayContaining(expected));
}

test.each([
  ['a Chart in the App', '', (scope) => shopChart(scope, 'shop'), (app) => shopChart(app, 'shop')],
  [
    'a Chart in a stage',
    'prod',
    (scope) => shopChart(scope, 'shop'),
    (app) => shopChart(new Construct(app, 'prod'), 'shop'),
  ],
  ["a Chart's constructs", ({ name }) => `eu/${name}`, addShop, (app) => shopChart(new Construct(app, 'eu'), 'a')],
  [
    'a Chart with labels and no hashes',
    '',
    (scope) => shopChart(scope, 'shop', { labels: { team: 'x' }, disableResourceNameHashes: true }),
    (app) => shopChart(app, 'shop', { labels: { team: 'x' }, disableResourceNameHashes: true }),
  ],
])('%s keeps every name and selector', (_title, constructPath, render, make) => {
  const template = echoTemplate({ constructPath, render });
  expectSame(renderTemplate(template, { name: 'a', context }), stock(make));

  const fleet = new ClusterFleet(Testing.app(), 'any', fleetOf(template, [template.instance('a')], { context }));
  expectSame(Testing.synth(fleet.chart('one')).slice(1), stock(make));
});

test('without the setting the selectors differ', () => {
  const selectorOf = (objects) => objects.find(({ kind }) => kind === 'Deployment').spec.selector;
  const objects = renderTemplate(echoTemplate({ render: (scope) => shopChart(scope, 'shop') }), { context });
  expect(selectorOf(objects)).not.toEqual(selectorOf(stock((app) => shopChart(app, 'shop'))));
});

test.each([
  ['shop', "Set it to ''"],
  [() => undefined, '`constructPath` gave'],
  [7, 'constructPath'],
])('a wrong path is an error: %p', (constructPath, message) => {
  const template = echoTemplate({ constructPath, render: (scope) => shopChart(scope, 'shop') });
  expect(() => renderTemplate(template, { context })).toThrow(message);
});
