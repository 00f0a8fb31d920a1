import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet } from 'cdk8s-fleet';
import { echoTemplate, failureOf, filesOf, fleetOf, problemsOf } from '../build-fleet';

function service(scope, id, ports = [{ port: 80 }], metadata = {}) {
  new ApiObject(scope, id, { apiVersion: 'v1', kind: 'Service', metadata, spec: { type: 'NodePort', ports } });
}

function onTwoClusters(template, props = {}) {
  const clusters = ['eu', 'us'].map((name) =>
    defineCluster({ name, instances: [template.instance('a', name === 'eu' ? props : {})] }),
  );
  return defineFleet({ name: 'f', templates: [template], clusters });
}

test('one object from many instances is one problem that names its first owner', () => {
  const template = echoTemplate({ render: (scope) => service(scope, 'main', undefined, { name: 'shared' }) });
  const { message, problems } = failureOf(
    fleetOf(
      template,
      ['x', 'y', 'z'].map((name) => template.instance(name)),
    ),
  );
  expect(problems.map((problem) => problem.instance)).toEqual(['one/echo/y', 'one/echo/z']);
  expect(message.match(/one\/echo\/x renders this object too/g)).toHaveLength(1);
});

test('a name plus a suffix that equals another name is an error naming both', () => {
  const template = echoTemplate({ render: (scope) => ['main', 'db'].map((id) => service(scope, id)) });
  expect(problemsOf(fleetOf(template, [template.instance('shop'), template.instance('shop-db')]))).toMatchObject([
    { instance: 'one/echo/shop-db', object: 'Service/echo/shop-db', message: 'one/echo/shop renders this object too' },
  ]);
});

test('a valid name that a suffix makes too long is an error, and is not cut', () => {
  const template = echoTemplate({ render: (scope) => service(scope, 'metrics') });
  expect(problemsOf(fleetOf(template, [template.instance('a'.repeat(60))]))).toMatchObject([
    { field: 'metadata.name' },
  ]);
});

describe('node ports', () => {
  const ports = ['TCP', 'UDP'].map((protocol) => ({
    name: protocol.toLowerCase(),
    protocol,
    port: 53,
    nodePort: 30053,
  }));
  const template = echoTemplate({ render: (scope) => service(scope, 'main', ports) });

  test('one used by two Services of a cluster is an error, whatever their namespaces', () => {
    const [problem] = problemsOf(
      fleetOf(template, [template.instance('a'), template.instance('b', { namespace: 'other' })]),
    );
    expect(problem).toMatchObject({ instance: 'one/echo/b', field: 'spec.ports[0].nodePort' });
    expect(problem.message).toContain('30053 is also used by Service/echo/a of one/echo/a');
  });

  test('one may serve two protocols, and two clusters', () => {
    expect(filesOf(onTwoClusters(template))).toHaveProperty(['us/echo/a']);
  });
});

describe('exclusive names', () => {
  const template = echoTemplate({ exclusive: true });

  test('one on two clusters is an error, even when a single cluster is built', () => {
    const [problem] = problemsOf(onTwoClusters(template), { clusters: ['eu'] });
    expect(problem).toMatchObject({
      instance: 'us/echo/a',
      message: expect.stringContaining('eu/echo/a (test/check/fleet.test.ts:'),
    });
  });

  test('an expired instance frees its name', () => {
    expect(filesOf(onTwoClusters(template, { expiresAt: '2001-01-01' }))).toHaveProperty(['us/echo/a']);
  });
});
