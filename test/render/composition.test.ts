import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate, renderTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { filesOf, fleetOf, problemsOf } from '../build-fleet';

const show = (scope, data) =>
  void new ApiObject(scope, 'shown', { apiVersion: 'v1', kind: 'ConfigMap', data: { json: JSON.stringify(data) } });
const shownBy = (fleet, id) =>
  JSON.parse(filesOf(fleet)[id].objects.findLast(({ kind }) => kind === 'ConfigMap').data.json);
const showing = (read, props = {}) =>
  defineTemplate({ name: 'web', render: (scope, context) => show(scope, read(context)), ...props });

describe('facts', () => {
  const facts = z.strictObject({ domain: z.string(), zones: z.int().default(1) });
  const web = showing(({ cluster }) => cluster.facts, { facts });
  const withFacts = (given, template = web) =>
    fleetOf(template, [template.instance('a'), template.instance('b')], {}, { facts: given });

  test('a template sees those that it declares, with their defaults', () => {
    expect(shownBy(withFacts({ domain: 'a.test', other: 1 }), 'one/web/a')).toEqual({ domain: 'a.test', zones: 1 });
  });

  test('the namespace function sees them', () => {
    const template = web.with({ namespace: ({ cluster }) => `zones-${cluster.facts.zones}` });
    const files = filesOf(withFacts({ domain: 'a.test', zones: 3 }, template));
    expect(files['one/web/a'].objects[0].metadata.namespace).toBe('zones-3');
  });

  test.each([
    ['missing', undefined, 'facts.domain', 'the cluster "one" lacks this fact, which the template "web" needs'],
    ['of the wrong type', { domain: 1 }, 'facts.domain', 'does not take 1 from the cluster "one"'],
    ['misspelt', { domain: 'a.test', zone: 3 }, 'facts.zone', 'no template of the fleet declares'],
    ['not a map', ['a.test'], 'facts', 'a map'],
  ])('one that is %s is one error', (_, given, field, message) => {
    expect(problemsOf(withFacts(given))).toMatchObject([{ field, message: expect.stringContaining(message) }]);
  });

  test('a cluster that does not run the template needs none', () => {
    expect(filesOf(fleetOf(web, []))).toEqual({});
  });

  test('reading them without declaring them is an error', () => {
    const [problem] = problemsOf(
      withFacts(
        { domain: 'a.test' },
        showing(({ cluster }) => cluster.facts.domain),
      ),
    );
    expect(problem.hint).toContain('Declare them in the template');
  });

  test('they cannot be secret', () => {
    const template = showing(() => 1, { facts: z.object({ token: z.string().meta({ secret: true }) }) });
    expect(problemsOf(withFacts({ token: 'abc' }, template))).toMatchObject([{ field: 'facts' }]);
  });
});

