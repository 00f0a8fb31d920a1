import { createHash } from 'node:crypto';
import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { echoTemplate, filesOf, fleetOf, problemsOf } from '../build-fleet';
import { runCli, tempProject } from '../support';

const TOKEN = 'Zq9/walrus+7x';
const secret = z.string().meta({ secret: true });
const hex = (text: string) => Buffer.from(text).toString('hex');
const sha = (text: string) => createHash('sha256').update(text).digest('hex');
const make = (scope, kind, rest, id = kind) => new ApiObject(scope, id, { apiVersion: 'v1', kind, ...rest });
const inMap = (scope, value) => make(scope, 'ConfigMap', { metadata: { name: 'c' }, data: { key: String(value) } });
const inSecret = (scope, value, name = 'db') => make(scope, 'Secret', { metadata: { name }, stringData: { value } });

function fleetWith(use, props = {}, token: unknown = TOKEN, instanceProps = {}) {
  const render = (scope, { values }) => void use(scope, values.token);
  const template = echoTemplate({ values: z.object({ token: secret }), render, ...props });
  return fleetOf(template, [template.instance('a', { values: { token }, ...instanceProps })]);
}
const textOf = (fleet) => filesOf(fleet)['one/echo/a'].text;
const LEAK = { message: 'the secret values.token would be readable in dist/', instance: 'one/echo/a' };

describe('a secret value outside a Secret', () => {
  test('is an error that names the value and the field', () => {
    const use = (scope, token) => new TemplatedDeployment(scope, 'main', { image: 'a:1', env: { TOKEN: token } });
    const field = 'spec.template.spec.containers[0].env[0].value';
    expect(problemsOf(fleetWith(use))).toMatchObject([{ ...LEAK, object: 'Deployment/echo/a', field }]);
  });

  test.each([
    ['in a URL', (token) => `https://u:${encodeURIComponent(token)}@host`],
    ['in base64 with other text', (token) => btoa(`user:${token}`)],
    ['in hex', hex],
    ['as a digest', sha],
    ['reversed', (token) => [...token].reverse().join('')],
    ['by one character', (token) => token[5]],
    ['by its punctuation', (token) => token[3]],
    ['by its length', (token) => token.length],
  ])('is found %s', (_, encode) => {
    const fleet = fleetWith((scope, token) => inMap(scope, encode(token)), { allowPlainSecrets: true });
    expect(problemsOf(fleet)).toMatchObject([{ ...LEAK, field: 'data.key' }]);
  });

  test.each([
    ['a name', (scope, token) => make(scope, 'ConfigMap', { metadata: { name: hex(token) } }), {}],
    ['a key', (scope, token) => make(scope, 'ConfigMap', { data: { [hex(token)]: 'a' } }), {}],
    ["an allowed Secret's name", (scope, token) => inSecret(scope, 'a', hex(token)), {}],
    ['the namespace', (scope) => inMap(scope, 'a'), { namespace: ({ values }) => hex(values.token) }],
  ])('is found in %s, and is not quoted', (_, use, props) => {
    const problems = problemsOf(fleetWith(use, { allowPlainSecrets: true, ...props }));
    expect(problems).toMatchObject([LEAK]);
    expect(JSON.stringify(problems)).not.toContain(hex(TOKEN).slice(0, 6));
  });

  test.each([
    [z.number(), 4821],
    [z.boolean(), true],
    [z.enum(['a', 'b']), 'a'],
    [z.array(z.string()), ['x']],
    [z.record(z.string(), z.boolean()), { x: true }],
    [z.url().transform((text) => new URL(text)), 'https://u:p@host/'],
  ])('is found whatever its type: %#', (schema, value) => {
    const values = z.object({ token: schema.meta({ secret: true }) });
    const fleet = fleetWith((scope, token) => inMap(scope, JSON.stringify(token)), { values }, value);
    expect(problemsOf(fleet)).toMatchObject([LEAK]);
  });

  test('is found where it decides which objects there are', () => {
    const fleet = fleetWith((scope, token) => token === TOKEN && inMap(scope, 'yes'));
    expect(problemsOf(fleet)).toMatchObject([{ message: expect.stringContaining('decides which objects') }]);
  });

  test('is found where render insists on a prefix, and such a render passes if it is clean', () => {
    const picky = (use) => (scope, token) => {
      if (!token.startsWith('sk_')) throw new Error('not a key');
      use(scope, token.slice(3));
    };
    const props = { allowPlainSecrets: true };
    expect(problemsOf(fleetWith(picky(inMap), props, 'sk_abcdef'))).toMatchObject([LEAK]);
    expect(textOf(fleetWith(picky(inSecret), props, 'sk_abcdef'))).toContain('abcdef');
  });

  test('is found where code keeps it from the first render, or a patch repeats it', () => {
    let kept: string | undefined;
    const keeping = (scope, token) => {
      kept ??= token;
      inMap(scope, kept);
    };
    expect(problemsOf(fleetWith(keeping))).toMatchObject([LEAK]);
    const patches = [{ target: { kind: 'ConfigMap' }, patch: { data: { key: TOKEN } } }];
    expect(problemsOf(fleetWith((scope) => inMap(scope, 'a'), {}, TOKEN, { patches }))).toMatchObject([LEAK]);
  });

  test('is an error where it cannot be traced', () => {
    const exact = (scope, token) => {
      if (token !== TOKEN) throw new Error('wrong');
      inMap(scope, sha(token));
    };
    expect(problemsOf(fleetWith(exact))[0].message).toContain('cannot be traced');
    let counter = 0;
    expect(problemsOf(fleetWith((scope) => inMap(scope, counter++)))[0].message).toContain('other objects each time');
  });
});

