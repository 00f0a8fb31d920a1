import { runCli, tempProject } from '../../support';

const project = tempProject({
  'clusters/index.ts': `
    import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
    import { z } from 'zod';
    const web = defineTemplate({
      name: 'web',
      namespace: ({ name }) => name,
      values: z.object({ tag: z.string(), port: z.int().optional(), key: z.string().default('first-key').meta({ hidden: true }) }),
      render(scope, { values: { tag, port, key } }) {
        new TemplatedDeployment(scope, 'main', { image: 'web:' + tag, port, config: { KEY: key }, ...(port && { service: {} }) });
      },
    });
    export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [web] });`,
  'clusters/staging/cluster.yaml': 'labels: {}\n',
  'clusters/staging/web.yaml':
    '- { name: trial, values: { tag: b, port: 80, key: other-key } }\n- { name: shop, values: { tag: a } }\n',
  'clusters/prod/cluster.yaml': 'labels: {}\n',
  'clusters/prod/web.yaml': '- { name: shop, values: { tag: a } }\n',
});
const compare = async (...args) => (await runCli(['compare', ...args], { cwd: project.root })).stdout;

test('it shows what differs, apart from own names and hidden values', async () => {
  const json = await compare('staging/web/trial', 'prod/web/shop', '--json');
  expect(json).not.toMatch(/first-key|other-key/);
  const { settings, values, objects } = JSON.parse(json);
  expect(settings).toEqual([{ path: 'namespace', first: 'trial', second: 'shop' }]);
  expect(values).toEqual([
    { path: 'port', first: 80 },
    { path: 'tag', first: 'b', second: 'a' },
  ]);
  expect(objects.flatMap(({ fields }) => fields.map(({ path }) => path.split('].')[1]))).toEqual([
    'image',
    'ports[containerPort=80]',
  ]);
  expect(await compare('staging/web/trial', 'prod/web/shop')).toContain(
    'Only staging/web/trial has Service/trial/trial.',
  );
});

test('equal instances on two clusters do not differ', async () => {
  expect(await compare('staging/web/shop', 'prod/web/shop')).toContain('do not differ');
});
