import { z } from 'zod';
import { resolveFleet } from '../../lib/resolve/resolve-fleet';
import { originOf } from '../../lib/resolve/values/layering';
import { echoTemplate, failureOf, filesOf, fleetOf, problemsOf, thisLine } from '../build-fleet';

function fleetWith(schema, ...layers) {
  const echo = echoTemplate({ values: schema });
  const defaults = layers.slice(0, -1).map((values) => echo.defaults(values));
  return fleetOf(echo, [echo.instance('a', { values: layers.at(-1) })], { defaults });
}

const valuesOf = (fleet, id = 'one/echo/a') => JSON.parse(filesOf(fleet)[id].objects[0].data.values);

describe('layers', () => {
  const text = z.string().default('schema');
  const echo = echoTemplate({ values: z.object({ a: text, b: text, c: text, d: text }) });
  const fleet = fleetOf(
    echo,
    [echo.instance('a', { values: { d: 'instance' } })],
    { defaults: [echo.defaults({ b: 'fleet', c: 'fleet', d: 'fleet' })] },
    { defaults: [echo.defaults({ c: 'cluster', d: 'cluster' })] },
  );

  test('the schema, the fleet, the cluster and the instance are laid in that order', () => {
    expect(valuesOf(fleet)).toEqual({ a: 'schema', b: 'fleet', c: 'cluster', d: 'instance' });
  });

  test('each value knows the layer that set it', () => {
    const resolved = resolveFleet(fleet, new Date(), { root: '.' });
    const { layers } = resolved.resolveInstance(resolved.clusters[0].instances[0], []);
    const origins = ['a', 'b', 'c', 'd'].map((key) => originOf(layers, [key])?.layer);
    expect(origins).toEqual([undefined, 'fleet', 'cluster', 'instance']);
  });

  test("defaults see the cluster's labels and the instance's", () => {
    const instances = [echo.instance('a', { labels: { tier: 'gold' } }), echo.instance('b')];
    const defaults = [
      echo.defaults({ a: 'x' }, { where: 'env=prod,tier=gold' }),
      echo.defaults({ b: 'x' }, { where: 'env=dev' }),
    ];
    const selective = fleetOf(echo, instances, { defaults });
    expect(valuesOf(selective)).toMatchObject({ a: 'x', b: 'schema' });
    expect(valuesOf(selective, 'one/echo/b')).toMatchObject({ a: 'schema' });
  });

  test("maps merge, over the schema's default too, lists replace, and null removes a key", () => {
    const schema = z.object({
      env: z.record(z.string(), z.string()).default({ A: '1', B: '2' }),
      hosts: z.array(z.string()),
    });
    const values = valuesOf(
      fleetWith(schema, { env: { C: '3' }, hosts: ['x', 'y'] }, { env: { B: null }, hosts: ['z'] }),
    );
    expect(values).toEqual({ env: { A: '1', C: '3' }, hosts: ['z'] });
  });

  test('zero, false, the empty string and a null that the schema takes all override', () => {
    const schema = z.object({ n: z.int(), f: z.boolean(), s: z.string(), u: z.string().nullable().default('x') });
    const own = { n: 0, f: false, s: '', u: null };
    expect(valuesOf(fleetWith(schema, { n: 1, f: true, s: 'x', u: 'y' }, own))).toEqual(own);
  });

  test('an absent nested object takes the defaults of its fields', () => {
    const schema = z.object({ limits: z.object({ cpu: z.string().default('1') }), tls: z.object({}).optional() });
    expect(valuesOf(fleetWith(schema, {}))).toEqual({ limits: { cpu: '1' } });
  });

  test('another option of a discriminated union leaves the keys of the first behind', () => {
    const options = [
      z.object({ type: z.literal('s3'), bucket: z.string() }),
      z.object({ type: z.literal('disk'), size: z.string() }),
    ];
    const schema = z.object({ store: z.discriminatedUnion('type', options) });
    const disk = { store: { type: 'disk', size: '1Gi' } };
    expect(valuesOf(fleetWith(schema, { store: { type: 's3', bucket: 'b' } }, disk))).toEqual(disk);
  });

  test('a render cannot change the values that the next instance sees', () => {
    const greedy = echoTemplate({
      values: z.object({ list: z.any() }),
      render: (_scope, { values }) => values.list.push(1),
    });
    const fleet = fleetOf(greedy, [greedy.instance('a')], { defaults: [greedy.defaults({ list: [] })] });
    expect(problemsOf(fleet)[0].message).toContain('not extensible');
  });
});

