import fs from 'node:fs';
import path from 'node:path';
import { synthFleet } from 'cdk8s-fleet';
import { parseAllDocuments } from 'yaml';
import { ARGO, built, FLUX, GIT, OCI, syncFleet } from '../delivery/sync-fleet';
import {
  installCrds,
  makeTempFolder,
  objectsBelow,
  REPO_ROOT,
  removeFolder,
  run,
  runTool,
  startCluster,
  type TestCluster,
} from './support';

let cluster: TestCluster;
const folder = makeTempFolder('flux');
beforeAll(async () => {
  cluster = await startCluster();
  await installCrds(cluster, ['flux', 'argo']);
  for (const name of ['flux-system', 'argocd', 'sync']) {
    await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  }
});
afterAll(async () => {
  await cluster?.stop();
  removeFolder(folder);
});

const isOurs = ({ metadata }) => metadata.labels?.['cdk8s-fleet/fleet'] !== undefined;
const syncObjectsOf = (fleet) => Object.values(built(fleet).files).flatMap((file) => file.objects.filter(isOurs));
const ssh = { git: { url: 'ssh://git@git.example.com/acme/fleet', branch: 'release/1', path: 'infra/dist' } };

test.each([
  FLUX,
  { ...FLUX, interval: '2d', namespace: 'sync', insecure: true, secretRef: 'pull', certSecretRef: 'ca' },
  { ...FLUX, source: { oci: { ...OCI.oci, tag: 'v1', tagPerCluster: true } }, interval: '90s', split: 'template' },
  { ...FLUX, decryption: { secretRef: 'age' }, split: { shards: 2 } },
  { ...FLUX, source: ssh, secretRef: { name: 'key' }, decryption: {} },
  ...['generic', 'aws', 'azure', 'gcp'].map((provider) => ({ ...FLUX, provider, secretRef: 'pull' })),
  { ...FLUX, verify: { secretRef: 'cosign' }, serviceAccountName: 'applier', kustomizationInterval: '1d' },
  { ...FLUX, verify: { matchOIDCIdentity: [{ issuer: '^https://ci$', subject: '^acme/.*$' }] } },
  { ...FLUX, source: GIT, verify: { secretRef: 'authors' } },
  ...['generic', 'azure', 'github'].map((provider) => ({ ...FLUX, source: GIT, provider, secretRef: 'app' })),
  { ...ARGO, source: ssh, project: 'apps', namespace: 'sync', split: 'template' },
  { ...ARGO, source: OCI, hub: 'hub', split: { shards: 2 } },
  { ...ARGO, hub: 'hub', destination: { server: 'https://eu.example.com' } },
])('the server accepts the sync objects of %j', async (delivery) => {
  const objects = syncObjectsOf(syncFleet(delivery, [], { name: 'long'.repeat(14) }));
  expect(objects.length).toBeGreaterThan(1);
  for (const object of objects) {
    expect(await cluster.apply(object, { dryRun: true })).toMatchObject({ status: 201, body: object });
  }
});

test("Flux's CRDs would refuse a misspelt setting", async () => {
  const root = syncObjectsOf(syncFleet(FLUX)).find(({ kind }) => kind === 'Kustomization');
  const misspelt = { ...root, spec: { ...root.spec, deletionPolicy: 'orphan' } };
  expect((await cluster.apply(misspelt, { dryRun: true })).status).toBe(422);
});

test.each([
  ['prod-eu', ['Kustomization acme.prod-eu', 'OCIRepository acme.prod-eu']],
  ['mgmt', ['Application acme.mgmt']],
])('kubectl applies what bootstrap %s prints', async (name, expected) => {
  const { stdout: input } = await run(process.execPath, ['bin/cdk8s-fleet.js', 'bootstrap', name], { cwd: REPO_ROOT });
  const applied = JSON.parse((await cluster.kubectl(['apply', '-f', '-', '-o', 'json'], { input })).stdout);
  expect((applied.items ?? [applied]).map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort()).toEqual(expected);
});

describe('flux build kustomization', () => {
  const keyOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
  const byKey = (objects) => objects.sort((a, b) => keyOf(a).localeCompare(keyOf(b)));

  /** What all of a cluster's Kustomizations build from a source whose top is `top`, without Flux's owner labels. */
  async function build(cluster, top) {
    const objects = [];
    for (const unit of objectsBelow(cluster).filter(({ kind }) => kind === 'Kustomization')) {
      const file = path.join(folder, 'unit.yaml');
      fs.writeFileSync(file, JSON.stringify(unit));
      const where = ['--path', path.join(top, unit.spec.path), '--kustomization-file', file];
      const { stdout } = await runTool('flux', ['build', 'kustomization', unit.metadata.name, ...where, '--dry-run']);
      objects.push(
        ...parseAllDocuments(stdout)
          .map((document) => document.toJS())
          .filter(Boolean),
      );
    }
    for (const { metadata } of objects) {
      for (const key of ['name', 'namespace']) delete metadata.labels[`kustomize.toolkit.fluxcd.io/${key}`];
      if (Object.keys(metadata.labels).length === 0) delete metadata.labels;
    }
    return byKey(objects);
  }

  test('gives the objects of dist/, and the same workloads, split or not', async () => {
    const root = path.join(folder, 'project');
    const eu = path.join(root, 'dist/eu');
    fs.mkdirSync(root);
    const workloads = [];
    for (const [source, split] of [[OCI], [GIT], [GIT, 'template'], [OCI, { shards: 2 }]]) {
      synthFleet(syncFleet({ ...FLUX, source, split }, undefined, { root }), { allowHazard: ['eu/_fleet/sync'] });
      const objects = await build(eu, source === GIT ? root : eu);
      expect(objects).toEqual(byKey(objectsBelow(eu)));
      workloads.push(objects.filter((object) => !isOurs(object)));
    }
    expect(workloads[0]).toHaveLength(9);
    for (const objects of workloads) expect(objects).toEqual(workloads[0]);
  });

  test.each(['prod-us', 'nats-eu'])('gives the objects of dist/%s', async (name) => {
    const copy = path.join(folder, name);
    fs.cpSync(path.join(REPO_ROOT, 'dist', name), copy, { recursive: true });
    expect(await build(copy, copy)).toEqual(byKey(objectsBelow(copy)));
  });
});
