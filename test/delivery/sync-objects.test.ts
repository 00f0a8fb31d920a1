import { Testing } from 'cdk8s';
import { ClusterFleet, defineCluster } from 'cdk8s-fleet';
import { parseAllDocuments } from 'yaml';
import { instanceFolder, syncName } from '../../lib/delivery/layout';
import { Build } from '../../lib/fleet/build';
import { isDnsSubdomain, isLabelValue } from '../../lib/kubernetes/names';
import { objectKey } from '../../lib/kubernetes/objects';
import { toProject } from '../../lib/project/project';
import { problemsOf } from '../build-fleet';
import { exampleProject, runCli } from '../support';
import { ARGO, built, FLUX, GIT, job, OCI, syncFleet, web, webs } from './sync-fleet';

const SPLITS = [undefined, 'template', { shards: 1 }, { shards: 2 }, { shards: 4 }];
const objectsOf = (files) => Object.values(files).flatMap((file) => file.objects);

/** The Kustomizations or Applications that deliver to `eu`, each with its folder in dist/. */
function unitsOf(files) {
  return objectsOf(files)
    .filter(
      ({ kind, metadata }) =>
        /^(Kustomization|Application)$/.test(kind) && metadata.labels['cdk8s-fleet/cluster'] === 'eu',
    )
    .map((object) => {
      const path = (object.spec.path ?? object.spec.source.path).replace(/^\.\/?/, '').replace(/^dist\/eu\/?/, '');
      return { name: object.metadata.name, folder: path ? `eu/${path}/` : 'eu/', object };
    });
}

const covered = (files, { folder }) =>
  Object.keys(files).flatMap((path) => (path.startsWith(folder) ? files[path].objects : []));
const workloads = (objects) => objects.filter(({ metadata }) => !metadata.labels?.['cdk8s-fleet/fleet']).map(objectKey);

describe.each([
  ['Flux', [FLUX]],
  ['Flux from git', [{ ...FLUX, source: GIT }]],
  ['Argo CD', [ARGO, { ...ARGO, hub: 'hub' }]],
  [
    'Argo CD from OCI',
    [
      { ...ARGO, source: OCI },
      { ...ARGO, source: OCI, hub: 'hub' },
    ],
  ],
])('%s', (_name, deliveries) => {
  const settings = deliveries.flatMap((delivery) => SPLITS.map((split) => ({ ...delivery, split })));
  const states = settings.flatMap((it) => ['acme', 'renamed'].map((name) => built(syncFleet(it, undefined, { name }))));

  test('each object is covered by exactly one unit, with no warning', () => {
    for (const { files, problems } of states) {
      const keys = unitsOf(files).flatMap((unit) => covered(files, unit).map(objectKey));
      expect(keys.sort()).toEqual(covered(files, { folder: 'eu/' }).map(objectKey).sort());
      expect(problems).toEqual([]);
    }
  });

  test('in every transition, an old unit finds all of its workloads or no folder, and a name keeps its folder', () => {
    for (const { files: before } of states) {
      for (const { files: after } of [...states, built(syncFleet(false))]) {
        for (const unit of unitsOf(before)) {
          const successor = unitsOf(after).find(({ name }) => name === unit.name);
          expect((successor ?? unit).folder).toBe(unit.folder);
          if (!Object.keys(after).some((path) => path.startsWith(unit.folder))) continue;
          const found = workloads(covered(after, unit));
          expect(workloads(covered(before, unit)).filter((key) => !found.includes(key))).toEqual([]);
        }
      }
    }
  });

  test('deleting a unit deletes nothing else', () => {
    for (const { object } of states.flatMap(({ files }) => unitsOf(files))) {
      expect(object.metadata.finalizers).toBeUndefined();
      if (object.kind === 'Kustomization') expect(object.spec.deletionPolicy).toBe('Orphan');
    }
  });

  test('the last instance leaves every unit in place, with an object in it', () => {
    for (const delivery of settings) {
      const [before, after] = [built(syncFleet(delivery)).files, built(syncFleet(delivery, [])).files];
      expect(unitsOf(after)).toEqual(unitsOf(before));
      for (const unit of unitsOf(after)) expect(covered(after, unit)).not.toEqual([]);
    }
  });

  test("a template's first instance touches its own file and its namespace's alone", () => {
    for (const delivery of settings) {
      const [before, after] = [built(syncFleet(delivery, webs(6))).files, built(syncFleet(delivery)).files];
      const touched = Object.keys({ ...before, ...after }).filter((path) => before[path]?.text !== after[path]?.text);
      expect(touched.map((path) => after[path].id).sort()).toEqual(['eu/_fleet/namespace-job', 'eu/job/j']);
    }
  });
});

