import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet } from 'cdk8s-fleet';
import { z } from 'zod';
import { echoTemplate, filesOf, fleetOf, problemsOf, thisLine } from '../build-fleet';

const echo = echoTemplate();
const instanceIds = (fleet, options = {}) =>
  Object.keys(filesOf(fleet, options)).filter((id) => !id.includes('_fleet'));
const clusters = [
  defineCluster({ name: 'us', labels: { env: 'prod', region: 'us' } }),
  defineCluster({ name: 'eu', labels: { env: 'prod', region: 'eu' } }),
  defineCluster({ name: 'dev', labels: { env: 'dev' } }),
];

test('a placement puts its instances on every cluster that it picks', () => {
  const placements = [{ where: 'env=prod', instances: [echo.instance('a')] }];
  expect(instanceIds(defineFleet({ name: 'f', templates: [echo], clusters, placements }))).toEqual([
    'eu/echo/a',
    'us/echo/a',
  ]);
});

describe('expiry', () => {
  const fleet = fleetOf(echo, [echo.instance('a', { expiresAt: '2027-01-31T14:00:00+02:00' })]);

  test('an instance is rendered up to its expiry and not from then on', () => {
    expect(filesOf(fleet, { now: new Date('2027-01-31T11:59:59Z') })['one/echo/a'].text).toContain(
      '2027-01-31T12:00:00Z',
    );
    expect(filesOf(fleet, { now: new Date('2027-01-31T12:00:00Z') })).toEqual({});
  });

  test('FLEET_NOW sets the clock, and a bad one is an error', () => {
    const env = jest.replaceProperty(process, 'env', { FLEET_NOW: '2027-02-01' });
    expect(instanceIds(fleet)).toEqual([]);
    env.replaceValue({ FLEET_NOW: '2020-01-01' });
    expect(instanceIds(fleet)).toEqual(['one/echo/a']);
    env.replaceValue({ FLEET_NOW: 'tomorrow' });
    expect(problemsOf(fleet)[0].message).toContain('FLEET_NOW is "tomorrow"');
    env.restore();
  });
});

describe('the fleet view', () => {
  function seenBy(look) {
    const worker = echoTemplate({ values: z.object({ n: z.int().default(7) }) });
    let seen;
    const viewer = echoTemplate({
      name: 'viewer',
      render: (_scope, { fleet }) => {
        seen = look(fleet, worker);
      },
    });
    const instances = [
      worker.instance('b', { labels: { tier: 'gold' } }),
      worker.instance('a'),
      worker.instance('old', { expiresAt: '2001-01-01' }),
    ];
    const placements = [
      { where: 'env=prod', instances },
      { where: 'env=dev', instances: [viewer.instance('v')] },
    ];
    filesOf(defineFleet({ name: 'f', templates: [worker, viewer], clusters, placements }), { clusters: ['dev'] });
    return seen;
  }

  test('lists clusters by name, whichever are being built', () => {
    expect(seenBy((fleet) => fleet.clusters().map((one) => one.name))).toEqual(['dev', 'eu', 'us']);
    expect(seenBy((fleet) => fleet.clusters('region in (us,eu,us),env!=dev').map((one) => one.name))).toEqual([
      'eu',
      'us',
    ]);
  });

  test('lists live instances by id, with their resolved values', () => {
    expect(seenBy((fleet, worker) => fleet.instances(worker, 'region=eu').map((one) => one.id))).toEqual([
      'eu/echo/a',
      'eu/echo/b',
    ]);
    expect(seenBy((fleet) => fleet.instances('echo', 'tier=gold').map((one) => one.values.n))).toEqual([7, 7]);
  });

  test('cannot be changed', () => {
    expect(() => seenBy((fleet) => fleet.clusters().pop())).toThrow('render threw');
    expect(() => seenBy((fleet) => Object.assign(fleet.clusters()[0].labels, { env: 'x' }))).toThrow('render threw');
  });

  test('refuses a misspelt template', () => {
    expect(() => seenBy((fleet) => fleet.instances('ecoh'))).toThrow('Did you mean "echo"?');
  });
});

