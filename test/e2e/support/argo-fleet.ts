import path from 'node:path';
import { tempProject } from '../../support';
import { GIT_ENV } from '../../support/temp-project';
import { git, objectsBelow } from './checkout';
import type { TestCluster } from './cluster';
import { REPO_ROOT, run } from './tools';

const templates = (id: string) => `
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

const common = {
  values: z.object({ mode: z.string().default('normal') }),
  render(scope, { values }) {
    new TemplatedDeployment(scope, 'main', { image: 'app:1', port: 80, env: { MODE: values.mode } });
  },
};
const own = ({ name }) => '${id}-' + name;
export default [
  defineTemplate({ ...common, name: 'worker', namespace: '${id}-workers' }),
  defineTemplate({ ...common, name: 'tenant', namespace: own }),
  defineTemplate({ ...common, name: 'preview', namespace: own, namespacePolicy: 'prune' }),
];`;

/**
 * A user's project, driven through the real CLI. It has the templates `worker`, `tenant` (a kept namespace each) and
 * `preview` (a pruned one each). Its namespaces start with `<id>-`, so that several projects can share a cluster.
 */
export function argoFleet(id: string, env: NodeJS.ProcessEnv, source: { folder: string } | { repository: string }) {
  const project = tempProject({ 'apps/templates.ts': templates(id) });
  const cli = (args: string[], options: { allowFailure?: boolean; env?: NodeJS.ProcessEnv } = {}) =>
    run(process.execPath, [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), ...args], {
      ...options,
      cwd: project.root,
      env: { ...GIT_ENV, DOCKER_CONFIG: project.path('.fleet/docker'), ...env, ...options.env },
    });

  return {
    project,
    cli,
    configure(settings: { name: string; delivery: object }) {
      const source = `import { defineFleet } from 'cdk8s-fleet';
import templates from '../apps/templates';
export default defineFleet({ root: __dirname + '/..', templates, ...${JSON.stringify(settings)} });`;
      project.write({ 'clusters/index.ts': source });
    },
    /** JSON is YAML. */
    write: (file: string, data: unknown) => project.write({ [`clusters/${file}.yaml`]: JSON.stringify(data) }),
    /** `approved` is a glob whose removals may happen, data included. */
    async commit(approved?: string, now?: string) {
      await cli(['synth', ...(approved ? ['--allow-data-loss', approved] : [])], { env: { FLEET_NOW: now } });
      project.commit(approved ? `Change the fleet\n\nAllow-Data-Loss: ${approved}` : undefined);
    },
    async publish(now?: string) {
      if ('folder' in source) project.git('push', '--quiet', source.folder, 'main');
      else await cli(['push'], { env: { FLEET_NOW: now } });
    },
    /** The revision that the source offers, read without the library. */
    async published(cluster: string) {
      if ('folder' in source) return (await git(source.folder, 'rev-parse', 'main')).stdout.trim();
      const url = `http://${source.repository.replace('/', '/v2/')}/${cluster}/manifests/latest`;
      const headers = { accept: 'application/vnd.oci.image.manifest.v1+json' };
      return (await fetch(url, { method: 'HEAD', headers })).headers.get('docker-content-digest');
    },
    /** The sorted names of the Applications or Kustomizations in a cluster's folder. */
    applications: (cluster: string) =>
      objectsBelow(project.path(`dist/${cluster}`))
        .filter((it) => it.kind === 'Application' || it.kind === 'Kustomization')
        .map((it) => it.metadata?.name)
        .sort(),
    async bootstrap(name: string, on: TestCluster) {
      await on.kubectl(['apply', '--server-side', '-f', '-'], { input: (await cli(['bootstrap', name])).stdout });
    },
  };
}

export type ArgoFleet = ReturnType<typeof argoFleet>;

/** The Namespaces, Deployments and Services of a project that are not being deleted, by `<resource> <namespace>/<name>`. */
export async function liveObjects(cluster: TestCluster, id: string) {
  const lists = ['/api/v1/namespaces', '/apis/apps/v1/deployments', '/api/v1/services'].map(async (url) => {
    const { items } = (await cluster.request('GET', url)).body;
    return items
      .filter(({ metadata }) => (metadata.namespace ?? metadata.name).startsWith(`${id}-`))
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map((it) => {
        const name = [it.metadata.namespace, it.metadata.name]
          .filter(Boolean)
          .join('/')
          .slice(id.length + 1);
        return [`${path.basename(url)} ${name}`, it];
      });
  });
  return Object.fromEntries((await Promise.all(lists)).flat());
}