describe('ref', () => {
  const db = defineTemplate({
    name: 'db',
    namespace: 'data',
    values: z.object({ port: z.int().default(5432), password: z.string().meta({ secret: true }).optional() }),
    facts: z.object({ domain: z.string().default('local') }),
    outputs: ({ name, namespace, values, cluster }) => ({
      url: `${name}.${namespace}.${cluster.facts.domain}:${values.port}`,
      login: `admin:${values.password?.toUpperCase()}`,
    }),
    render() {},
  });
  const web = showing(({ ref }) => ref(db, 'orders').url);
  const fleetWith = (here, there = [], template = web) =>
    defineFleet({
      name: 'test',
      templates: [db, template],
      clusters: [
        defineCluster({
          name: 'one',
          instances: [template.instance('a'), ...here],
          defaults: [db.defaults({ port: 1 })],
        }),
        defineCluster({ name: 'two', instances: there }),
      ],
    });

  test("it gives the outputs of the instance on the same cluster, from that one's own values", () => {
    const fleet = fleetWith([db.instance('orders', { namespace: 'own' })], [db.instance('orders')]);
    expect(shownBy(fleet, 'one/web/a')).toBe('orders.own.local:1');
  });

  test.each([
    ['is on another cluster', [], [db.instance('orders')], /would not exist.*the one on two/],
    ['is misspelt', [db.instance('order')], [], /would not exist.*Did you mean "order"/],
    ['has expired', [db.instance('orders', { expiresAt: '2001-01-01' })], [], /expired at 2001/],
    ['will expire first', [db.instance('orders', { expiresAt: '2999-01-01' })], [], /expires first, at 2999/],
  ])('an instance that %s is an error', (_, here, there, text) => {
    const problems = problemsOf(fleetWith(here, there));
    expect(problems).toMatchObject([{ instance: 'one/web/a', file: 'test/render/composition.test.ts' }]);
    expect(`${problems[0].message} ${problems[0].hint}`).toMatch(text);
  });

  test('another template of the same name is an error', () => {
    const other = defineTemplate({ name: 'db', outputs: () => ({}), render() {} });
    const template = showing(({ ref }) => ref(other, 'orders'));
    expect(problemsOf(fleetWith([db.instance('orders')], [], template))[0].message).toContain('has the same name');
  });

  test('a secret cannot leak through an output, and does not stop the use of the others', () => {
    const orders = db.instance('orders', { values: { password: 'hunter2-hunter2' } });
    expect(shownBy(fleetWith([orders]), 'one/web/a')).toBe('orders.data.local:1');
    const problems = problemsOf(
      fleetWith(
        [orders],
        [],
        showing(({ ref }) => ref(db, 'orders').login),
      ),
    );
    expect(problems[0].message).toBe('the secret values.password of another instance of db would be readable in dist/');
    expect(JSON.stringify(problems)).not.toMatch(/hunter2/i);
  });

  const withOutputs = (outputs, read, props = {}, own = {}) => {
    const other = defineTemplate({ ...db.props, outputs });
    const reader = showing(({ ref }) => read(ref(other, 'orders')));
    const orders = other.instance('orders', { values: { password: 'hunter2-hunter2' }, ...props });
    return fleetOf(reader, [orders, reader.instance('a', own)], { templates: [other, reader] });
  };

  test.each([
    ['a spread', ({ values }) => ({ a: { b: encodeURI(values.password) } }), ({ a }) => ({ ...a })],
    ['a list', ({ values }) => ({ a: [values.password] }), ({ a }) => a],
    ['a key', ({ values }) => ({ a: { [values.password]: 1 } }), ({ a }) => Object.keys(a)],
    ['a function', ({ values }) => ({ a: () => values.password }), ({ a }) => a()],
    ['code that needs it', ({ values }) => ({ a: values.password.match(/-(.*)/)[1] }), ({ a }) => a],
    ['an error', ({ values }) => ({ a: JSON.parse(values.password) }), ({ a }) => a],
  ])('nor through %s', (_, outputs, read) => {
    const problems = problemsOf(withOutputs(outputs, read));
    expect(problems).toMatchObject([{ instance: 'one/web/a', message: expect.stringMatching(/secret/) }]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  test('a secret can go through an output and a part into a Secret that is allowed', () => {
    const vault = defineTemplate({
      name: 'vault',
      values: z.object({ login: z.string().meta({ secret: true }) }),
      render: (scope, { values }) =>
        void new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'Secret', stringData: { ...values } }),
    });
    const other = defineTemplate({ ...db.props, outputs: ({ values }) => ({ login: `admin:${values.password}` }) });
    const reader = defineTemplate({
      name: 'web',
      allowPlainSecrets: true,
      render: (_scope, { ref, include }) => void include(vault, 'login', ref(other, 'orders')),
    });
    const instances = [other.instance('orders', { values: { password: 'hunter2-hunter2' } }), reader.instance('a')];
    const { objects } = filesOf(fleetOf(reader, instances, { templates: [other, reader] }))['one/web/a'];
    expect(objects).toMatchObject([{ stringData: { login: 'admin:hunter2-hunter2' } }]);
  });

  test('renderTemplate takes the facts and the other instance from its cluster', () => {
    const cluster = { facts: { domain: 'a.test' }, instances: [db.instance('orders')] };
    expect(renderTemplate(web, { cluster })).toMatchObject([{ data: { json: '"orders.data.a.test:5432"' } }]);
  });

  test('two instances can expire together', () => {
    const expiresAt = '2999-01-01';
    const fleet = withOutputs(
      ({ name }) => ({ name }),
      ({ name }) => name,
      { expiresAt },
      { expiresAt },
    );
    expect(shownBy(fleet, 'one/web/a')).toBe('orders');
    expect(filesOf(fleet, { now: new Date(expiresAt) })).toEqual({});
  });

  test('one reader cannot change what the next one reads', () => {
    const fleet = withOutputs(
      () => ({ hosts: ['a'] }),
      ({ hosts }) => hosts.push('b'),
    );
    expect(problemsOf(fleet)[0].message).toContain('not extensible');
  });

  test('a run for one cluster gives the same, and does not mind the others', () => {
    const fleet = fleetWith([db.instance('orders')], [web.instance('broken')]);
    expect(filesOf(fleet, { clusters: ['one'] })['one/web/a'].text).toContain('orders.data.local:1');
  });
});

describe('include', () => {
  const cache = defineTemplate({
    name: 'cache',
    namespace: 'unused',
    values: z.object({ size: z.int().default(1), password: z.string().meta({ secret: true }).optional() }),
    facts: z.object({ registry: z.string().default('registry.test') }),
    outputs: ({ name, namespace, values }) => ({ host: `${name}.${namespace}`, size: values.size }),
    render(scope, { values, cluster }) {
      new TemplatedDeployment(scope, 'main', { image: `${cluster.facts.registry}/cache:1`, replicas: values.size });
    },
  });
  const fleetWith = (read, props = {}, instance = {}) => {
    const template = showing(read, props);
    return fleetOf(template, [template.instance('a', instance)], {}, { facts: { registry: 'eu.test' } });
  };
  const deployments = (fleet) => filesOf(fleet)['one/web/a'].objects.filter(({ kind }) => kind === 'Deployment');

  test('each part has its own name, values and facts, in the namespace of the instance', () => {
    const fleet = fleetWith(({ include }) => [include(cache, 'hot', { size: 2 }), include(cache, 'main')]);
    expect(shownBy(fleet, 'one/web/a')).toEqual([
      { host: 'a-hot.web', size: 2 },
      { host: 'a.web', size: 1 },
    ]);
    expect(deployments(fleet)).toMatchObject([
      {
        metadata: { name: 'a-hot', namespace: 'web', labels: { 'cdk8s-fleet/template': 'web' } },
        spec: { replicas: 2 },
      },
      { metadata: { name: 'a' }, spec: { template: { spec: { containers: [{ image: 'eu.test/cache:1' }] } } } },
    ]);
  });

  test.each([{}, { constructPath: 'old/chart' }])(
    'the name in its outputs is that of its objects, at any depth: %j',
    (props) => {
      let host;
      const middle = defineTemplate({
        name: 'middle',
        render(_scope, { include }) {
          host = include(cache, 'inner').host;
        },
      });
      const [{ metadata }] = deployments(fleetWith(({ include }) => include(middle, 'outer'), props));
      expect([metadata.name, host]).toEqual(['a-outer-inner', 'a-outer-inner.web']);
    },
  );

  const endless = defineTemplate({ name: 'endless', render: (_scope, { include }) => void include(endless, 'x') });
  test.each([
    ['a wrong value', ({ include }) => include(cache, 'c', { size: 'big' }), /include\(cache, "c"\): expected number/],
    ['an unknown value', ({ include }) => include(cache, 'c', { sise: 1 }), /no such value/],
    ['an id that is no name', ({ include }) => include(cache, 'My Cache'), /not a valid id/],
    ['an id that is taken', ({ include }) => [include(cache, 'c'), include(cache, 'c')], /"c" is taken/],
    ['a name in place of a template', ({ include }) => include('cache', 'c'), /takes a template/],
    ['a template that includes itself', ({ include }) => include(endless, 'x'), /include each other/],
  ])('%s is an error', (_, read, message) => {
    expect(problemsOf(fleetWith(read))).toMatchObject([
      { instance: 'one/web/a', message: expect.stringMatching(message) },
    ]);
  });

  test('a value that feeds a secret must be secret, since dist/ would show it', () => {
    const read = ({ include, values }) => include(cache, 'c', { password: values.pass });
    const instance = { values: { pass: 'hunter2-hunter2' } };
    const problems = problemsOf(fleetWith(read, { values: z.object({ pass: z.string() }) }, instance));
    expect(problems[0].hint).toContain('secret: true');
    expect(JSON.stringify(problems)).not.toContain('hunter2');
    expect(
      deployments(fleetWith(read, { values: z.object({ pass: z.string().meta({ secret: true }) }) }, instance)),
    ).toHaveLength(1);
  });
});

describe('with', () => {
  const web = showing(({ id, namespace }) => [id, namespace], { namespace: 'sites' });

  test('it gives a template of its own, and leaves the first as it was', () => {
    const blog = web.with({ name: 'blog', namespace: undefined });
    const wiki = web.with({ name: 'wiki', namespace: 'docs' });
    const fleet = fleetOf(
      web,
      [web, blog, wiki].map((one) => one.instance(one.name)),
      { templates: [web, blog, wiki] },
    );
    expect(['web', 'blog', 'wiki'].map((name) => shownBy(fleet, `one/${name}/${name}`))).toEqual([
      ['one/web/web', 'sites'],
      ['one/blog/blog', 'sites'],
      ['one/wiki/wiki', 'docs'],
    ]);
  });

  test('a wrong setting is reported', () => {
    expect(problemsOf(fleetOf(web.with({ wave: [] }), []))).toMatchObject([{ field: 'wave' }]);
  });
});
