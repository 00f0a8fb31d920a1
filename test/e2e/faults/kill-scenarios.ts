import { runCli, tempProject } from '../../support';
import type { TempProject } from '../../support/temp-project';

export const CLUSTERS = ['canary', 'early', 'late', 'lone'];
export const START = '2030-01-01T00:00:00Z';
/** The first soak is over. */
export const NOW = '2030-01-01T02:00:00Z';
/** Any soak that began at NOW would be over. */
export const LATER = '2030-01-02T00:00:00Z';

const fleetSource = (repository: string) => `
import path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import store from '../apps/store';
import web from '../apps/web';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [web, store],
  waves: [
    { name: 'canary', where: 'env=canary', follow: 'head', soak: '1h' },
    { name: 'early', where: 'env=early', soak: '4h' },
    { name: 'rest' },
  ],
  delivery: { engine: 'flux', insecure: true, source: { oci: { repository: '${repository}' } } },
});
`;

const WEB = `
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  namespace: 'web',
  exclusive: true,
  values: z.object({ note: z.string().default('none') }),
  render(scope, { values }) {
    new TemplatedDeployment(scope, 'main', { image: 'web:1', env: { NOTE: values.note } });
  },
});
`;

/** Each has a volume claim and a namespace of its own, so the gate asks about every removal. */
const STORE = `
import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'store',
  namespace: ({ name }) => name,
  namespacePolicy: 'prune',
  values: z.object({ slot: z.int().min(1).max(99).meta({ allocate: { from: 1, to: 99 } }) }),
  render(scope) {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    new ApiObject(scope, 'data', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', spec });
  },
});
`;

export async function must(project: TempProject, command: string, now = START) {
  const { code, stdout, stderr } = await runCli(command.split(' '), { cwd: project.root, env: { FLEET_NOW: now } });
  if (code !== 0) throw new Error(`${command} ended with ${code}\n${stderr}`);
  return stdout;
}

export async function committedFleet(repository: string) {
  const project = tempProject({
    'apps/web/index.ts': WEB,
    'apps/store/index.ts': STORE,
    'clusters/index.ts': fleetSource(repository),
    ...Object.fromEntries(CLUSTERS.map((name) => [`clusters/${name}/cluster.yaml`, `labels: { env: ${name} }\n`])),
    'clusters/canary/web.yaml': '- name: a\n',
    'clusters/early/web.yaml': '# Two of them.\n- name: b\n- name: c\n',
    'clusters/late/web.csv': 'name\nd\ne\n',
    'clusters/late/store.yaml': '- { name: logs, values: { slot: 1 } }\n- { name: mail, values: { slot: 2 } }\n',
    'clusters/lone/store/only.yaml': 'values: { slot: 7 }\n',
  });
  await must(project, 'synth');
  project.commit();
  return project;
}

export interface Scenario {
  readonly name: string;
  readonly command: string;
  readonly prepare?: (project: TempProject) => unknown;
  /** Whether the quick run has it. */
  readonly isQuick?: boolean;
}

const changeWeb = (project: TempProject) => project.edit('apps/web/index.ts', 'web:1', 'web:2');

async function released(project: TempProject, ...then: string[]) {
  await must(project, 'release web');
  changeWeb(project);
  for (const command of then) await must(project, command);
  project.commit();
}

export const SCENARIOS: Scenario[] = [
  {
    name: 'synth that adds, changes and removes',
    command: 'synth --allow-data-loss late/** --allow-unstaged **',
    prepare: (project) =>
      changeWeb(project)
        .edit('clusters/late/store.yaml', 'logs', 'news')
        .write({ 'clusters/lone/web.yaml': '- name: f\n' }),
    isQuick: true,
  },
  {
    name: 'synth that removes a cluster',
    command: 'synth --allow-data-loss lone/**',
    prepare: (project) => project.remove('clusters/lone'),
  },
  { name: 'add with a namespace and an allocated number', command: 'add late/store/news --ttl 2h', isQuick: true },
  {
    name: 'remove from a list, with data',
    command: 'remove late/store/logs --allow-data-loss late/store/logs',
    isQuick: true,
  },
  { name: "remove of a cluster's last instance", command: 'remove lone/store/only --allow-data-loss lone/store/only' },
  {
    name: 'move of a file, with data',
    command: 'move lone/store/only early --allow-data-loss lone/store/only',
    isQuick: true,
  },
  {
    name: 'move of a held, exclusive entry',
    command: 'move early/web/b late',
    prepare: (project) => released(project, 'hold early/web/b', 'release web'),
  },
  { name: 'first release', command: 'release web', isQuick: true },
  { name: 'second release', command: 'release web', prepare: (project) => released(project, 'synth') },
  {
    name: 'promote into a wave with a soak',
    command: 'promote web --offline',
    prepare: (project) => released(project, 'release web'),
    isQuick: true,
  },
  {
    name: 'scheduled promote into the last wave',
    command: 'promote --offline',
    async prepare(project) {
      await released(project, 'release web');
      await must(project, 'promote web --force --reason test', '2029-12-31T00:00:00Z');
      project.commit();
    },
  },
  {
    name: 'forced promote',
    command: 'promote web --force --reason urgent',
    prepare: (project) => released(project, 'release web'),
  },
];
