import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Manifest } from './api-client';
import { STOCK_SETTINGS } from './argo-settings';
import type { TestCluster } from './cluster';
import { installCrds } from './crds';
import { type Server, type ServerOptions, startServer } from './servers';
import { makeTempFolder, removeFolder, runTool, TOOLS_BIN, toolPath } from './tools';

export interface ArgoOptions {
  /** How often Argo CD looks for a change by itself. @default 2 */
  readonly pollSeconds?: number;
}

export interface TestArgo {
  /** Every Application, as the API server has it. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the server sends
  applications(): Promise<any[]>;
  /** Makes every Application look at its source at once. It does not wait for the result. */
  refresh(): Promise<void>;
  /** Lets Argo CD read, over plain HTTP, each repository that starts with this `host:port/path`. */
  addRegistry(repository: string): Promise<void>;
  /** Makes this Argo CD the hub of another cluster, which it knows by that cluster's context. */
  addCluster(other: TestCluster): Promise<void>;
  /** What the controller and the repo server have logged. */
  logs(): string;
  stop(): Promise<void>;
}

const NAMESPACE = 'argocd';
const APPLICATIONS = `/apis/argoproj.io/v1alpha1/namespaces/${NAMESPACE}/applications`;

/**
 * A real Argo CD (redis, repo server and application controller) for the namespace `argocd` of a cluster, which needs
 * `controllerManager: true` for anything to be pruned. The controller's metrics port has no flag for its address, so it
 * listens on every interface; all else is on loopback.
 */
export async function startArgo(cluster: TestCluster, { pollSeconds = 2 }: ArgoOptions = {}): Promise<TestArgo> {
  const folder = makeTempFolder('argo');
  const servers: Server[] = [];
  const stop = async (): Promise<void> => {
    await Promise.all(servers.splice(0).map((server) => server.stop()));
    removeFolder(folder);
  };
  try {
    await Promise.all([installCrds(cluster, ['argo']), put(cluster, namespaceObject())]);
    await Promise.all(settings().map((object) => put(cluster, object)));
    await startComponents(cluster, folder, pollSeconds, servers);
  } catch (error) {
    await stop();
    throw error;
  }

  const applications: TestArgo['applications'] = async () => (await cluster.request('GET', APPLICATIONS)).body.items;
  return {
    applications,
    async refresh() {
      const patch = { metadata: { annotations: { 'argocd.argoproj.io/refresh': 'normal' } } };
      for (const { metadata } of await applications()) {
        await cluster.request('PATCH', `${APPLICATIONS}/${metadata.name}`, patch, 'application/merge-patch+json');
      }
    },
    addRegistry: (repository) =>
      put(cluster, secret('repo-creds', { type: 'oci', url: `oci://${repository}`, insecureOCIForceHttp: 'true' })),
    addCluster({ context, url, token, ca }) {
      const config = { bearerToken: token, tlsClientConfig: { caData: Buffer.from(ca).toString('base64') } };
      return put(cluster, secret('cluster', { name: context, server: url, config: JSON.stringify(config) }));
    },
    logs: () => ['repo-server', 'application-controller'].map((it) => fs.readFileSync(logOf(folder, it))).join('\n'),
    stop,
  };
}

function logOf(folder: string, component: string): string {
  return path.join(folder, `${component}.log`);
}

async function startComponents(
  cluster: TestCluster,
  folder: string,
  pollSeconds: number,
  servers: Server[],
): Promise<void> {
  const env: NodeJS.ProcessEnv = {
    PATH: `${TOOLS_BIN}${path.delimiter}${process.env.PATH}`,
    KUBECONFIG: path.join(folder, 'kubeconfig'),
    // Makes https://kubernetes.default.svc mean the kubeconfig's cluster.
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
  };
  for (const name of ['GNUPGHOME', 'TLS_DATA_PATH', 'SSH_DATA_PATH', 'PLUGINSOCKFILEPATH']) {
    env[`ARGOCD_${name}`] = fs.mkdtempSync(path.join(folder, 'data-'));
  }
  env.HOME = env.TMPDIR = fs.mkdtempSync(path.join(folder, 'tmp-'));
  fs.copyFileSync(cluster.kubeconfig, path.join(folder, 'kubeconfig'));
  await runTool('kubectl', ['config', 'set-context', '--current', `--namespace=${NAMESPACE}`], { env });

  const start = async (name: string, options: Omit<ServerOptions, 'logFile'>): Promise<string> => {
    const server = await startServer({ ...options, logFile: logOf(folder, name) });
    servers.push(server);
    return `127.0.0.1:${server.ports[0]}`;
  };
  const startArgocd = (name: string, ports: number, args: ServerOptions['args']): Promise<string> =>
    start(name, {
      program: toolPath('argocd'),
      ports,
      args: (free) => [...args(free), `--metrics-port=${free.at(-1)}`],
      env: { ...env, ARGOCD_BINARY_NAME: `argocd-${name}` },
      ready: async (free) => (await fetch(`http://127.0.0.1:${free.at(-1)}/healthz`)).ok,
    });

  const redis = await start('redis', {
    program: toolPath('redis-server'),
    args: ([port]) => ['--bind', '127.0.0.1', '--port', String(port), '--save', '', '--dir', folder],
    ready: async () => fs.readFileSync(logOf(folder, 'redis'), 'utf8').includes('Ready to accept connections'),
  });
  const repoServer = await startArgocd('repo-server', 2, ([port]) => [
    '--address=127.0.0.1',
    '--metrics-address=127.0.0.1',
    `--port=${port}`,
    `--redis=${redis}`,
    '--disable-tls',
    `--revision-cache-expiration=${pollSeconds}s`,
  ]);
  await startArgocd('application-controller', 1, () => [
    `--redis=${redis}`,
    `--repo-server=${repoServer}`,
    '--repo-server-plaintext',
    // Never called, but its default is a host name.
    `--commit-server=${repoServer}`,
    `--app-resync=${pollSeconds}`,
    '--app-resync-jitter=0',
    '--self-heal-timeout-seconds=1',
  ]);
}

async function put(cluster: TestCluster, object: Manifest): Promise<void> {
  const { status, body } = await cluster.apply(object);
  if (status >= 300) throw new Error(`${object.kind} ${object.metadata?.name} was refused: ${body.message}`);
}

function namespaceObject(): Manifest {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } };
}

function settings(): Manifest[] {
  const metadata = (name: string): object => {
    return { name, namespace: NAMESPACE, labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  };
  const spec = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  const stringData = { 'server.secretkey': randomUUID() };
  const objects = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-cm'), data: STOCK_SETTINGS },
    { apiVersion: 'v1', kind: 'Secret', metadata: metadata('argocd-secret'), stringData },
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: metadata('default'), spec },
  ];
  return objects;
}

function secret(type: string, stringData: Record<string, string>): Manifest {
  const name = `${type}-${createHash('sha256').update(JSON.stringify(stringData)).digest('hex').slice(0, 8)}`;
  const metadata = { name, namespace: NAMESPACE, labels: { 'argocd.argoproj.io/secret-type': type } };
  const object = { apiVersion: 'v1', kind: 'Secret', metadata, stringData };
  return object;
}
