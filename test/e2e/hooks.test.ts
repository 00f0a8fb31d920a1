import { ENGINES, type Stage, type StagedFleet, startStage } from './support/stage';

jest.setTimeout(300_000);

const pod = (rest = '') =>
  `containers: [{ name: main, image: 'app:{{ .Values.version }}' }], serviceAccountName: app, ${rest}`;
const job = (name: string, events: string) => `apiVersion: batch/v1
kind: Job
metadata:
  ${name}
  annotations: { helm.sh/hook: '${events}', helm.sh/hook-delete-policy: before-hook-creation }
spec:
  ttlSecondsAfterFinished: 0
  backoffLimit: 0
  template: { spec: { ${pod('restartPolicy: Never')} } }
`;

const CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
  'templates/migrate.yaml': job('name: migrate', 'pre-install,pre-upgrade'),
  'templates/announce.yaml': job('generateName: announce-', 'post-install,post-upgrade'),
  'templates/seed.yaml': job('name: seed', '').replace(/ +annotations:.*\n/, ''),
  'templates/hooks.yaml': `apiVersion: v1
kind: ServiceAccount
metadata: { name: app, annotations: { helm.sh/hook: pre-install } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: state, annotations: { helm.sh/hook: pre-install } }
`,
  'templates/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    note: {{ .Values.note }}
spec:
  selector: { matchLabels: { app: web } }
  template: { metadata: { labels: { app: web } }, spec: { ${pod()} } }
{{ if eq .Values.version "1" }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: kept, annotations: { helm.sh/resource-policy: keep } }
{{ end }}
`,
};

const files = (id: string, chart: Record<string, string>) => ({
  ...Object.fromEntries(Object.entries(chart).map(([file, text]) => [`apps/app/chart/${file}`, text])),
  'apps/templates.ts': `import { defineTemplate, HelmChart } from 'cdk8s-fleet';
