import { entries, gatedFleet } from './fleet';

const CHECK = ['check', '--base', 'base'];
const FLUX = "engine: 'flux', source: { oci: { repository: 'registry.example.com/fleet' } }";
const ARGO = "engine: 'argo', source: { git: { url: 'https://git.example.com/fleet.git' } }";
const withObjects = (...objects) => entries(1, { objects });

function statefulSet(policy, replicas = 2) {
  const labels = { app: 'db' };
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: 'db' },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'db', image: 'db:1' }] } },
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      persistentVolumeClaimRetentionPolicy: policy,
    },
  };
}

describe('data loss', () => {
  test.each(['2026-01-31', '1970-01-01'])('a deadline of %s that the baseline lacks approves nothing', async (date) => {
    const fleet = await gatedFleet({ 'prod/t': entries(60, { claim: true }) });
    fleet.set({ 'prod/t': entries(60, { claim: true }, { expiresAt: date }) });
    expect(await fleet.refuses('synth')).toContain("--allow-data-loss 'prod/t/*'");
    await fleet.refuses('expire');
    await fleet.refuses('synth', '--allow-delete', '**');
  });

  test('a command that names an instance may remove it, but not its data', async () => {
    const fleet = await gatedFleet({ 'prod/t': entries(2, { claim: true }), 'dev/t': [] });
    expect(await fleet.refuses('remove', 'prod/t/i0')).toContain("--allow-data-loss 'prod/t/i0'");
    await fleet.refuses('move', 'prod/t/i0', 'dev');
    const printed = await fleet.passes('move', 'prod/t/i0', 'dev', '--allow-data-loss', 'prod/t/i0');
    fleet.project.commit(`Move\n\n${printed.split('\n').at(-2)}`);
    await fleet.passes(...CHECK);
  });

  test('the approval for a renamed ConfigMap lets nothing else go', async () => {
    const fleet = await gatedFleet({ 'prod/t': entries(40, { claim: true }) });
    fleet.set({ 'prod/t': entries(40, { claim: true, config: 'settings' }) });
    expect(await fleet.refuses('synth')).toContain('Allow-Delete: prod/t/*:ConfigMap\n');
    await fleet.passes('synth', '--dry-run', '--allow-delete', 'prod/t/*:ConfigMap');
    fleet.set({ 'prod/t': entries(2, { claim: true, config: 'settings' }) });
    await fleet.force('Rename\n\nAllow-Delete: prod/t/*:ConfigMap');
    expect(await fleet.refuses(...CHECK)).toContain('Allow-Data-Loss: prod/t/*');
  });

  test.each([
    ['is removed', { whenDeleted: 'Delete' }, []],
    ['goes to 0', { whenScaled: 'Delete' }, [statefulSet({ whenScaled: 'Delete' }, 0)]],
  ])('a StatefulSet that deletes its claims %s', async (_, policy, after) => {
    const fleet = await gatedFleet({ 'prod/t': withObjects(statefulSet(policy)) });
    fleet.set({ 'prod/t': withObjects(...after) });
    expect(await fleet.refuses('synth')).toContain("--allow-data-loss 'prod/t/i0:StatefulSet'");
    expect(await fleet.passes('plan')).toMatch(
      /Hazard \(data-loss\)[\s\S]*Gate: refuses|Gate: refuses[\s\S]*\(data-loss\)/,
    );
    await fleet.passes('synth', '--allow-data-loss', 'prod/t/i0:StatefulSet');
  });

  test('an expiry does not approve what a CRD takes along from others', async () => {
    const schema = { openAPIV3Schema: { type: 'object' } };
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'widgets.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      },
    };
    const widget = (name) => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name } });
    const users = entries(20).map(({ name }) => ({ name, values: { objects: [widget(name)] } }));
    const owner = entries(1, { objects: [crd] }, { expiresAt: '2100-01-01' });
    const fleet = await gatedFleet({ 'prod/other': owner, 'prod/t': users });
    const { code, stderr } = await fleet.cli(['expire'], { FLEET_NOW: '2100-01-02T00:00:00Z' });
    expect({ code, stderr }).toMatchObject({ code: 3, stderr: expect.stringContaining("--allow-data-loss 'prod/t/*") });
  });

  test('a hand-written claim is protected under a git source too', async () => {
    const spec = 'spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }';
    const metadata =
      '{ name: db, namespace: t, annotations: { argocd.argoproj.io/sync-options: ServerSideApply=true } }';
    const claim = `apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: ${metadata}\n${spec}\n`;
    const fleet = await gatedFleet({ 'prod/t': entries(1) }, `delivery: { ${ARGO} }`, { 'dist/prod/db.yaml': claim });
    fleet.project.remove('dist/prod/db.yaml');
    expect(await fleet.refuses('synth')).toContain("--allow-data-loss 'prod/_fleet/db'");
    fleet.project.commit();
    await fleet.refuses(...CHECK);
  });
});

