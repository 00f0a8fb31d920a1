import type { PlanResult } from 'cdk8s-fleet';
import { synthesized } from './support';

const IMAGE = 'spec.template.spec.containers[name=main].image';
const sizes = ({ groups }: PlanResult) => groups.map((group) => group.instances.length);

test('identical changes form one group, and restarts are counted by cluster', async () => {
  const project = await synthesized();
  const plan = await project.edit('clusters/index.ts', '1.4.2', '1.5.0').plan();
  expect(plan).toMatchObject({
    added: [],
    removed: [],
    restarts: 12,
    restartsByCluster: { eu: 6, us: 6 },
    hazards: [],
  });
  expect(plan.groups).toEqual([
    {
      instances: plan.changed,
      changes: [
        {
          kind: 'Deployment',
          object: 'Deployment/workers/<name>',
          path: IMAGE,
          action: 'changed',
          before: 'example.com/worker:1.4.2',
          after: 'example.com/worker:1.5.0',
        },
      ],
    },
  ]);
  expect((await project.plan('--where', 'env=dev')).restartsByCluster).toEqual({ us: 6 });
  expect((await project.plan('--cluster', 'eu')).changed).toHaveLength(6);
});

test('one odd value stands out from an edited default, and so does one further change', async () => {
  const project = await synthesized();
  project.edit('clusters/index.ts', '1.4.2', '1.5.0');
  project.edit('clusters/eu/worker.csv', 'q-eu1,2,,', 'q-eu1,2,9.9.9,');
  project.edit('clusters/us/worker.csv', 'q-us0,1', 'q-us0,7');
  const plan = await project.plan();
  expect(sizes(plan)).toEqual([10, 1, 1]);
  expect(plan.groups[1]?.changes).toMatchObject([
    { object: 'Deployment/workers/eu1', after: 'example.com/worker:9.9.9' },
  ]);
  expect(plan.groups[2]?.changes).toMatchObject([
    { path: 'spec.replicas', before: 1, after: 7 },
    { path: IMAGE, common: true },
  ]);
  // A topic is grouped on its own, so the instance with the further change is among those with the same image.
  expect(plan.topics.images.map((group) => group.instances.length)).toEqual([11, 1]);
  expect(plan.topics.others).toMatchObject([{ instances: ['us/worker/us0'], changes: [{ after: 7 }] }]);
});

test("an instance's own name, cluster and values become placeholders, and chance matches do not", async () => {
  const project = await synthesized();
  const plan = await project
    .change({ config: "URL: 'http://' + name + '.' + cluster.name + '/v/1.2.3/', N: String(values.replicas)" })
    .plan();
  expect(sizes(plan)).toEqual([12]);
  expect(plan.groups[0]?.changes).toMatchObject([
    { path: 'data.N', action: 'added', after: '<values.replicas>' },
    { path: 'data.URL', after: 'http://<name>.<cluster>/v/1.2.3/' },
    { path: 'spec.template.metadata.annotations["cdk8s-fleet/config-hash"]', before: '<hash>', after: '<hash>' },
  ]);
});

test('an instance that breaks the pattern is not hidden by it', async () => {
  const project = await synthesized();
  const plan = await project.change({ env: "TO: name === 'us3' ? 'q-eu0' : values.queue" }).plan();
  expect(plan.groups.map((group) => [group.instances.length, group.changes[0]?.after])).toEqual([
    [11, { name: 'TO', value: '<values.queue>' }],
    [1, { name: 'TO', value: 'q-eu0' }],
  ]);
});

test('many different edits of one value form a group, and a few are each shown', async () => {
  const project = await synthesized();
  project.edit('clusters/eu/worker.csv', 'q-eu0', 'x').edit('clusters/eu/worker.csv', 'q-eu1', 'y');
  expect((await project.plan()).groups.map((group) => group.changes[0]?.after)).toEqual(['x', 'y']);
  project.write({ 'clusters/us/worker.csv': project.read('clusters/us/worker.csv').replaceAll('q-us', 'new') });
  const plan = await project.plan();
  expect(sizes(plan)).toEqual([8]);
  expect(plan.groups[0]?.changes[0]).toMatchObject({ path: 'data.QUEUE', after: '<values.queue>' });
});

test('a new object, a reordered env and a text of several lines', async () => {
  const file = (level: string) => `files: { '/etc/a.conf': 'own ' + name + '\\nlevel ${level}\\nend\\n' },`;
  const project = await synthesized({ settings: file('info') });
  project.change({ settings: `${file('warn')} serviceAccount: {},` });
  const plan = await project.edit('clusters/index.ts', "A: 'a', B: 'b'", "B: 'b', A: 'a'").plan();
  expect(sizes(plan)).toEqual([12]);
  expect(plan.groups[0]?.changes).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ kind: 'ConfigMap', diff: ['-level info', '+level warn'], after: 'level warn' }),
      expect.objectContaining({ action: 'reordered', before: ['name=A', 'name=B'], after: ['name=B', 'name=A'] }),
      expect.objectContaining({ object: 'ServiceAccount/workers/<name>', action: 'added', path: '' }),
    ]),
  );
});

test('an object that goes to another instance is moved, not removed', async () => {
  const owned = (owner: string) => ({
    objects: `if (name === '${owner}') new ApiObject(scope, 'x', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'shared' } });`,
  });
  const project = await synthesized(owned('eu0'));
  const plan = await project.change(owned('eu1')).plan();
  expect(plan.groups.map((group) => group.changes.map(({ action, before, after }) => [action, before, after]))).toEqual(
    [
      [['moved', undefined, 'eu/worker/eu1']],
      [
        ['changed', 'eu0', 'eu1'],
        ['moved', 'eu/worker/eu0', undefined],
      ],
    ],
  );
});

test('changes to a header alone, to layout alone and to _fleet/ all show', async () => {
  const project = await synthesized();
  project.edit('clusters/eu/worker.csv', 'q-eu0,1,,', 'q-eu0,1,,hello');
  project.edit('dist/us/worker/us0.yaml', 'spec:\n', 'spec: # mine\n');
  project.edit('dist/us/_fleet/namespace-workers.yaml', 'prune: disabled', 'prune: enabled');
  const plan = await project.plan();
  expect(plan).toMatchObject({ changed: ['eu/worker/eu0', 'us/worker/us0'], restarts: 0 });
  expect(plan.groups).toMatchObject([
    { changes: [{ kind: 'header', path: 'values.note', after: 'hello' }] },
    { instances: ['us/_fleet/namespace-workers'], changes: [{ kind: 'Namespace', after: 'disabled' }] },
    { changes: [{ kind: 'file' }] },
  ]);
});