import { z } from 'zod';
export default [defineTemplate({
  name: 'app',
  namespace: '${id}',
  values: z.object({ version: z.string().default('1'), note: z.string().optional(), hooks: z.string().optional() }),
  render(scope, { file, values }) {
    new HelmChart(scope, 'main', { chart: file('chart'), values, hooks: values.hooks });
  },
})];`,
});

describe.each(ENGINES)('%s', (engine) => {
  let stage: Stage;
  const stalled = new Set<string>();
  beforeAll(async () => {
    stage = await startStage(engine);
    stage.kubelet.crash(({ metadata }) => stalled.has(`${metadata.namespace}/${metadata.name.split('-')[0]}`));
  });
  afterAll(() => stage?.stop());

  const newFleet = (id: string, chart = CHART) => stage.fleet(id, files(id, chart), { split: 'template' });

  async function ship(fleet: StagedFleet, values: object) {
    fleet.place('app', [{ name: 'main', values }]);
    await fleet.ship();
  }

  /** By the first word of their names. */
  async function jobsIn(namespace: string) {
    const { items } = (await stage.cluster.request('GET', `/apis/batch/v1/namespaces/${namespace}/jobs`)).body;
    return items.map(({ metadata, spec, status }) => ({
      name: metadata.name,
      uid: metadata.uid,
      state: `${metadata.name.split('-')[0]} ${spec.template.spec.containers[0].image}${status.succeeded ? ' done' : ''}`,
    }));
  }

  const expectJobs = (fleet: StagedFleet, namespace: string, states: string[]) =>
    fleet.eventually(async () => expect((await jobsIn(namespace)).map(({ state }) => state)).toEqual(states));

  test.concurrent('hooks run once for each version, and delete no state', async () => {
    const fleet = await newFleet('once');
    const get = (kind: string, name: string) => fleet.get(kind === 'Deployment' ? 'apps/v1' : 'v1', kind, name, 'once');
    if (engine === 'argo') stalled.add('once/migrate').add('once/web');
    await ship(fleet, {});
    if (engine === 'argo') {
      const waitsFor = (what: string) =>
        fleet.eventually(async () => expect((await fleet.units()).map((unit) => unit.message).join()).toContain(what));
      await waitsFor('waiting for healthy state of batch/Job/migrate');
      expect(await get('Deployment', 'web')).toBeUndefined();
      stalled.delete('once/migrate');
      await waitsFor('waiting for healthy state of apps/Deployment/web');
      await expectJobs(fleet, 'once', ['migrate app:1 done', 'seed app:1 done']);
      stalled.delete('once/web');
    }
    await fleet.settled();
    await expectJobs(fleet, 'once', ['announce app:1 done', 'migrate app:1 done', 'seed app:1 done']);
    expect((await get('Deployment', 'web')).metadata.annotations.note).toBe('');
    const [jobs, state] = [await jobsIn('once'), await get('ConfigMap', 'state')];

    await ship(fleet, { note: 'other' });
    await fleet.settled();
    expect(await jobsIn('once')).toEqual(jobs);

    await ship(fleet, { version: '2' });
    await fleet.settled();
    await expectJobs(fleet, 'once', ['announce app:2 done', 'migrate app:2 done', 'seed app:2 done']);
    expect((await get('ConfigMap', 'state')).metadata.uid).toBe(state.metadata.uid);
    expect(await get('ConfigMap', 'kept')).toBeDefined();
    await fleet.eventually(() => fleet.cli(['status']));
  });

  test.concurrent('hooks that were left to the engine are taken over where they stand', async () => {
    const chart = Object.fromEntries(Object.entries(CHART).filter(([file]) => !/announce|seed/.test(file)));
    const fleet = await newFleet('over', chart as typeof CHART);
    const uids = async () => {
      const pods = (await stage.cluster.request('GET', '/api/v1/namespaces/over/pods?labelSelector=app')).body.items;
      // Argo CD has run its hooks on every sync anyway.
      const jobs = engine === 'flux' ? await jobsIn('over') : [];
      const state = await fleet.get('v1', 'ConfigMap', 'state', 'over');
      return [...[...pods, state].map(({ metadata }) => metadata.uid), ...jobs.map(({ uid }) => uid)];
    };
    await ship(fleet, { hooks: 'engine' });
    await fleet.settled();
    await fleet.eventually(async () => expect(await uids()).toHaveLength(engine === 'flux' ? 3 : 2));
    const before = await uids();
    await ship(fleet, {});
    await fleet.settled();
    expect(await uids()).toEqual(before);
  });

  test.concurrent("a chart's CRD and its objects stay when the instance that held it goes", async () => {
    const chart = {
      'Chart.yaml': CHART['Chart.yaml'],
      'crds/widget.yaml': `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object, properties: { size: { type: integer } } } } }
`,
      'templates/widget.yaml':
        'apiVersion: example.com/v1\nkind: Widget\nmetadata: { name: {{ .Release.Name }} }\nsize: 9007199254740993\n',
    };
    // These two names are in different shards, so the CRD goes to another sync object.
    const fleet = await stage.fleet('crds', files('crds', chart), { split: { shards: 2 } });
    const widgets = async () => {
      const columns = '--output=jsonpath={range .items[*]}{.metadata.name} {.size} {.metadata.uid}{"\\n"}{end}';
      return (await stage.cluster.kubectl(['get', 'widgets', '-n', 'crds', columns])).stdout.trim().split('\n');
    };
    fleet.place('app', [{ name: 'a' }, { name: 'c' }]);
    await fleet.ship();
    expect(
      fleet.project
        .list('dist/crds/app')
        .filter((file) => /\/[ac]\.yaml/.test(file))
        .join(),
    ).toMatch(/1-of.*2-of/);
    await fleet.settled();
    const [, c] = await widgets();
    // The Flux double holds objects in JavaScript, which rounds this size.
    expect(c).toMatch(engine === 'argo' ? /^c 9007199254740993 / : /^c \d+ /);
    fleet.place('app', [{ name: 'c' }]);
    await fleet.ship();
    await fleet.settled();
    expect(await widgets()).toEqual([c]);
  });
});
