import { ApiObject, Chart, Lazy, Testing } from 'cdk8s';
import { PlainObject, renderTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import * as kplus from 'cdk8s-plus-28';
import { z } from 'zod';
import { echoTemplate, filesOf, fleetOf, problemsOf } from '../build-fleet';
import { tempProject } from '../support';

const rendering = (render, options = {}) => renderTemplate(echoTemplate({ render }), options);
const deploying = (props, options = {}) =>
  rendering((scope) => new TemplatedDeployment(scope, 'main', { image: 'web:1', port: 80, ...props }), options);
const rulesOf = (objects) => objects.find(({ kind }) => kind === 'Ingress').spec.rules;
const configMap = (scope, id = 'main', data = {}) =>
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'ConfigMap', data });
const allowed = { annotations: { 'checks.cdk8s-fleet/allow-undefined': 'true' } };
const absent = undefined;
const http = { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'x', port: { number: 80 } } } }] };

describe('a value that is missing, where leaving it out lets more in', () => {
  const EVERY_HOST = 'spec.rules[0].host: is undefined, so the rule would match every host';

  test.each([
    [{ ingress: { host: absent } }],
    [{ ingress: { rules: [{ host: absent, http }] } }],
    [{ template: { ingress: { host: absent } }, ingress: { path: '/admin' } }],
  ])('is an error in %j, in a fleet and outside one', (props) => {
    expect(() => deploying(props)).toThrow(EVERY_HOST);
    expect(() => new TemplatedDeployment(Testing.chart(), 'a', { image: 'a:1', port: 80, ...props })).toThrow(
      EVERY_HOST,
    );
  });

  test.each([ApiObject, PlainObject])('is an error in a bare %p', (Type) => {
    const making = (kind, spec) => () =>
      rendering((scope) => new Type(scope, 'main', { apiVersion: 'networking.k8s.io/v1', kind, metadata: {}, spec }));
    expect(making('Ingress', { rules: [{ host: absent, http }] })).toThrow(EVERY_HOST);
    const podSelector = { matchLabels: { team: absent } };
    expect(making('NetworkPolicy', { podSelector: {}, ingress: [{ from: [{ podSelector }] }] })).toThrow(
      'spec.ingress[0].from[0].podSelector.matchLabels.team: is undefined',
    );
  });

  const gatewayApi = 'gateway.networking.k8s.io/v1';
  test.each([
    ['v1', 'Service', { ports: [{ port: 80 }], selector: { app: 'web', track: absent } }, 'spec.selector.track'],
    [gatewayApi, 'HTTPRoute', { hostnames: absent }, 'spec.hostnames'],
    [gatewayApi, 'Gateway', { listeners: [{ name: 'web', hostname: absent }] }, 'spec.listeners[0].hostname'],
  ])('is an error in a %s %s', (apiVersion, kind, spec, field) => {
    const render = (scope) => new ApiObject(scope, 'main', { apiVersion, kind, spec });
    expect(() => rendering(render)).toThrow(`${field}: is undefined`);
  });

  test('a host may be left out, removed, inherited, patched in or allowed', () => {
    const template = { ingress: { host: 'a.example.com' } };
    const patches = [
      { target: { kind: 'Ingress' }, patch: [{ op: 'add', path: '/spec/rules/0/host', value: 'b.io' }] },
    ];
    const hosts = [
      deploying({ ingress: {} }),
      deploying({ template, ingress: { host: null } }),
      deploying({ template, ingress: { host: absent } }),
      deploying({ ingress: { host: absent } }, { patches }),
      deploying({ ingress: { host: absent } }, allowed),
    ].map((objects) => rulesOf(objects)[0].host);
    expect(hosts).toEqual([undefined, undefined, 'a.example.com', 'b.io', undefined]);
  });
});

