import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { PushResult } from '../../../lib/features/push/push';
import { runCli, tempProject } from '../../support';
import type { Env } from '../../support/run-cli';
import type { TestRegistry } from '../support';

export const CLUSTERS = ['a', 'b', 'c'];
let projects = 0;

const fleetSource = (repository: string, insecure: boolean, extra: object) => `
import path from 'node:path';
import { defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

const web = defineTemplate({
  name: 'web',
  namespace: 'web',
  values: z.object({}),
  render(scope) {
    new TemplatedDeployment(scope, 'main', { image: 'web:1' });
  },
});
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web],
  guard: { maxTotal: 5 },
  delivery: { engine: 'flux', insecure: ${insecure}, source: { oci: ${JSON.stringify({ repository, ...extra })} } },
});
`;

/** A committed fleet of three clusters with six instances each, and a repository of its own. */
export async function fleetOn(registry: TestRegistry, { host = registry.host, oci = {} } = {}) {
  const name = `fleet-${++projects}`;
  const project = tempProject({ 'clusters/index.ts': fleetSource(`${host}/${name}`, !registry.caFile, oci) });
  const cli = (args: string[], env?: Env, cwd = project.root) =>
    runCli(args, { cwd, env: { ...registry.env, ...env } });
  const fleet = {
    name,
    project,
    cli,
    async synth(env?: Env) {
      expect(await cli(['synth', '--allow-data-loss', '**'], env)).toMatchObject({ code: 0 });
    },
    /** Gives the clusters these many instances, synths and commits. */
    async resize(sizes: Record<string, number>, message?: string) {
      for (const [cluster, size] of Object.entries(sizes)) {
        const list = Array.from({ length: size }, (_, index) => `- name: w${index}\n`).join('');
        project.write({ [`clusters/${cluster}/web.yaml`]: list || '[]\n' });
      }
      await fleet.synth();
      return project.commit(message);
    },
    /** A push that must succeed. */
    async push(args: string[] = [], env?: Env, cwd?: string): Promise<PushResult> {
      const result = await cli(['push', '--json', ...args], env, cwd);
      if (result.code !== 0) throw new Error(`push ended with ${result.code}\n${result.stderr}`);
      return JSON.parse(result.stdout);
    },
    /** Asks an open registry directly. */
    request(path: string, init?: RequestInit) {
      const headers = { accept: 'application/vnd.oci.image.manifest.v1+json', ...init?.headers };
      return fetch(`http://${registry.host}/v2/${name}/${path}`, { ...init, headers });
    },
    /** The digest that each cluster follows, or null. */
    followed() {
      const digestOf = async (cluster: string) =>
        (await fleet.request(`${cluster}/manifests/latest`, { method: 'HEAD' })).headers.get('docker-content-digest');
      return Promise.all(CLUSTERS.map(digestOf));
    },
  };
  for (const cluster of CLUSTERS)
    project.write({ [`clusters/${cluster}/cluster.yaml`]: `labels: { id: ${cluster} }\n` });
  await fleet.resize({ a: 6, b: 6, c: 6 });
  return fleet;
}

export const statuses = ({ clusters }: PushResult) => clusters.map(({ status }) => status);
export const digests = ({ clusters }: PushResult) => clusters.map(({ digest }) => digest);

/** Gives true if it has dealt with the request. */
type Interceptor = (request: http.IncomingMessage, response: http.ServerResponse) => unknown;

/** A loopback proxy before the registry. It logs each request, and shows it to `intercept` first. */
export async function startProxy(registry: TestRegistry) {
  const server = http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    proxy.log.push(`${method} ${url}`);
    if (await proxy.intercept?.(request, response)) return;
    const forwarded = http.request(`http://${registry.host}${url}`, { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode as number, answer.headers));
    });
    request.pipe(forwarded.on('error', () => response.destroy()));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const proxy = {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    log: [] as string[],
    intercept: undefined as Interceptor | undefined,
    stop: () => server.close().closeAllConnections(),
  };
  return proxy;
}
