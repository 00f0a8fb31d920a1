import { ApiObject, App, Chart, JsonPatch, Testing, Yaml, YamlOutputType } from 'cdk8s';
import {
  ClusterFleet,
  definePolicy,
  defineTemplate,
  snapshotCluster,
  snapshotInstance,
  synthFleet,
  TemplatedDeployment,
} from 'cdk8s-fleet';
import * as kplus from 'cdk8s-plus-28';
import { z } from 'zod';
import { echoTemplate, filesOf, fleetOf } from '../build-fleet';
import { tempProject } from '../support';

const echo = echoTemplate();
const definition = fleetOf(echo, [echo.instance('b'), echo.instance('a')]);

test("a cluster's chart holds the objects of its files", () => {
  const fleet = new ClusterFleet(Testing.app(), 'any', definition);
  expect(Testing.synth(fleet.chart('one'))).toEqual(Object.values(filesOf(definition)).flatMap((file) => file.objects));
  expect(snapshotCluster(fleet, 'one')).toBe(snapshotCluster(definition, 'one'));
});

test('what is changed in a chart or added to it reaches the files', () => {
  const fleet = new ClusterFleet(Testing.app(), 'any', definition);
  const chart = fleet.chart('one');
  chart.node.findChild('echo').node.findChild('a').node.children[0].addJsonPatch(JsonPatch.add('/immutable', true));
  new ApiObject(chart, 'high', {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'high' },
    value: 1,
  });
  expect(snapshotInstance(fleet, 'one/echo/a')).toContain('immutable: true');
  expect(snapshotInstance(fleet, 'one/echo/b')).not.toContain('immutable');
  expect(snapshotInstance(fleet, 'one/_fleet/added')).toContain('kind: PriorityClass');
});

test('an unknown cluster or instance gets a suggestion', () => {
  expect(() => new ClusterFleet(Testing.app(), 'any', definition).chart('onr')).toThrow('Did you mean "one"?');
  expect(() => snapshotInstance(definition, 'one/ecko/a')).toThrow('Did you mean "one/echo/a"?');
});

const web = defineTemplate({
  name: 'web',
  values: z.object({ level: z.string().default('info') }),
  render(scope, { values }) {
    const region = scope.node.tryGetContext('region') ?? 'none';
    new TemplatedDeployment(scope, 'main', { image: 'web:1', config: { LEVEL: values.level, REGION: region } });
    new kplus.Deployment(scope, 'side', { containers: [{ image: 'side:1' }] });
  },
});
const webFleet = (props = {}) => fleetOf(web, [web.instance('a')], props);
const find = (scope, kind) => scope.node.findAll().find((one) => ApiObject.isApiObject(one) && one.kind === kind);
const hashOf = (fleet) => /config-hash: (\S+)/.exec(snapshotInstance(fleet, 'one/web/a'))[1];
const configMap = (scope, name) =>
  new ApiObject(scope, name, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'web' } });