describe('trailers', () => {
  const two = () => gatedFleet({ 'dev/t': entries(8), 'prod/t': entries(8) });

  test('a word that is no glob of the fleet voids its line, and the refusal says so', async () => {
    const fleet = await two();
    fleet.set({ 'prod/t': [] });
    await fleet.force('Tidy\n\nAllow-Delete: dev/t/i1 (nothing in prod is touched)');
    expect(await fleet.refuses(...CHECK)).toContain('approves nothing, because "(nothing" is no id glob');
    fleet.project.commit('Tidy\n\nAllow-Delete: nothing in prod');
    await fleet.refuses(...CHECK);
  });

  test('one covers only the change of its own commit, and an empty commit covers those before it', async () => {
    const fleet = await two();
    fleet.set({ 'dev/t': entries(1) });
    await fleet.force('Shrink dev\n\nAllow-Delete: */t/*');
    await fleet.passes(...CHECK);
    fleet.set({ 'prod/t': entries(1) });
    await fleet.force('Something else');
    expect(await fleet.refuses(...CHECK)).toContain("covers only that commit's own change");
    fleet.project.commit('Approve\n\nAllow-Delete: prod/t/*');
    await fleet.passes(...CHECK);
  });

  test('one that is written ahead does not cover later edits of the sources', async () => {
    const fleet = await two();
    fleet.project.commit('Ahead\n\nAllow-Delete: **');
    fleet.set({ 'prod/t': entries(1) });
    await fleet.refuses('synth');
    await fleet.force();
    await fleet.refuses(...CHECK);
  });

  test('one survives git merge --squash, a list of subjects, and quotes', async () => {
    const fleet = await two();
    const { project } = fleet;
    project.git('switch', '--quiet', '--create', 'shrink');
    fleet.set({ 'dev/t': entries(1) });
    await fleet.force('Shrink dev\n\nAllow-Delete: dev/t/*');
    project.git('switch', '--quiet', 'main');
    project.git('merge', '--quiet', '--squash', 'shrink');
    project.git('commit', '--quiet', '--no-edit');
    await fleet.passes(...CHECK);
    project.git('commit', '--quiet', '--amend', '-m', 'Shrink (#1)\n\n* Shrink dev\n\n* Allow-Delete: `dev/t/*`');
    await fleet.passes(...CHECK);
    project.git('commit', '--quiet', '--amend', '-m', 'Shrink\n\nIt would need Allow-Delete: dev/t/*');
    await fleet.refuses(...CHECK);
  });

  test('one on a merged branch still counts', async () => {
    const fleet = await two();
    const { project } = fleet;
    project.git('switch', '--quiet', '--create', 'shrink');
    fleet.set({ 'dev/t': entries(1) });
    await fleet.force('Shrink dev\n\nAllow-Delete: dev/t/*');
    project.git('switch', '--quiet', 'main');
    fleet.set({ 'prod/t': entries(9) });
    await fleet.force();
    project.git('merge', '--quiet', '--no-edit', 'shrink');
    await fleet.passes(...CHECK);
  });
});

describe('the limits are those of the whole fleet', () => {
  test('a misspelt placement takes one instance from each of many clusters', async () => {
    const lists = Object.fromEntries(entries(12).map(({ name }) => [`prod-${name}/other`, entries(2)]));
    const fleet = await gatedFleet(lists, "placements: [{ where: 'env=prod', instances: [t.instance('agent', {})] }]");
    fleet.project.edit('clusters/index.ts', 'env=prod', 'env=prd');
    expect(await fleet.refuses('synth')).toContain('12 instances of 12 of "t" in the fleet');
  });

  test('a narrowed run counts the removals of the clusters that it leaves out', async () => {
    const fleet = await gatedFleet({ 'a/t': entries(30), 'b/t': entries(30) }, 'guard: { maxTotal: 5 }');
    fleet.set({ 'a/t': entries(27) });
    await fleet.passes('synth', '--cluster', 'a', '--dry-run');
    fleet.set({ 'b/t': entries(27) });
    for (const cluster of ['a', 'b']) {
      expect(await fleet.refuses('synth', '--cluster', cluster)).toContain('more than 5 in all');
      await fleet.refuses(...CHECK, '--cluster', cluster);
    }
  });

  test('a split fleet that is renamed cannot lose an instance in the same change', async () => {
    const fleet = await gatedFleet({ 'prod/t': entries(8) }, `delivery: { ${FLUX}, split: 'template' }`);
    fleet.project.edit('clusters/index.ts', "'acme'", "'other'");
    await fleet.passes('synth', '--dry-run');
    fleet.set({ 'prod/t': entries(7) });
    expect(await fleet.refuses('synth')).toContain('may be left running');
  });
});