test('names and paths are fixed, since clusters hold them', () => {
  const names = (split) => unitsOf(built(syncFleet({ ...FLUX, split })).files).map((it) => `${it.name} ${it.folder}`);
  expect(names(undefined)).toEqual(['acme.eu eu/']);
  expect(names('template')).toEqual(['acme.eu.fleet.root eu/_fleet/', 'acme.eu.job eu/job/', 'acme.eu.web eu/web/']);
  expect(names({ shards: 2 })).toContain('acme.eu.web.2-of-2 eu/web/2-of-2/');
  // The SHA-256 of "abc" starts with ba7816bf.
  expect(instanceFolder('web', 'abc', { shards: 256 })).toBe(`web/${0xbf + 1}-of-256`);
});

test('names are valid and distinct, however long or alike their parts are', () => {
  const parts = ['a', 'a-a', 'a'.repeat(50), 'a'.repeat(51), `${'a'.repeat(62)}b`, 'a'.repeat(63)];
  const names = parts.flatMap((a) => parts.flatMap((b) => [syncName(a, b), ...parts.map((c) => syncName(a, b, c))]));
  expect(new Set(names).size).toBe(names.length);
  expect(names.filter((name) => !isLabelValue(name) || !isDnsSubdomain(name))).toEqual([]);
});

test("Flux's objects carry the settings, and units wait for the root's namespaces", () => {
  const secrets = { secretRef: 'pull', certSecretRef: { name: 'ca' }, decryption: { secretRef: 'age' } };
  const source = { oci: { ...OCI.oci, tagPerCluster: true } };
  const delivery = {
    ...FLUX,
    ...secrets,
    source,
    interval: '1d1h30m',
    insecure: true,
    provider: 'aws',
    split: 'template',
  };
  const [repository, root, unit] = built(syncFleet(delivery)).files['eu/_fleet/sync.yaml'].objects;
  expect(repository.spec).toEqual({
    interval: '25h30m',
    url: 'oci://registry.example.com/acme/fleet',
    ref: { tag: 'eu-latest' },
    insecure: true,
    provider: 'aws',
    secretRef: { name: 'pull' },
    certSecretRef: { name: 'ca' },
  });
  expect(root.spec).toMatchObject({
    retryInterval: '1m',
    decryption: { provider: 'sops', secretRef: { name: 'age' } },
  });
  expect(unit.spec).toEqual({ ...root.spec, path: './job', dependsOn: [{ name: root.metadata.name }] });
});

test("a hub with no instances holds its members' Applications, whichever clusters are built", () => {
  const fleet = syncFleet({ ...ARGO, hub: 'hub' });
  const { files } = built(fleet, { clusters: ['hub'] });
  expect(Object.keys(files).sort()).toEqual(['hub/_fleet/sync-eu.yaml', 'hub/_fleet/sync.yaml']);
  expect(files['hub/_fleet/sync-eu.yaml'].objects[0].spec.destination).toEqual({ name: 'eu' });
  expect(built(fleet).files).toMatchObject(files);
  expect(unitsOf(built(fleet, { clusters: ['eu'] }).files)).toEqual([]);
});

test.each([{ name: 'shared' }, { name: 'in-cluster' }])(
  'two clusters cannot share the destination %j',
  (destination) => {
    const clusters = [defineCluster({ name: 'a' }), defineCluster({ name: 'hub' })];
    const fleet = syncFleet(undefined, [], { clusters, delivery: { ...ARGO, hub: 'hub', destination } });
    expect(problemsOf(fleet)).toMatchObject([{ message: expect.stringContaining('the same destination') }]);
  },
);

test('a ClusterFleet gives the same files', () => {
  const fleet = syncFleet({ ...FLUX, split: { shards: 2 } }, [web.instance('a'), job.instance('b')]);
  const texts = {};
  const build = new Build(toProject(new ClusterFleet(Testing.app(), 'acme', fleet), process.cwd()), {});
  for (const { name, files } of build.clusters()) for (const { path, text } of files) texts[`${name}/${path}`] = text;
  expect(texts).toEqual(Object.fromEntries(Object.entries(built(fleet).files).map(([path, { text }]) => [path, text])));
});

describe('bootstrap', () => {
  const parse = (text) => parseAllDocuments(text).map((document) => document.toJS());

  test.each([
    ['prod-eu', 'prod-eu/_fleet/sync.yaml', 'on "prod-eu". Flux'],
    ['data-prod', 'mgmt/_fleet/sync-data-prod.yaml', 'on the hub "mgmt"'],
  ])('%s prints the objects of dist/%s, and says where they go', async (cluster, file, place) => {
    const project = exampleProject();
    const { code, stdout, stderr } = await runCli(['bootstrap', cluster], { cwd: project.root });
    expect([code, parse(stdout)]).toEqual([0, parse(project.read(`dist/${file}`))]);
    expect(stderr).toContain(place);
  });

  test.each([
    ['delivery: false', 'x', 'has no delivery'],
    ['managed: false', 'x', 'is not managed'],
    ['labels: {}', 'prod-ue', 'prod-eu'],
  ])('with %s, bootstrap %s prints no YAML', async (setting, cluster, message) => {
    const cwd = exampleProject({ 'clusters/x/cluster.yaml': `${setting}\n` }).root;
    expect(await runCli(['bootstrap', cluster], { cwd })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});
