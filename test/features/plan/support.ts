import type { PlanResult } from 'cdk8s-fleet';
import { runCli, tempProject } from '../../support';

export const FLEET = `import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
const worker = defineTemplate({
  name: 'worker',
  namespace: 'workers',
  allowPlainSecrets: true,
  values: z.object({
    queue: z.string(),
    replicas: z.int().default(1),
    tag: z.string().default('1.4.2'),
    note: z.string().optional(),
    /* values */
  }),
  render(scope, { name, values, cluster }) {
    new TemplatedDeployment(scope, 'main', {
      image: 'example.com/worker:' + values.tag,
      replicas: values.replicas,
      env: { A: 'a', B: 'b', /* env */ },
      config: { QUEUE: values.queue, /* config */ },
      /* settings */
    });
    /* objects */
  },
});
export default defineFleet({ name: 'acme', root: path.join(__dirname, '..'), templates: [worker] });
`;

/** The fleet with code in place of some of its comments. */
export const fleetWith = (parts: Record<string, string>) =>
  FLEET.replace(/\/\* (\w+) \*\//g, (_, name) => parts[name] ?? '');

/** A synthesized project with `size` workers on each of the clusters eu and us. */
export async function synthesized(parts: Record<string, string> = {}, size = 6) {
  const list = (cluster: string) =>
    `name,queue,replicas,tag,note\n${Array.from({ length: size }, (_, n) => `${cluster}${n},q-${cluster}${n},${1 + (n % 3)},,\n`).join('')}`;
  const project = tempProject({
    'clusters/index.ts': fleetWith(parts),
    'clusters/eu/cluster.yaml': 'labels: { env: prod }\n',
    'clusters/eu/worker.csv': list('eu'),
    'clusters/us/cluster.yaml': 'labels: { env: dev }\n',
    'clusters/us/worker.csv': list('us'),
  });
  const cli = (...args: string[]) => runCli(args, { cwd: project.root });
  const { code, stderr } = await cli('synth');
  if (code !== 0) throw new Error(stderr);
  return Object.assign(project, {
    cli,
    change: (next: Record<string, string>) => project.write({ 'clusters/index.ts': fleetWith(next) }),
    async plan(...args: string[]): Promise<PlanResult> {
      const { code, stdout, stderr } = await cli('plan', '--json', ...args);
      if (code !== 0) throw new Error(stderr);
      return JSON.parse(stdout);
    },
  });
}