describe('an update that the server refuses', () => {
  test('needs its own approval in every command', async () => {
    const fleet = await gatedFleet({ 'prod/t': entries(1, { selector: 'a' }) });
    fleet.set({ 'prod/t': entries(1, { selector: 'b' }) });
    expect(await fleet.refuses('synth', '--allow-data-loss', '**')).toContain("--allow-hazard 'prod/t/i0:Deployment'");
    expect(await fleet.cli(['synth'], { FLEET_ALLOW_HAZARD: 'prod/t/i0:Deployment' })).toMatchObject({ code: 0 });
    fleet.project.commit();
    await fleet.refuses(...CHECK);
  });

  const force = { 'kustomize.toolkit.fluxcd.io/force': 'enabled' };
  const replace = { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' };
  test.each([
    [FLUX, force, 0],
    [FLUX, replace, 3],
    [ARGO, replace, 0],
    [ARGO, force, 3],
  ])('passes only if its own engine recreates the object (%s, %j)', async (delivery, annotations, code) => {
    const config = (text) => {
      const metadata = { name: 'fixed', annotations };
      return withObjects({ apiVersion: 'v1', kind: 'ConfigMap', metadata, immutable: true, data: { text } });
    };
    const fleet = await gatedFleet({ 'prod/t': config('a') }, `delivery: { ${delivery} }`);
    fleet.set({ 'prod/t': config('b') });
    expect(await fleet.cli(['synth'])).toMatchObject({ code });
  });

  test("passes if Flux's Kustomization has force, but recreating a claim is data loss", async () => {
    const patches = "patches: [{ target: { kind: 'Kustomization' }, patch: { spec: { force: true } } }]";
    const claim = (storageClassName) => ({
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'data' },
      spec: { ...statefulSet({}).spec.volumeClaimTemplates[0].spec, storageClassName },
    });
    const list = (selector, name) => entries(1, { selector, objects: [claim(name)] });
    const fleet = await gatedFleet(
      { 'prod/t': list('a', 'slow') },
      `delivery: { ${FLUX}, split: 'template', ${patches} }`,
    );
    fleet.set({ 'prod/t': list('b', 'slow') });
    await fleet.passes('synth');
    fleet.set({ 'prod/t': list('b', 'fast') });
    expect(await fleet.refuses('synth')).toContain("--allow-data-loss 'prod/t/i0:PersistentVolumeClaim'");
  });
});

test('a hand-written object that cannot be applied is refused when it is new or changed', async () => {
  const file = 'dist/prod/extra/mine.yaml';
  const yaml = (...objects) => ({ [file]: objects.map((object) => JSON.stringify(object)).join('\n---\n') });
  const old = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'old' } };
  const metadata = { name: 'new', namespace: 't' };
  const fleet = await gatedFleet({ 'prod/t': entries(1) }, '', yaml(old));
  fleet.project.write(
    yaml(
      old,
      { apiVersion: 'networking.k8.io/v1', kind: 'Ingress', metadata },
      { ...old, metadata, data: { a: 1 } },
      { ...old, metadata: { name: 'b' } },
    ),
  );
  const refusal = await fleet.refuses('synth');
  for (const text of ['networking.k8s.io', 'data.a', 'ConfigMap/b: metadata.namespace'])
    expect(refusal).toContain(text);
  expect(refusal).not.toContain('ConfigMap/old');
  await fleet.passes('synth', '--dry-run', '--allow-hazard', 'prod/_fleet/extra-mine');
  fleet.project.write(
    yaml(old, { ...old, metadata }, { apiVersion: 'acme.io/v1', kind: 'Widget', metadata: { name: 'w' } }),
  );
  await fleet.passes('synth');
  fleet.project.commit();
  fleet.project.write({ 'dist/prod/extra/more.yaml': JSON.stringify({ ...old, metadata: { name: 'c' } }) });
  expect(await fleet.refuses('synth')).toContain('ConfigMap/c');
});

test('a hand-written Secret is refused until it is encrypted, and its data is not shown', async () => {
  const fleet = await gatedFleet({ 'prod/t': entries(1) });
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 't' } };
  const write = (more) => fleet.project.write({ 'dist/prod/db.yaml': JSON.stringify({ ...secret, ...more }) });
  write({ stringData: { password: 'walrus' } });
  const shown = (await fleet.refuses('synth')) + (await fleet.passes('plan'));
  expect(shown).toMatch(/--allow-hazard 'prod\/_fleet\/db:Secret'[\s\S]*Hazard \(plain-secret\)/);
  expect(shown).not.toContain('walrus');
  write({
    stringData: { password: 'ENC[AES256_GCM,data:x]' },
    sops: { mac: 'ENC[AES256_GCM,data:y]', version: '3.9.0' },
  });
  await fleet.passes('synth');
});