describe('bad definitions', () => {
  test.each([
    ['Billing', {}, 'name', 'not a valid name'],
    ['../x', {}, 'name', 'not a valid name'],
    ['kustomization', {}, 'name', 'reserved'],
    ['a', { namespace: 'A' }, 'namespace', 'not a valid name'],
    ['a', { value: {} }, 'value', 'no such setting'],
    ['a', { values: 3 }, 'values', 'expected a map'],
    ['a', { labels: { owner: 'a@b' } }, 'labels.owner', 'not a valid label value'],
    ['a', { labels: { env: 'dev' } }, 'labels.env', "contradicts the cluster's label env=prod"],
    ['a', { labels: { 'cdk8s-fleet/instance': 'b' } }, 'labels["cdk8s-fleet/instance"]', 'set by the library'],
    ['a', { annotations: { n: 1 } }, 'annotations.n', 'expected a string'],
    ['a', { expiresAt: '2027-02-30' }, 'expiresAt', 'not a timestamp'],
    ['a', { expiresAt: '2027-01-31T12:00:00' }, 'expiresAt', 'not a timestamp'],
    ['a', { expiresAt: new Date(Number.NaN) }, 'expiresAt', 'not a timestamp'],
  ])('the instance %s with %j is refused at %s', (name, props, field, message) => {
    const [instance, line] = [echo.instance(name, props), thisLine()];
    const where = { instance: `one/echo/${name}`, field, file: 'test/resolve/fleet.test.ts', line };
    expect(problemsOf(fleetOf(echo, [instance]))).toEqual([
      expect.objectContaining({ ...where, message: expect.stringContaining(message) }),
    ]);
  });

  test.each([
    [{ placement: [] }, 'placement'],
    [{ placements: [{ where: 'env=', instance: [] }] }, 'placements[0].instance'],
    [{ placements: [{ where: 'env prod', instances: [] }] }, 'placements[0].where'],
    [{ defaults: [echo.defaults({}, { were: 'env=prod' })] }, 'were'],
    [{ defaults: [{ replicas: 1 }] }, 'defaults[0]'],
    [{ clusters: [undefined] }, 'clusters[0]'],
    [{ clusters: [defineCluster({ name: 'a', kubernetesVersion: 1.3 })] }, 'kubernetesVersion'],
    [{ clusters: [defineCluster({ name: 'a', instances: [[echo.instance('a')]] })] }, 'instances[0]'],
    [{ clusters: [clusters[0], clusters[0]] }, 'name'],
    [{ templates: [echoTemplate({ namespacePolicy: 'Prune' })] }, 'namespacePolicy'],
    [{ templates: [echoTemplate({ values: { queue: z.string() } })] }, 'values'],
    [{ templates: [echoTemplate({ name: 'files' })] }, 'name'],
    [{ guard: { maxTotal: '5' } }, 'guard.maxTotal'],
    [{ root: '.' }, 'root'],
  ])('fleet settings %# are refused at %s', (props, field) => {
    expect(problemsOf(fleetOf(echo, [], props))).toContainEqual(expect.objectContaining({ field }));
  });

  test('an instance declared twice names both places', () => {
    const [first, line] = [echo.instance('a'), thisLine()];
    const placements = [{ instances: [echo.instance('a')] }];
    const [problem] = problemsOf(fleetOf(echo, [first], { placements }));
    expect(problem).toMatchObject({
      line: line + 1,
      message: `declared twice: here and at test/resolve/fleet.test.ts:${line}`,
    });
  });

  test('an instance of a template that the fleet does not list is an error', () => {
    expect(problemsOf(fleetOf(echo, [echo.instance('a')], { templates: [] }))[0].hint).toContain('`templates`');
  });

  test('faults of every stage come in one report', () => {
    const picky = echoTemplate({
      values: z.object({ n: z.int().default(0) }),
      render(scope, { values }) {
        if (values.n === 1) throw new Error('no');
        new ApiObject(scope, 'x', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'same' } });
      },
    });
    const instances = [
      picky.instance('A', { values: { n: 'x' } }),
      picky.instance('b', { values: { n: 1 } }),
      picky.instance('c'),
      picky.instance('d'),
    ];
    const found = problemsOf(fleetOf(picky, instances)).map(({ instance, field }) => [instance, field]);
    expect(found).toEqual([
      ['one/echo/A', 'name'],
      ['one/echo/A', 'values.n'],
      ['one/echo/b', undefined],
      ['one/echo/d', 'metadata.name'],
    ]);
  });

  test('a misspelt cluster, or a selector that picks none, is an error', () => {
    expect(problemsOf(fleetOf(echo, []), { clusters: ['onr'] })[0].hint).toBe('Did you mean "one"?');
    expect(problemsOf(fleetOf(echo, []), { where: 'env=prd' })[0].message).toContain('picks no cluster');
  });
});