describe("a chart holds the templates' own constructs", () => {
  test('with the selectors of a plain fleet', () => {
    expect(snapshotCluster(new ClusterFleet(Testing.app(), 'any', webFleet()), 'one')).toBe(
      snapshotCluster(webFleet(), 'one'),
    );
  });

  test('their methods work, and what is added to an instance is written in its file', () => {
    const fleet = new ClusterFleet(Testing.app(), 'any', webFleet());
    const side = fleet.node.findAll().find((one) => one instanceof kplus.Deployment);
    side.addContainer({ name: 'proxy', image: 'proxy:1' });
    new kplus.ServiceAccount(side.node.scope, 'robot');
    expect(snapshotInstance(fleet, 'one/web/a')).toMatch(/image: proxy:1.*name: a-robot\n {2}namespace: web/s);
  });

  test('a patch to a ConfigMap gives the hash that the same value gives', () => {
    const fleet = new ClusterFleet(Testing.app(), 'any', webFleet());
    find(fleet, 'ConfigMap').addJsonPatch(JsonPatch.replace('/data/LEVEL', 'debug'));
    expect(hashOf(fleet)).not.toBe(hashOf(webFleet()));
    expect(hashOf(fleet)).toBe(hashOf(fleetOf(web, [web.instance('a', { values: { level: 'debug' } })])));
  });

  test('an object is read and patched as it is written', () => {
    const patches = [{ target: { kind: 'ConfigMap' }, patch: { data: { LEVEL: 'warn' } } }];
    const fleet = new ClusterFleet(Testing.app(), 'any', fleetOf(web, [web.instance('a', { patches })]));
    const config = find(fleet, 'ConfigMap');
    expect(config.toJson().data.LEVEL).toBe('warn');
    config.addJsonPatch(JsonPatch.replace('/data/LEVEL', 'debug'), JsonPatch.add('/metadata/labels/team', 'x'));
    expect(config.metadata.getLabel('cdk8s-fleet/instance')).toBe('a');
    expect(config.toJson()).toMatchObject({ data: { LEVEL: 'debug' }, metadata: { labels: { team: 'x' } } });
    expect(Testing.synth(fleet.chart('one'))).toContainEqual(config.toJson());
  });

  test('a patch that fails names its object, and shows no data', () => {
    const fleet = new ClusterFleet(Testing.app(), 'any', webFleet());
    find(fleet, 'ConfigMap').addJsonPatch(JsonPatch.test('/data/LEVEL', 'other'));
    expect(() => snapshotCluster(fleet, 'one')).toThrow(/ConfigMap\/web\/a-config.*JsonPatch/s);
    expect(() => snapshotCluster(fleet, 'one')).not.toThrow('info');
  });

  test('the checks see the changes', () => {
    const owned = definePolicy({
      name: 'owned',
      object: ({ object }) => (object.metadata.labels?.team ? undefined : 'has no team'),
    });
    const fleet = new ClusterFleet(Testing.app(), 'any', webFleet({ policies: [owned] }));
    expect(() => Testing.synth(fleet.chart('one'))).toThrow('has no team');
    for (const one of fleet.node.findAll()) if (ApiObject.isApiObject(one)) one.metadata.addLabel('team', 'x');
    expect(fleet.warnings).toEqual([]);
    expect(snapshotInstance(fleet, 'one/_fleet/namespace-web')).toContain('team: x');
  });

  test('a removed construct is not written', () => {
    const fleet = new ClusterFleet(Testing.app(), 'any', fleetOf(web, [web.instance('a'), web.instance('b')]));
    const folder = fleet.chart('one').node.findChild('web').node;
    folder.tryRemoveChild('a');
    folder.findChild('b').node.tryRemoveChild('side');
    expect(Testing.synth(fleet.chart('one')).map(({ metadata }) => metadata.name)).toEqual(['web', 'b-config', 'b']);
  });
});

test("templates get the App's context and resolvers, and the fleet's context wins", () => {
  const resolve = (context) => context.value === 'eu' && context.replaceValue('europe');
  const app = new App({ resolvers: [{ resolve }] });
  app.node.setContext('region', 'eu');
  expect(snapshotCluster(new ClusterFleet(app, 'a', webFleet()), 'one')).toContain('REGION: europe');
  const own = new ClusterFleet(app, 'b', webFleet({ context: { region: 'us' } }));
  expect(snapshotCluster(own, 'one')).toContain('REGION: us');
});

test.each(Object.values(YamlOutputType).filter((type) => typeof type === 'number'))(
  "app.synth() writes each cluster's objects once, with output type %d",
  (yamlOutputType) => {
    const project = tempProject();
    const app = new App({ outdir: project.path('out'), yamlOutputType });
    configMap(new Chart(app, 'own'), 'own');
    const fleet = new ClusterFleet(app, 'any', webFleet());
    const expected = [...Testing.synth(fleet.chart('one')), ...Testing.synth(app.node.findChild('own'))];
    expect(app.charts.map(({ node }) => node.id)).toEqual(['own', 'one']);
    app.synth();
    const written = project.list('out').flatMap((file) => Yaml.load(project.path(file)));
    expect(written).toHaveLength(expected.length);
    expect(written).toEqual(expect.arrayContaining(expected));
    expect(find(fleet, 'ConfigMap').name).toBe('a-config');
  },
);