describe('a missing value that is spliced into text', () => {
  test.each([
    [{ ingress: `admin.${absent}` }, 'spec.rules[0].host'],
    [{ name: `web-${absent}` }, 'metadata.name'],
    [{ image: `web:v${absent}` }, 'containers[0].image'],
    [{ env: { DB: `postgres://me:hunter2@${absent}/db` } }, 'env[0].value'],
    [{ args: [`--region=${{}}`] }, 'args[0]'],
    [{ config: { ZONE: String(absent) } }, 'data.ZONE'],
    [{ command: ['sh', '-c', `curl -u me:hunter2 http://${absent}/ready`] }, 'command[2]'],
    [{ files: { '/conf': `host: db.${absent}.example.com\n` } }, 'data.conf'],
  ])('is an error in %j', (props, field) => {
    expect(() => deploying(props)).toThrow(`${field}: holds the text`);
    expect(() => deploying(props)).not.toThrow('hunter2');
    expect(deploying(props, allowed)).not.toEqual([]);
  });

  test("is an error in cdk8s-plus, and in an instance's name", () => {
    const render = (scope) => new kplus.Deployment(scope, 'main', { containers: [{ image: `${absent}/web:1` }] });
    expect(() => rendering(render)).toThrow('image: holds the text "undefined"');
    expect(() => deploying({}, { name: `shop-${absent}` })).toThrow('holds the text "undefined"');
  });

  test("the names that cdk8s-plus gives to a Chart's connections are not", () => {
    const render = (scope) => {
      const chart = new Chart(scope, 'old');
      const [web, db] = ['web', 'db'].map((id) => new kplus.Deployment(chart, id, { containers: [{ image: 'a:1' }] }));
      web.connections.allowTo(db);
      web.connections.allowFrom(db);
    };
    const names = rendering(render).map(({ metadata }) => metadata.name);
    expect(names.filter((name) => name.includes('undefined'))).toHaveLength(2);
  });

  test('a script, and a word that somebody typed, are not', () => {
    const data = { script: 'if (a === undefined) stop("https://example.com/undefined", is.not.undefined());' };
    expect(rendering((scope) => configMap(scope, 'main', { ...data, by: 'undefined-labs' }))).toHaveLength(1);

    const echo = echoTemplate({
      values: z.object({ host: z.string() }),
      render: (scope, { values, name }) => configMap(scope, 'main', { ...values, url: `https://${name}.example.com` }),
    });
    const fleetWith = (host) => {
      const { root } = tempProject({ 'clusters/one/echo.csv': `name,host\nundefined-labs,${host}\n` });
      return fleetOf(echo, [], { root });
    };
    expect(filesOf(fleetWith('the-undefined.org'))['one/echo/undefined-labs'].text).toContain('the-undefined.org');
    expect(problemsOf(fleetWith('undefined'))).toMatchObject([{ field: 'data.host' }]);
  });
});

test.each([
  [{ args: ['--host', absent] }, 'args[1]: found'],
  [{ env: { TOKEN: { secret: absent, key: 'token' } } }, 'env.TOKEN: names no Secret or ConfigMap'],
])('the error for %j points at the missing value', (props, message) => {
  expect(() => deploying(props)).toThrow(message);
});

test("a workload in a nested Chart knows the instance's namespace", () => {
  const objects = rendering((scope) => {
    const { namespace } = new TemplatedDeployment(new Chart(scope, 'inner'), 'web', { image: 'web:1' });
    configMap(scope, 'main', { namespace });
  });
  expect(objects).toMatchObject([{ metadata: { namespace: 'echo' } }, { data: { namespace: 'echo' } }]);
});

test('an instance or defaults of another template with the same name are an error', () => {
  const [listed, other] = [echoTemplate(), echoTemplate()];
  for (const fleet of [
    fleetOf(listed, [other.instance('a')]),
    fleetOf(listed, [], { defaults: [other.defaults({})] }),
  ]) {
    expect(problemsOf(fleet)).toMatchObject([{ message: expect.stringContaining('another of that name') }]);
  }
});

describe('what a render would drop is an error', () => {
  const redis = echoTemplate({ name: 'redis' });
  test.each([
    ['an instance', () => redis.instance('cache'), 'redis.instance() was called inside render'],
    ['defaults', () => redis.defaults({}), 'redis.defaults() was called inside render'],
    ['a returned object', () => [{ apiVersion: 'v1', kind: 'ConfigMap' }], 'render returned its objects'],
    ['a Chart in the App', (scope) => new Chart(scope.node.root, 'beside'), "outside the instance's scope"],
    [
      'a construct from a Lazy',
      (scope) => configMap(scope, 'main', { name: Lazy.any({ produce: () => configMap(scope, 'late').name }) }),
      'after its render returned',
    ],
  ])('%s', (_title, render, message) => {
    expect(() => rendering(render)).toThrow(message);
    expect(redis.instance('afterwards').name).toBe('afterwards');
  });

  test('a construct in the scope of an earlier instance', () => {
    let first: unknown;
    const echo = echoTemplate({
      render(scope, { name }) {
        first ??= scope;
        configMap(first, name);
      },
    });
    expect(problemsOf(fleetOf(echo, [echo.instance('a'), echo.instance('b')]))).toMatchObject([
      { instance: 'one/echo/b', message: expect.stringContaining('added to echo/a after its render returned') },
    ]);
  });
});