describe('problems', () => {
  const schema = z.object({
    replicas: z.int().min(0).default(1),
    size: z.enum(['small', 'large']).optional(),
    ports: z.array(z.object({ port: z.int() })).optional(),
    sink: z.union([z.string(), z.strictObject({ url: z.string() }), z.object({ topic: z.string() })]).optional(),
  });

  test.each([
    [{ replica: 2 }, 'values.replica', 'no such value', 'Did you mean "replicas"?'],
    [{ ports: [{ port: 1, prot: 2 }] }, 'values.ports[0].prot', 'no such value', 'Did you mean "port"?'],
    [{ sink: { topic: 't', topik: 1 } }, 'values.sink.topik', 'no such value', 'Did you mean "topic"?'],
    [{ constructor: 1 }, 'values.constructor', 'no such value', 'Use one of: replicas'],
    [{ replica: null }, 'values.replica', 'no such value', 'replicas'],
    [{ replicas: '2' }, 'values.replicas', 'expected number, found "2"', 'schema'],
    [{ replicas: -1 }, 'values.replicas', '>=0, found -1', 'schema'],
    [{ size: 'smal' }, 'values.size', 'found "smal"', 'Did you mean "small"?'],
    [{ ports: [{}] }, 'values.ports[0].port', 'a value is required', 'defaults'],
  ])('%j is one problem at %s', (values, field, message, hint) => {
    const expected = {
      instance: 'one/echo/a',
      field,
      message: expect.stringContaining(message),
      hint: expect.stringContaining(hint),
    };
    expect(problemsOf(fleetWith(schema, values))).toEqual([expect.objectContaining(expected)]);
  });

  test('an unknown key is reported once under a strict schema, and passes under a loose one', () => {
    expect(problemsOf(fleetWith(z.strictObject({}), { x: 1 }))).toHaveLength(1);
    expect(valuesOf(fleetWith(z.looseObject({}), { x: 1 }))).toEqual({ x: 1 });
  });

  test('a fault in defaults is shown once, at its line, with a count', () => {
    const echo = echoTemplate({ values: schema });
    const [defaults, line] = [echo.defaults({ replicas: 'many' }), thisLine()];
    const instances = Array.from({ length: 1000 }, (_, index) => echo.instance(`w${index}`));
    const { message, problems } = failureOf(fleetOf(echo, instances, { defaults: [defaults] }));
    expect(problems).toHaveLength(1000);
    expect(message.match(/^error:/gm)).toHaveLength(1);
    expect(message).toContain('in 1,000 instances');
    expect(message).toContain(`at test/resolve/values.test.ts:${line}\n`);
  });
});

describe('marked values', () => {
  const secret = z.string().min(8).meta({ hidden: true });

  test('are hidden in the header, at any depth', () => {
    const schema = z.object({ user: z.string(), token: secret.optional(), keys: z.array(z.object({ key: secret })) });
    const { text } = filesOf(fleetWith(schema, { user: 'ada', token: 'hunter222', keys: [{ key: 'hunter333' }] }))[
      'one/echo/a'
    ];
    const header = text.slice(0, text.indexOf('---'));
    expect(header).toContain('"ada"');
    expect(header).not.toContain('hunter');
  });

  test('are hidden in a refusal, also one of the map that holds them', () => {
    const schema = z.object({ token: secret, db: z.object({ password: secret }).refine(() => false) });
    const { message, problems } = failureOf(fleetWith(schema, { token: 'hunter2', db: { password: 'hunter222' } }));
    expect(problems).toHaveLength(2);
    expect(message).not.toContain('hunter');
  });

  test('are hidden in what render throws', () => {
    const render = (_scope, { values }) => {
      throw new Error(`bad token ${values.token}`);
    };
    const echo = echoTemplate({ values: z.object({ token: secret }), render });
    const [problem] = problemsOf(fleetOf(echo, [echo.instance('a', { values: { token: 'hunter222' } })]));
    expect(problem.message).toBe('render threw: bad token <secret>');
  });
});
