import { runCli, tempProject } from '../../support';

const fleetOf = (settings: string, more: string) => `
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, definePolicy, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const root = path.join(__dirname, '..');
const rows = async () => JSON.parse(fs.readFileSync(path.join(root, 'rows.txt'), 'utf8'));
const app = defineTemplate({
  name: 'app',
  namespace: ({ name, values }) => values.team ?? name,
  namespacePolicy: 'prune',
  values: z.object({
    token: z.string().optional().meta({ secret: true }),
    text: z.string().default(''),
    team: z.string().optional(),
    port: z.int().optional().meta({ allocate: { from: 30000, to: 30005 } }),
  }),
  render(scope, { name, values: { text, port } }) {
    if (text === 'throw') throw new Error('no such thing');
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { text } });
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    new ApiObject(scope, 'data', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec });
    if (port === undefined) return;
    const ports = [{ port: 80, nodePort: port }];
    new ApiObject(scope, 'port', { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { type: 'NodePort', ports } });
  },
});
export default defineFleet({
  name: 'acme',
  root,
  templates: [app],
  clusters: [defineCluster({ name: 'prod', instances: [app.instance('shop')] })],
  discovery: [{ name: 'src', template: app, where: 'env=dev', ${settings} }],
  ${more}
});
`;

/** A project with one source, whose instances each hold data. Its function `rows` gives what `serve` has set. */
export function withSource(settings: string, more = '') {
  const p = tempProject({
    'clusters/index.ts': fleetOf(settings, more),
    'clusters/dev/cluster.yaml': 'labels: { env: dev }\n',
  });
  const env = { FLEET_NOW: '2030-01-01T10:00:00Z', GITHUB_TOKEN: 't0ken', GITLAB_TOKEN: 't0ken' };
  const cli = (...args: string[]) => runCli(args, { cwd: p.root, env });
  return {
    p,
    env,
    cli,
    serve: (...rows: object[]) =>
      p.write({ 'rows.txt': JSON.stringify(rows.map((row) => ({ cluster: 'dev', ...row }))) }),
    async discover() {
      const { code, stdout, stderr } = await cli('discover', '--json', '--prune');
      const result = JSON.parse(stdout);
      const states = Object.fromEntries((result.discovered ?? []).map(({ id, state }) => [id.split('/')[2], state]));
      return { code, stderr, states, ...result };
    },
  };
}
