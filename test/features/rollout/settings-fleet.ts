import { runCli, tempProject } from '../../support';

export const TEMPLATE = `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  values: z.object({
    tag: z.string().default('1.0'),
    replicas: z.int().default(1),
    env: z.record(z.string(), z.string()).default({}),
    db: z.object({ host: z.string().optional(), password: z.string().meta({ secret: true }).optional() }).optional(),
    since: z.date().optional(),
  }),
  render(scope, { values }) {
    const env = { EDITION: 'one', ...values.env };
    new TemplatedDeployment(scope, 'main', { image: 'registry.example.com/web:' + values.tag, replicas: values.replicas, env });
  },
});
`;

export const fleetWith = (defaults: string, more = '') => `import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';

export default defineFleet({
  name: 'acme',
  root: __dirname + '/..',
  templates: [web],
  waves: [{ name: 'canary', where: 'env=canary', follow: 'head' }, { name: 'early', where: 'env=early' }, { name: 'rest' }],
  defaults: [${defaults}],
  ${more}
});
`;

export function withCli(p: ReturnType<typeof tempProject>) {
  const run = (line: string) => runCli(line.split(' '), { cwd: p.root });
  async function must(line: string) {
    const result = await run(line);
    expect(result.code === 0 ? '' : `${line}: ${result.stderr}`).toBe('');
    return result.stderr + result.stdout;
  }
  async function refused(line: string) {
    const before = [p.tree('clusters'), p.tree('apps'), p.tree('dist')];
    const result = await run(line);
    expect({ line, ...result }).not.toMatchObject({ code: 0 });
    expect([p.tree('clusters'), p.tree('apps'), p.tree('dist')]).toEqual(before);
    return result.stderr;
  }
  const values = async (id: string) => JSON.parse((await run(`explain ${id} --json`)).stdout).values;
  return { p, run, must, refused, values };
}

/** One instance in each of three waves, on v1. */
export async function released(files = {}) {
  const fleet = withCli(
    tempProject({
      'apps/web/index.ts': TEMPLATE,
      'clusters/index.ts': fleetWith(''),
      'clusters/canary/cluster.yaml': 'labels: { env: canary }\n',
      'clusters/early/cluster.yaml': 'labels: { env: early }\n',
      'clusters/prod/cluster.yaml': 'labels: { env: prod }\n',
      'clusters/canary/web.yaml': '- name: a\n',
      'clusters/early/web.yaml': '- name: a\n',
      'clusters/prod/web.yaml': '- name: a\n',
      ...files,
    }),
  );
  await fleet.must('release web');
  return fleet;
}
