import { planLines, planMarkdown } from '../../../lib/features/plan';
import { synthesized } from './support';

const object = (id, kind, rest = '', apiVersion = 'v1') =>
  `new ApiObject(scope, '${id}', { apiVersion: '${apiVersion}', kind: '${kind}', ${rest} });`;
const KEEP = "{ 'kustomize.toolkit.fluxcd.io/prune': 'disabled', 'argocd.argoproj.io/sync-options': 'Prune=false' }";
const claim = (annotations = '{}') =>
  object(
    'data',
    'PersistentVolumeClaim',
    `metadata: { annotations: ${annotations} }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } }`,
  );
/** Like a chart: its version is in two labels of every object. */
const chart = (version) =>
  `for (let n = 0; n < 20; n++) new ApiObject(scope, 'c' + n, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { labels: { 'helm.sh/chart': n === 7 ? 'odd-${version}' : 'db-${version}', version: 'v${version}' } } });`;

const textOf = (plan, isFull = false) =>
  planLines(plan, isFull)
    .map((line) => line.map((span) => (typeof span === 'string' ? span : span[1])).join(''))
    .join('\n');
const titlesOf = (text) => text.match(/^[A-Z][\w ()]*(?=:)/gm);

describe('a change of every sort', () => {
  let plan;
  beforeAll(async () => {
    const project = await synthesized(
      { objects: chart('1') + object('account', 'ServiceAccount'), settings: "podLabels: { version: 'v1' }," },
      3,
    );
    project
      .change({ objects: chart('2'), settings: "podLabels: { version: 'v2' }," })
      .edit('clusters/index.ts', '1.4.2', '1.5.0');
    project.edit('clusters/eu/worker.csv', 'q-eu0,1', 'q-eu0,0').edit('clusters/us/worker.csv', 'us2,', 'us9,');
    plan = await project.plan();
  });

  test('has what matters first, in the text and in the Markdown', () => {
    const order = ['Gate', 'Hazards', 'Hazard (outage)', 'Removed', 'Objects removed', 'Restarts', 'Images', 'Added'];
    expect(titlesOf(textOf(plan, true))).toEqual([...order, 'Changed', 'Changed']);
    expect(planMarkdown(plan).match(/(?<=^\*\*)[^:]+/gm)).toEqual([...order, 'Changed', 'Changed']);
    expect(titlesOf(textOf(plan)).slice(0, 7)).toEqual(order.slice(0, 7));
    expect(textOf(plan)).toContain('image: example.com/worker:1.4.2 → example.com/worker:1.5.0');
    expect(plan.restarted).toEqual(['eu/worker/eu1', 'eu/worker/eu2', 'us/worker/us0', 'us/worker/us1']);
  });

  test('has one line for equal changes to labels, and another for the odd one', () => {
    expect(planMarkdown(plan)).toContain(
      [
        '```diff',
        '~ label helm.sh/chart of 19 objects: db-1 → db-2',
        '~ label version of 20 objects and 1 pod template: v1 → v2',
        '~ ConfigMap workers/<name>-c7 metadata.labels["helm.sh/chart"]: odd-1 → odd-2',
        '```',
      ].join('\n'),
    );
    expect(planMarkdown(plan)).toContain('spec.replicas: 1 → 0\n  and all that the largest group has');
    expect(textOf(plan, true)).toMatch(/version of 20 objects.*\n +in ConfigMap workers\/<name>-c0, .*-c19/);
  });
});

test('an image is found in a custom resource and in a new container, and not in a ConfigMap', async () => {
  const parts = (tag, settings = '') => ({
    objects: object(
      'db',
      'Database',
      `spec: { image: { tag: '${tag}' }, imagePullPolicy: '${tag}' }`,
      'example.com/v1',
    ),
    config: `image: '${tag}'`,
    settings,
  });
  const project = await synthesized(parts('a'), 1);
  const sidecar = "sidecars: [{ name: 'proxy', image: 'proxy:1', args: ['x'.repeat(200)] }],";
  const plan = await project.change(parts('b', sidecar)).plan();
  expect(plan.topics.images.flatMap(({ changes }) => changes.map(({ path }) => path))).toEqual([
    'spec.image.tag',
    'spec.template.spec.containers[name=proxy]',
  ]);
  expect(textOf(plan)).toContain('containers[name=proxy]: {"image":"proxy:1"');
});

describe('the plan says what the cluster does', () => {
  test('when it leaves the fleet: nothing is removed, and no data is lost', async () => {
    const project = await synthesized({ objects: claim() }, 1);
    const plan = await project.remove('clusters/us').plan();
    expect(plan).toMatchObject({ removed: ['us/worker/us0'], hazards: [] });
    expect(textOf(plan)).toContain('0 removed, 1 unmanaged, leaving 1 instance on 1 cluster.');
    expect(titlesOf(textOf(plan))).toEqual(['Gate', 'Hazards', 'Unmanaged', 'Restarts']);
    expect(textOf(plan)).toContain('each object keeps running, unmanaged, since its cluster leaves the fleet');
  });

  test('with what is protected from pruning: it stays, unless its Namespace is deleted', async () => {
    const project = await synthesized({ objects: claim(KEEP) }, 1);
    const plan = await project.change({}).remove('clusters/us/worker.csv').plan();
    expect(plan.removals).toEqual([
      { instance: 'us/_fleet/namespace-workers', fate: 'protected', kinds: ['Namespace'] },
      { instance: 'us/worker/us0', fate: 'deleted', kinds: ['ConfigMap', 'Deployment'] },
      { instance: 'us/worker/us0', fate: 'protected', kinds: ['PersistentVolumeClaim'] },
    ]);
    expect(textOf(plan, true)).toContain('~ PersistentVolumeClaim workers/eu0-data stays in the cluster');

    project.edit('dist/us/_fleet/namespace-workers.yaml', 'prune: disabled', 'prune: enabled');
    expect((await project.plan()).removals.map(({ fate }) => fate)).toEqual(['deleted', 'deleted']);
  });

  test('with a hand-written file that is deleted, although no generated file changes', async () => {
    const project = await synthesized({}, 1);
    project.write({ 'dist/eu/extra.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a, namespace: b }\n' });
    project.commit();
    const text = textOf(await project.remove('dist/eu/extra.yaml').plan());
    expect(text).toMatch(/1 shared file removed.*Gate: passes.*- eu\/_fleet\/extra \(ConfigMap\)/s);
  });
});
