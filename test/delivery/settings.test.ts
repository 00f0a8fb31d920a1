import { defineCluster, defineFleet } from 'cdk8s-fleet';
import { resolveFleet } from '../../lib/resolve/resolve-fleet';
import { echoTemplate } from '../build-fleet';

const oci = { oci: { repository: 'registry.example.com/acme' } };
const git = { git: { url: 'https://git.example.com/acme' } };
const ssh = { git: { url: 'ssh://git@git.example.com/acme' } };
const signer = [{ issuer: 'a', subject: 'b' }];
const echo = echoTemplate();

function resolve(delivery, cluster = {}) {
  const clusters = [defineCluster({ name: 'a', ...cluster }), defineCluster({ name: 'hub' })];
  const placements = [{ instances: [echo.instance('everywhere')] }];
  return resolveFleet(defineFleet({ name: 'f', templates: [echo], clusters, placements, delivery }), new Date(), {
    root: '.',
  });
}

test.each([
  [oci, { repository: 'registry.example.com/acme/a', tag: 'latest' }],
  [
    { oci: { repository: 'oci://localhost:5000/x/', tagPerCluster: true } },
    { repository: 'localhost:5000/x', tag: 'a-latest' },
  ],
  [{ git: { ...git.git, path: './infra/dist/' } }, { branch: 'main', path: 'infra/dist/a' }],
])('the source %j has an address for each cluster', (source, address) => {
  expect(resolve({ engine: 'flux', source }).clusters[0].delivery.source).toMatchObject(address);
});

test("a cluster's settings lie over the fleet's, without those meant for another engine", () => {
  const fleet = { engine: 'flux', source: oci, secretRef: 'pull', namespace: 'flux', split: 'template' };
  const { clusters, problems } = resolve(fleet, { delivery: { engine: 'argo', hub: 'hub' } });
  expect(problems).toEqual([]);
  expect(clusters[0].delivery).toMatchObject({ host: 'hub', namespace: 'argocd', split: 'template' });
  expect(resolve(fleet, { delivery: false }).clusters[0].delivery).toBeUndefined();
});

test.each([
  [{ engine: 'flux' }, 'needs an engine and a source'],
  [{ engine: 'flux', source: { ...oci, ...git } }, 'not a source'],
  [{ engine: 'flux', source: { oci: { repository: 'registry.example.com/acme:v1' } } }, "not a repository's address"],
  [{ engine: 'flux', source: { git: { url: 'https://me:hunter2@git.example.com/a' } } }, 'holds credentials'],
  [{ engine: 'flux', source: { oci: 'oci://me:hunter2@registry.example.com/a' } }, 'not a source'],
  [{ engine: 'flux', source: { git: { url: ['https://me:hunter2@git.example.com/a'] } } }, 'not a git'],
  [{ engine: 'flux', source: git, provider: 'aws' }, 'not one of generic, azure, github'],
  [{ engine: 'flux', source: git, provider: 'gitlab' }, 'not one of generic, azure, github'],
  [{ engine: 'flux', source: git, provider: 3 }, 'not one of generic, azure, github'],
  [{ engine: 'flux', source: git, certSecretRef: 'ca' }, 'for a registry'],
  [{ engine: 'flux', source: git, provider: 'github' }, 'there is no secretRef'],
  [{ engine: 'flux', source: ssh }, 'without a key'],
  [{ engine: 'flux', source: ssh, provider: 'azure', secretRef: 'key' }, 'SSH cannot use'],
  [{ engine: 'flux', source: oci, provider: 'gcp' }, 'which registry.example.com is not'],
  [{ engine: 'flux', source: oci, verify: {} }, "anyone's signature"],
  [{ engine: 'flux', source: oci, verify: { secretRef: 'key', matchOIDCIdentity: signer } }, 'does not look at'],
  [{ engine: 'flux', source: git, verify: { matchOIDCIdentity: signer } }, "its author's public key"],
  [{ engine: 'flux', source: oci, fluxVersion: '2.5' }, 'from 2.6 up'],
  [{ engine: 'flux', source: oci, kustomizationInterval: 'often' }, 'a duration'],
  [{ engine: 'argo', source: oci, verify: { secretRef: 'key' } }, 'Argo CD has no such setting'],
  [{ engine: 'argo', source: git, secretRef: 'pull' }, 'Argo CD has no such setting'],
  [{ engine: 'flux', source: git, hub: '' }, 'Flux has no such setting'],
  [{ engine: 'flux', source: git, hub: 'hub' }, 'Flux has no such setting'],
  [{ engine: 'argo', source: git, hub: 'hbu' }, 'is not one of'],
  [{ engine: 'argo', source: git, split: { shards: 0 } }, 'from 1 to 256'],
])('%j is refused', (delivery, message) => {
  const { problems } = resolve(delivery);
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test.each([
  ['aws', '123456789012.dkr.ecr.eu-west-1.amazonaws.com/acme'],
  ['azure', 'oci://acme.azurecr.io/fleet'],
  ['gcp', 'europe-docker.pkg.dev/acme/fleet'],
])('the provider %s opens %s', (provider, repository) => {
  expect(resolve({ engine: 'flux', source: { oci: { repository } }, provider }).problems).toEqual([]);
});

test('a cluster that is not managed is seen by selectors, and takes no instances', () => {
  const { clusters, view, problems } = resolve(undefined, { managed: false });
  expect([clusters.map(({ name }) => name), view.clusters().map(({ name }) => name), problems]).toEqual([
    ['hub'],
    ['a', 'hub'],
    [],
  ]);
  expect(resolve(undefined, { managed: false, instances: [echo.instance('x')] }).problems[0].message).toContain(
    'not managed',
  );
});
