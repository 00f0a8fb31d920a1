import { readManifests } from '../../lib/formats/manifest-reader';
import { exampleProject, runCli } from '../support';

const podsOf = (text) =>
  readManifests(text, 'tenant.yaml')
    .filter(({ object }) => object.kind === 'Deployment')
    .map(({ object }) => ({ name: object.metadata.name, pod: JSON.stringify(object.spec) }));

test('500 tenants from one CSV: a change to common-cm changes all 500 files and restarts exactly the pods that use it', async () => {
  const rows = Array.from({ length: 500 }, (_, n) => `many-${n},1.10\n`).join('');
  const files = {
    'clusters/many/cluster.yaml': 'delivery: { split: { shards: 2 } }',
    'clusters/many/tenant.csv': `name,tag\n${rows}`,
  };
  const synth = async (project) => {
    expect(await runCli(['synth', '--cluster', 'many'], { cwd: project.root })).toMatchObject({ code: 0 });
    const tenants = project.list('dist/many/tenant').filter((file) => !file.endsWith('/_marker.yaml'));
    return tenants.map((file) => podsOf(project.read(file)));
  };
  const before = await synth(exampleProject(files));
  const after = await synth(exampleProject(files).edit('apps/tenant/common.ts', "MINUTES: '30'", "MINUTES: '45'"));
  const restarted = after.map((pods, n) =>
    pods.filter(({ pod }, at) => pod !== before[n]?.[at]?.pod).map((p) => p.name),
  );
  expect(restarted).toEqual(Array(500).fill(['common-app']));
}, 60_000);