describe('a secret value that is copied through the ClusterFleet', () => {
  const db = defineTemplate({
    name: 'db',
    values: z.object({ password: z.string().meta({ secret: true }) }),
    allowPlainSecrets: true,
    render(scope, { values }) {
      new ApiObject(scope, 'login', { apiVersion: 'v1', kind: 'Secret', stringData: { ...values } });
      new TemplatedDeployment(scope, 'main', { image: 'postgres:16', config: { A: 'b' } });
    },
  });
  function changed(password, change) {
    const fleet = new ClusterFleet(Testing.app(), 'any', fleetOf(db, [db.instance('a', { values: { password } })]));
    change(fleet, find(fleet, 'Secret').toJson().stringData.password);
    return () => snapshotCluster(fleet, 'one');
  }
  const patch = (text) => (fleet, secret) =>
    find(fleet, 'ConfigMap').addJsonPatch(JsonPatch.add('/data/B', text(secret)));

  test.each([
    ['a patch', patch((secret) => `db://me:${encodeURIComponent(secret)}@db`)],
    ['base64', patch((secret) => `Basic ${btoa(`app1:${secret}`)}`)],
    ['a key', (fleet, secret) => find(fleet, 'Deployment').metadata.addAnnotation(secret, 'x')],
    [
      'a construct in the instance',
      (fleet, a) => new kplus.ConfigMap(find(fleet, 'Secret').chart, 'x', { data: { a } }),
    ],
    ['one outside it', (fleet, secret) => configMap(fleet.chart('one'), 'x').metadata.addAnnotation('a', secret)],
  ])('is an error in %s', (_title, change) => {
    for (const password of ['hunter2', 'hunter2 and@more']) {
      expect(changed(password, change)).toThrow('the secret values.password of one/db/a readable');
      expect(changed(password, change)).not.toThrow('hunter2');
    }
  });

  test('a word that the objects show anyway, or that only holds it, is not', () => {
    expect(
      changed(
        'postgres',
        patch(() => 'postgres://db'),
      )(),
    ).toContain('B: postgres://db');
    expect(
      changed(
        'pass',
        patch(() => 'passive'),
      )(),
    ).toContain('B: passive');
  });
});

describe('what would be dropped or written twice is an error', () => {
  test.each([
    ['a chart of no cluster', (fleet) => configMap(new Chart(fleet, 'extra'), 'x'), 'any/extra is in the ClusterFleet'],
    ['a chart beside the fleet', (fleet) => configMap(new Chart(fleet.node.root, 'b'), 'x'), 'b/x is in the App and'],
    ['an object with no namespace', (fleet) => new kplus.ConfigMap(fleet.chart('one'), 'x'), 'has no namespace'],
    ['a removed chart', (fleet) => fleet.node.tryRemoveChild('one'), 'the chart "one" was removed'],
  ])('%s', (_title, change, message) => {
    const fleet = new ClusterFleet(Testing.app(), 'any', webFleet());
    change(fleet);
    expect(() => synthFleet(fleet, { cwd: tempProject().root })).toThrow(message);
  });

  test('app.synth() beside synthFleet, in either order', () => {
    const project = tempProject();
    const make = () =>
      new ClusterFleet(new App({ outdir: project.path('dist') }), 'any', webFleet({ root: project.root }));
    const first = make();
    synthFleet(first);
    const written = project.tree('dist');
    expect(() => first.node.root.synth()).toThrow('a second copy');
    expect(project.tree('dist')).toEqual(written);

    const second = make();
    second.node.root.synth();
    expect(() => synthFleet(second)).toThrow('app.synth() has written a copy');
  });

  test("a template's timer cannot add to its instance", async () => {
    let late: Promise<unknown>;
    const slow = echoTemplate({
      render(scope) {
        late = Promise.resolve().then(() => configMap(scope, 'late'));
      },
    });
    new ClusterFleet(Testing.app(), 'any', fleetOf(slow, [slow.instance('a')]));
    await expect(late).rejects.toThrow('after its render returned');
  });

  test('changed charts cannot be shown for a time with other instances, and unchanged ones can', () => {
    const expiring = fleetOf(web, [web.instance('a'), web.instance('old', { expiresAt: '2020-01-01' })]);
    const fleet = new ClusterFleet(Testing.app(), 'any', expiring);
    const then = { now: new Date('2019-01-01') };
    expect(snapshotCluster(fleet, 'one', then)).toBe(snapshotCluster(expiring, 'one', then));
    find(fleet, 'ConfigMap').metadata.addLabel('team', 'x');
    expect(() => snapshotCluster(fleet, 'one', then)).toThrow('set FLEET_NOW');
  });
});
