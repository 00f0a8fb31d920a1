import { tempProject } from '../../support';
import { cli } from './browser';

const TEMPLATE = `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
export default defineTemplate({
  name: 'worker',
  namespace: 'workers',
  values: z.object({ queue: z.string(), replicas: z.int().default(1), tag: z.string().default('1.4.2') }),
  render(scope, { values }) {
    const image = 'example.com/worker:' + values.tag;
    new TemplatedDeployment(scope, 'main', { image, replicas: values.replicas, env: { QUEUE: values.queue } });
  },
});
`;
const FLEET = `import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import worker from '../apps/worker';
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [worker],
  waves: [{ name: 'early', where: 'ring=first' }, { name: 'rest' }],
});
`;
const PATCHED = `values:
  queue: two words
  replicas: 2
patches:
  - target: { kind: Deployment }
    patch: { spec: { replicas: 9 } }
`;

/** The worker `w<n>` has `n` replicas, up to 50. */
const list = (size, tagOf = (_n) => '') =>
  `name,queue,replicas,tag\n${Array.from({ length: size }, (_, at) => `w${at + 1},q${at + 1},${(at % 50) + 1},${tagOf(at + 1)}\n`).join('')}`;

/** 100 workers on each of edge-1 to edge-20, released and synthesized. Many edits have been made since. */
export async function largeFleet() {
  const project = tempProject({ 'apps/worker/index.ts': TEMPLATE, 'clusters/index.ts': FLEET });
  for (let n = 1; n <= 20; n++) {
    project.write({
      [`clusters/edge-${n}/cluster.yaml`]: `labels: { env: prod, ring: ${n === 7 ? 'first' : 'later'} }\n`,
      [`clusters/edge-${n}/worker.csv`]: list(100),
    });
  }
  await cli(project, 'release', 'worker');
  const holds = 'holds: { edge-9/worker/w1: { release: v1, reason: waits for the audit } }\n';
  project.write({ 'apps/worker/rollout.yaml': `version: 1\nwaves: { early: v1, rest: v1 }\n${holds}` });
  for (let n = 1; n <= 6; n++) project.write({ [`clusters/edge-${n}/worker.csv`]: list(80) });
  return project
    .write({ 'clusters/edge-8/worker.csv': list(100, (n) => (n <= 3 ? '1.5.0' : '')) })
    .write({ 'clusters/edge-10/worker/patched.yaml': PATCHED })
    .edit('clusters/edge-9/worker.csv', 'w5,q5,5', 'w5,q5,0')
    .edit('apps/worker/index.ts', 'QUEUE:', 'TOPIC:')
    .remove('clusters/edge-20');
}
