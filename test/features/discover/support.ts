import * as fs from 'node:fs';
import * as path from 'node:path';
import { runCli, tempProject } from '../../support';

const fleetOf = (discovery: string, more: string) => `
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const app = defineTemplate({
  name: 'app',
  namespace: ({ name }) => name,
  namespacePolicy: 'prune',
  values: z.object({ size: z.int().default(1), ownsNamespace: z.boolean().default(false) }),
  render(scope, { values, namespace }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { size: String(values.size) } });
    if (values.ownsNamespace) new ApiObject(scope, 'ns', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  },
});
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [app],
  clusters: [
    defineCluster({ name: 'eu', labels: { env: 'prod' }, context: 'Admin@EU', instances: [app.instance('coded')] }),
    defineCluster({ name: 'us', labels: { env: 'prod' } }),
  ],
  placements: [{ where: 'type=edge', instances: [app.instance('agent', { namespace: 'default' })] }],
  discovery: [${discovery}],
  ${more}
});
`;

/** Prints the file that is named after its context, and fails like kubectl if there is none. */
const KUBECTL = `#!/bin/sh
file="$(dirname "$0")/answer.\${1#--context=}"
[ -f "$file" ] && exec cat "$file"
echo 'Error from server (Forbidden): listing is forbidden' >&2
exit 1
`;

/** A project with these sources, and a kubectl whose answers `serve` sets. */
export function discovering(discovery: string, files = {}, more = '') {
  const p = tempProject({ 'clusters/index.ts': fleetOf(discovery, more), ...files });
  const tools = tempProject({ kubectl: KUBECTL });
  fs.chmodSync(tools.path('kubectl'), 0o755);
  const env = { PATH: `${tools.root}${path.delimiter}${process.env.PATH}` };
  const cli = (...args: string[]) => runCli(args, { cwd: p.root, env });
  return {
    p,
    cli,
    serve: (context: string, ...items: object[]) => tools.write({ [`answer.${context}`]: JSON.stringify({ items }) }),
    forbid: (context: string) => tools.remove(`answer.${context}`),
    contexts: (...names: string[]) => tools.write({ 'answer.config': names.join('\n') }),
    async discover(...args: string[]) {
      const { code, stdout, stderr } = await cli('discover', '--json', ...args);
      const result = JSON.parse(stdout);
      const states = Object.fromEntries((result.discovered ?? []).map(({ id, state }) => [id, state]));
      return { code, stderr, states, ...result };
    },
  };
}

export const namespace = (name: string, labels = {}, metadata = {}) => ({
  metadata: { name, labels: { tenant: 'true', ...labels }, ...metadata },
});

export const sveltos = (name: string, metadata = {}, status: object = { ready: true }) => ({
  metadata: { name, namespace: 'fleet', labels: { type: 'edge' }, ...metadata },
  status,
});

export const DELETING = { deletionTimestamp: '2030-01-01T00:00:00Z' };