describe('what passes', () => {
  test.each([[true], [['db']], [['other', 'd*']]])('a Secret under allowPlainSecrets: %j', (allowPlainSecrets) => {
    expect(textOf(fleetWith(inSecret, { allowPlainSecrets }))).toContain(`value: ${TOKEN}`);
  });

  test.each([[undefined], [false], [[]], [['db-2']]])('but not under %j', (allowPlainSecrets) => {
    const problems = problemsOf(fleetWith(inSecret, { allowPlainSecrets }));
    expect(problems).toMatchObject([{ message: 'the Secret holds data in clear text' }]);
  });

  test('a hidden value, which the header still leaves out', () => {
    const text = textOf(fleetWith(inMap, { values: z.object({ token: z.string().meta({ hidden: true }) }) }));
    expect(text).toContain(`key: ${TOKEN}`);
    expect(text).toContain('#   token: "<secret>"');
  });

  test('a test for whether it is set, and a weak password that is also a word of the output', () => {
    expect(textOf(fleetWith((scope, token) => inMap(scope, token && 'postgres'), {}, 'postgres'))).toContain(
      'postgres',
    );
  });

  test('a checksum annotation beside the Secret, but not without it, and not the value in hex', () => {
    const annotated = (encode, withSecret) => (scope, token) => {
      if (withSecret) inSecret(scope, token);
      make(scope, 'ConfigMap', { metadata: { annotations: { checksum: encode(token) } } });
    };
    const props = { allowPlainSecrets: true };
    expect(textOf(fleetWith(annotated(sha, true), props))).toContain(sha(TOKEN));
    expect(problemsOf(fleetWith(annotated(sha, false), props))).toMatchObject([LEAK]);
    expect(problemsOf(fleetWith(annotated(hex, true), props))).toMatchObject([LEAK]);
  });

  test('a template with no marked value renders once', () => {
    const use = jest.fn(inMap);
    textOf(fleetWith(use, { values: z.object({ token: z.string() }) }));
    expect(use).toHaveBeenCalledTimes(1);
  });
});

describe("another instance's secret", () => {
  function fleetReading(use, props = {}) {
    const db = echoTemplate({ name: 'db', values: z.object({ host: z.string(), token: secret }), render() {} });
    const render = (scope, { fleet }) => void use(scope, fleet.instances(db)[0].values);
    const reader = echoTemplate({ render, ...props });
    const clusters = [
      defineCluster({ name: 'one', instances: [reader.instance('a')] }),
      defineCluster({ name: 'two', instances: [db.instance('main', { values: { host: 'h', token: TOKEN } })] }),
    ];
    return defineFleet({ name: 'test', templates: [db, reader], clusters });
  }

  test('is found, also if its own cluster is not rendered', () => {
    const fleet = fleetReading((scope, { token }) => inMap(scope, hex(token)));
    const message = 'the secret values.token of another instance of db would be readable in dist/';
    expect(problemsOf(fleet, { clusters: ['one'] })).toMatchObject([{ ...LEAK, message }]);
  });

  test("may go into the reader's allowed Secret, and the values beside it anywhere", () => {
    const use = (scope, { host, token }) => [inMap(scope, host), inSecret(scope, token)];
    expect(textOf(fleetReading(use, { allowPlainSecrets: ['db'] }))).toContain(TOKEN);
  });

  test('is hidden in what the reader throws', () => {
    const [problem] = problemsOf(
      fleetReading((_scope, { token }) => {
        throw new Error(`bad ${hex(token)} here`);
      }),
    );
    expect(problem.message).toBe('render threw: bad <secret> here');
  });
});

test('a release that leaks is refused until the working copy marks the value hidden', async () => {
  const template = (meta: string) => `
    import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
    import { z } from 'zod';
    export default defineTemplate({
      name: 'web',
      values: z.object({ token: z.string().meta({ ${meta}: true }).optional() }),
      render(scope, { values }) { new TemplatedDeployment(scope, 'main', { image: 'a:1', env: { T: values.token ?? '' } }); },
    });`;
  const project = tempProject({
    'apps/web/index.ts': template('secret'),
    'clusters/index.ts': `
      import * as path from 'node:path';
      import { defineFleet } from 'cdk8s-fleet';
      import web from '../apps/web';
      export default defineFleet({ name: 'f', root: path.join(__dirname, '..'), templates: [web] });`,
    'clusters/a/cluster.yaml': '{}\n',
    'clusters/a/web.yaml': '- name: x\n',
  });
  const run = (command: string) => runCli(command.split(' '), { cwd: project.root });
  expect((await run('release web')).code).toBe(0);
  const refused = await run('add a/web/y --set token=walrus --allow-plain-secrets');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("the working copy's { hidden: true }") });
  expect(project.read('clusters/a/web.yaml')).toBe('- name: x\n');
  project.write({ 'apps/web/index.ts': template('hidden') });
  expect((await run('add a/web/y --set token=walrus')).code).toBe(0);
  expect(project.read('dist/a/web/y.yaml')).toMatch(/release: v1[\s\S]*value: walrus/);
});
