import { ApiObject, JsonPatch } from 'cdk8s';
import { renderTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import * as kplus from 'cdk8s-plus-28';
import { echoTemplate, filesOf, fleetOf, problemsOf } from '../build-fleet';

const web = echoTemplate({
  render(scope) {
    new TemplatedDeployment(scope, 'main', {
      image: 'web:1',
      config: { REGION: scope.node.tryGetContext('region') ?? 'none' },
    });
    new kplus.Deployment(scope, 'side', { containers: [{ image: 'side:1' }] });
  },
});
const objectsWith = (props) => filesOf(fleetOf(web, [web.instance('a')], props))['one/echo/a'].objects;

test('an aspect gets the real constructs, and the instance', () => {
  const proxy = (construct, { id, template, cluster }) => {
    if (!(construct instanceof kplus.Deployment)) return;
    construct.addContainer({ name: 'proxy', image: 'proxy:1', args: [id, template, cluster.labels.env] });
  };
  const side = objectsWith({ aspects: [proxy] }).at(-1);
  expect(side.spec.template.spec.containers[1]).toMatchObject({ name: 'proxy', args: ['one/echo/a', 'echo', 'prod'] });
});

test('its changes are hashed and checked', () => {
  const setting = (path, value) => ({
    visit: (one) =>
      ApiObject.isApiObject(one) && one.kind === 'ConfigMap' && one.addJsonPatch(JsonPatch.add(path, value)),
  });
  const changed = objectsWith({ aspects: [setting('/data/REGION', 'eu')] });
  expect(changed).toEqual(objectsWith({ context: { region: 'eu' } }));
  expect(changed[1].spec.template).not.toEqual(objectsWith({})[1].spec.template);
  expect(() => objectsWith({ aspects: [setting('/dta', {})] })).toThrow('dta');
});

test('each aspect sees each construct once, also one that a later aspect adds', () => {
  const seen = [];
  const adding = (one) => one instanceof kplus.Deployment && new kplus.ServiceAccount(one, 'robot');
  const objects = renderTemplate(web, { aspects: [(one) => seen.push(one), adding] });
  expect(objects.at(-1).kind).toBe('ServiceAccount');
  expect(seen.filter((one) => one instanceof kplus.ServiceAccount)).toHaveLength(1);
  expect(new Set(seen).size).toBe(seen.length);
});

test.each([
  [{ aspects: [() => {}, () => JSON.parse('{')] }, { field: 'aspects[1]', instance: 'one/echo/a' }, 'the aspect threw'],
  [{ aspects: [async () => {}] }, {}, 'returned a promise'],
  [{ aspects: [(one) => one instanceof kplus.Deployment && new kplus.Deployment(one, 'more')] }, {}, 'keep adding'],
  [{ aspects: ['label'] }, { field: 'aspects[0]' }, 'a function'],
  [{ context: 'eu' }, { field: 'context' }, 'a map'],
])('a mistake is reported: %#', (props, place, message) => {
  expect(problemsOf(fleetOf(web, [web.instance('a')], props))).toMatchObject([
    { ...place, message: expect.stringContaining(message) },
  ]);
});
