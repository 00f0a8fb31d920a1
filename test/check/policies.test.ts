import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, definePolicy, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { cpuBudget, noLatestTag } from '../../clusters/policies';
import { Build } from '../../lib/fleet/build';
import { failureOf, filesOf, fleetOf, problemsOf, thisLine } from '../build-fleet';

const web = defineTemplate({
  name: 'web',
  values: z.object({ image: z.string().default('web:1'), cpu: z.string().default('100m') }),
  render(scope, { values: { image, cpu } }) {
    new TemplatedDeployment(scope, 'main', { image, replicas: 2, resources: { requests: { cpu } } });
  },
});

function fleetWith(policies, values = {}) {
  const clusters = Object.entries({ dev: 'staging', eu: 'prod', us: 'prod' }).map(([name, env]) =>
    defineCluster({ name, labels: { env }, instances: ['a', 'b'].map((one) => web.instance(one, { values })) }),
  );
  return defineFleet({ name: 'f', templates: [web], clusters, policies });
}

const warningsOf = (fleet, options = {}) => new Build({ fleet, root: process.cwd() }, options).validate();
const idsOf = (problems) => problems.map(({ instance }) => instance);

test.each(['web:latest', 'web', 'registry.example.com:5000/web'])('the example refuses %s in production', (image) => {
  const problems = problemsOf(fleetWith([noLatestTag], { image }));
  expect(idsOf(problems)).toEqual(['eu/web/a', 'eu/web/b', 'us/web/a', 'us/web/b']);
  expect(problems[0]).toMatchObject({ object: 'Deployment/web/a', message: expect.stringContaining('no-latest-tag') });
});

test("the example limits staging's CPU requests", () => {
  expect(warningsOf(fleetWith([cpuBudget, noLatestTag], { cpu: '4' }))).toEqual([]);
  expect(problemsOf(fleetWith([cpuBudget], { cpu: '4100m' }))).toMatchObject([
    {
      file: 'clusters/policies.ts',
      message: 'policy cpu-budget on dev: its pods ask for 16.4 CPUs, and the limit is 16',
    },
  ]);
});

test('exemptions name instances or clusters, and a stale one is a warning', () => {
  const exemptions = ['eu/web/a', 'us', 'eu/web/gone'].map((id) => ({ id, reason: 'It is being replaced' }));
  const policy = definePolicy({
    name: 'p',
    severity: 'warning',
    kinds: ['Deployment'],
    exemptions,
    object: () => 'no',
  });
  const [stale, ...violations] = warningsOf(fleetWith([policy]));
  expect(stale.message).toContain('eu/web/gone matches no instance');
  expect(idsOf(violations)).toEqual(['dev/web/a', 'dev/web/b', 'eu/web/b']);
});

test('a fleet policy sees every cluster, even in a run for one', () => {
  const seen = [];
  const policy = definePolicy({
    name: 'p',
    kinds: ['Deployment'],
    fleet: ({ clusters }) => void seen.push(...clusters.map(({ objects }) => objects.length)),
  });
  expect(Object.keys(filesOf(fleetWith([policy]), { clusters: ['eu'] })).filter((id) => !id.startsWith('eu/'))).toEqual(
    [],
  );
  expect(seen).toEqual([2, 2, 2]);
});

test('a violation can name the object that it is about', () => {
  const policy = definePolicy({
    name: 'p',
    *fleet({ clusters }) {
      yield { message: 'no', subject: clusters[2].objects.at(-1), field: 'spec' };
    },
  });
  expect(problemsOf(fleetWith([policy]))).toMatchObject([{ instance: 'us/web/b', field: 'spec' }]);
});

test('a policy that throws is an error at its line, whatever its severity', () => {
  const line = thisLine() + 1;
  const policy = definePolicy({ name: 'p', severity: 'warning', cluster: () => JSON.parse('{') });
  expect(problemsOf(fleetWith([policy]))[0]).toMatchObject({
    severity: 'error',
    line,
    message: expect.stringContaining('policy p on dev threw'),
  });
});

test.each([
  [() => false, 'returned false'],
  [() => true, 'returned true'],
  [async () => 'no', 'returned a promise'],
  [() => ({ text: 'no' }), 'a map with no message'],
])('an unclear answer is never a pass: %s', (object, message) => {
  expect(failureOf(fleetWith([definePolicy({ name: 'p', object })])).message).toContain(message);
});

test.each([
  [{}, 'checks nothing'],
  [{ object() {}, severity: 'fatal' }, 'not one of error, warning'],
  [{ object() {}, kinds: ['deployment'] }, 'kinds[0]: expected a kind'],
  [{ object() {}, exemptions: [{ id: 'eu' }] }, 'reason: this setting is missing'],
  [{ objects() {} }, 'Did you mean "object"'],
])('a mistaken policy is refused: %j', (props, message) => {
  expect(failureOf(fleetWith([definePolicy({ name: 'p', ...props })])).message).toContain(message);
});

test.each(['object', 'cluster', 'fleet'])('a %s policy cannot show a secret', (scope) => {
  const template = defineTemplate({
    name: 'db',
    allowPlainSecrets: true,
    values: z.object({ token: z.string().meta({ hidden: true }) }),
    render(chart, { values }) {
      new ApiObject(chart, 'main', { apiVersion: 'v1', kind: 'Secret', stringData: { key: 'in-the-secret' } });
      new ApiObject(chart, 'map', { apiVersion: 'v1', kind: 'ConfigMap', data: values });
    },
  });
  const show = (subject) => JSON.stringify(subject, (key, value) => (key === 'instance' ? undefined : value));
  const policies = [definePolicy({ name: 'p', [scope]: show })];
  const { message } = failureOf(
    fleetOf(template, [template.instance('a', { values: { token: 'in-a-value' } })], { policies }),
  );
  expect(message).toContain('"token":"<secret>"');
  expect(message).not.toMatch(/in-the-secret|in-a-value/);
});
