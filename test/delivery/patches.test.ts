import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { problemsOf } from '../../lib/core/errors';
import { ARGO, built, FLUX, GIT, web } from './sync-fleet';

const patch = (kind, spec, name?) => ({ target: { kind, name }, patch: { spec } });
const slow = (patches) => defineTemplate({ name: 'slow', delivery: { patches }, render() {} });

function fleetOf(delivery, clusters, template = slow([])) {
  return defineFleet({
    name: 'acme',
    templates: [web, template],
    delivery,
    placements: [{ instances: [template.instance('one')] }],
    clusters: Object.entries(clusters).map(([name, own]) => defineCluster({ name, delivery: own })),
  });
}

function specs(fleet, cluster) {
  const { objects } = built(fleet).files[`${cluster}/_fleet/sync.yaml`];
  return Object.fromEntries(objects.map(({ kind, metadata, spec }) => [`${kind} ${metadata.name}`, spec]));
}

function problems(fleet) {
  try {
    return built(fleet).problems;
  } catch (thrown) {
    return problemsOf(thrown);
  }
}

test("the fleet's patches come first, then a template's on its own units, and then the cluster's", () => {
  const ofFleet = [patch('Kustomization', { timeout: '1m', retryInterval: '1s' })];
  const template = slow([patch('Kustomization', { timeout: '2m', retryInterval: '2s' })]);
  const own = { patches: [patch('Kustomization', { retryInterval: '3s' }, 'acme.eu.slow.2-of-2')] };
  const fleet = fleetOf({ ...FLUX, split: { shards: 2 }, patches: ofFleet }, { eu: own, us: undefined }, template);
  expect(specs(fleet, 'eu')).toMatchObject({
    'Kustomization acme.eu.fleet.root': { timeout: '1m', retryInterval: '1s' },
    'Kustomization acme.eu.web.1-of-2': { timeout: '1m', retryInterval: '1s' },
    'Kustomization acme.eu.slow.1-of-2': { timeout: '2m', retryInterval: '2s' },
    'Kustomization acme.eu.slow.2-of-2': { timeout: '2m', retryInterval: '3s' },
  });
  expect(specs(fleet, 'us')['Kustomization acme.us.slow.2-of-2'].retryInterval).toBe('2s');
});

test("a fleet's patch needs to match on only one cluster, and a template's may be for another engine", () => {
  const limit = {
    target: { kind: 'Application' },
    patch: [{ op: 'add', path: '/spec/revisionHistoryLimit', value: 2 }],
  };
  const fleet = fleetOf({ ...FLUX, patches: [limit, patch('OCIRepository', { timeout: '2m' })] }, { eu: {}, us: ARGO });
  expect(specs(fleet, 'eu')['OCIRepository acme.eu'].timeout).toBe('2m');
  expect(specs(fleet, 'us')['Application acme.us'].revisionHistoryLimit).toBe(2);
  expect(problems(fleetOf(FLUX, { eu: {} }, slow([limit])))).toEqual([]);
});

test.each([
  [FLUX, patch('Kustomisation', {}), 'matches no sync object'],
  [FLUX, patch('Kustomization', { path: './other' }), 'cannot change spec.path'],
  [FLUX, patch('Kustomization', { deletionPolicy: null }), 'cannot change spec.deletionPolicy'],
  [FLUX, patch('Kustomization', { wiat: true }), 'no field spec.wiat'],
  [FLUX, { target: { kind: 'Kustomization' }, patch: { $patch: 'delete' } }, 'cannot delete'],
  [FLUX, { target: { kind: 'OCIRepository' }, patch: { metadata: { labels: null } } }, 'cannot change metadata.labels'],
  [FLUX, { target: { kind: 'OCIRepository' }, patch: [{ op: 'remove', path: '/spec/x' }] }, 'leads nowhere'],
  [ARGO, { target: { kind: 'Application' }, patch: { metadata: { finalizers: ['a/b'] } } }, 'metadata.finalizers'],
  [ARGO, { target: { kind: 'Application' }, patch: 'spec: {}' }, 'expected a map'],
])('a bad patch is one error, however many clusters have it (%#)', (delivery, bad, message) => {
  expect(problems(fleetOf({ ...delivery, patches: [bad] }, { eu: undefined, us: undefined }))).toMatchObject([
    {
      severity: 'error',
      message: expect.stringContaining(message),
      field: expect.stringMatching(/^delivery.patches\[0]/),
    },
  ]);
});

test("a template's patch is an error where it would reach other templates, or nothing", () => {
  const template = slow([patch('Kustomization', { timeout: '20m' })]);
  expect(problems(fleetOf(FLUX, { eu: { split: 'template' }, us: {} }, template))).toMatchObject([
    { message: expect.stringContaining('on the cluster "us"'), hint: expect.stringContaining("split: 'template'") },
  ]);
  const ofSource = slow([patch('OCIRepository', { timeout: '2m' })]);
  expect(problems(fleetOf(FLUX, { eu: { split: 'template' } }, ofSource))[0].message).toContain('matches no');
});

test('Flux gets its ServiceAccount, an interval for each kind, and the keys to verify with', () => {
  const delivery = {
    ...FLUX,
    serviceAccountName: 'applier',
    kustomizationInterval: '1h',
    verify: { secretRef: 'key' },
  };
  const fleet = fleetOf(delivery, {
    eu: {},
    dev: { verify: false },
    git: { source: GIT, verify: { secretRef: 'pgp' } },
  });
  expect(specs(fleet, 'eu')).toMatchObject({
    'OCIRepository acme.eu': { interval: '1m', verify: { provider: 'cosign', secretRef: { name: 'key' } } },
    'Kustomization acme.eu': { interval: '1h', retryInterval: '1m', serviceAccountName: 'applier' },
  });
  expect(specs(fleet, 'dev')['OCIRepository acme.dev']).not.toHaveProperty('verify');
  expect(specs(fleet, 'git')['GitRepository acme.git'].verify).toEqual({ mode: 'HEAD', secretRef: { name: 'pgp' } });
});
