import { defineTemplate, PlainObject, synthFleet } from 'cdk8s-fleet';
import { parse } from 'yaml';
import { KEEP_ANNOTATIONS } from '../../lib/delivery';
import { planProject } from '../../lib/features/plan/plan';
import { problemsOf } from '../build-fleet';
import { project, refusal } from '../output/support';
import { ARGO, built, FLUX, job, syncFleet, web, webs } from './sync-fleet';

const configMap = (fields) => ({ apiVersion: 'v1', kind: 'ConfigMap', ...fields });
const SOPS = { apiVersion: 'v1', kind: 'Secret', data: { a: 'ENC[x]' }, sops: { mac: 'ENC[y]' } };
const LOCAL = configMap({ metadata: { annotations: { 'config.kubernetes.io/local-config': 'true' } } });

describe('what an engine would drop or change', () => {
  test.each([
    ['cannot decrypt', { extra: SOPS }, ARGO, false],
    ['not set to decrypt', { extra: SOPS }, FLUX, { ...FLUX, decryption: {} }],
    ['leaves out', { extra: LOCAL }, FLUX, ARGO],
    ['kustomize', { text: 'a\x85b' }, FLUX, ARGO],
    ['kustomize', { extra: { apiVersion: 'example.com/v1', kind: 'Thing', spec: [{ '<<': 1 }] } }, FLUX, ARGO],
  ])('"%s" is an error under that delivery alone (%#)', (message, values, refusing, accepting) => {
    const instances = [web.instance('a', { values })];
    expect(problemsOf(syncFleet(refusing, instances)).filter(({ severity }) => severity === 'error')).toMatchObject([
      { instance: 'eu/web/a', line: expect.any(Number), message: expect.stringContaining(message) },
    ]);
    expect(built(syncFleet(accepting, instances)).files['eu/web/a.yaml']).toBeDefined();
  });
});

test('no file holds the text that makes Argo CD skip it, though a value does', () => {
  const text = 'a\n# +argocd:skip-file-rendering\n';
  const file = built(syncFleet(ARGO, webs(1, { text }))).files['eu/web/w0.yaml'];
  expect(file.text).not.toContain('+argocd:skip-file-rendering');
  expect(parse(file.text).data).toEqual({ text });
});

test('an object that was saved from a cluster loses what would fail a server-side apply', () => {
  const metadata = {
    name: 'saved',
    uid: 'a1',
    resourceVersion: '12',
    generation: 3,
    managedFields: [{ manager: 'a' }],
  };
  const { files } = built(syncFleet(FLUX, webs(1, { count: 0, extra: configMap({ metadata }) })));
  expect(Object.keys(parse(files['eu/web/w0.yaml'].text).metadata).sort()).toEqual(['labels', 'name', 'namespace']);
});

describe('a unit that is too large', () => {
  const splitIn = ({ hint }) => ({ shards: Number(/shards: (\d+)/.exec(hint)[1]) });

  test('5,000 objects under Argo CD are a warning, and the split that it names works', () => {
    const instances = webs(1000, { count: 5 });
    const { problems } = built(syncFleet(ARGO, instances));
    expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining('5,002 objects') }]);
    expect(built(syncFleet({ ...ARGO, split: splitIn(problems[0]) }, instances)).problems).toEqual([]);
  });

  test('over 3,000 objects under Flux are an error, and the split that it names works', () => {
    const instances = webs(601, { count: 5 });
    const problems = problemsOf(syncFleet(FLUX, instances));
    expect(problems).toMatchObject([
      { severity: 'error', message: expect.stringMatching(/3,008 objects.*too long to build/) },
    ]);
    expect(built(syncFleet({ ...FLUX, split: splitIn(problems[0]) }, instances)).problems).toEqual([]);
  });

  test('over 10,000,000 bytes under Argo CD are an error', () => {
    const instances = webs(12, { count: 10, text: 'é'.repeat(45_000) });
    const problems = problemsOf(syncFleet({ ...ARGO, split: 'template' }, instances));
    expect(problems).toMatchObject([{ message: expect.stringMatching(/^eu\/web\/ has 1\d,\d+,\d+ bytes/) }]);
    expect(built(syncFleet({ ...ARGO, split: splitIn(problems[0]) }, instances)).problems).toEqual([]);
  });

  test("Flux's inventory must fit in one object", () => {
    const long = (letter) => [letter.repeat(60), letter.repeat(60), letter.repeat(60), letter.repeat(60)].join('.');
    const extra = (n) => ({ apiVersion: `${long('g')}/v1`, kind: 'Thing', metadata: { name: `${long('n')}${n}` } });
    const named = (template) =>
      Array.from({ length: 1400 }, (_, n) =>
        template.instance(`i${n}`, { namespace: template.name.repeat(21), values: { count: 0, extra: extra(n) } }),
      );
    const instances = [...named(web), ...named(job)];
    const errors = problemsOf(syncFleet(FLUX, instances)).filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject([
      { message: expect.stringContaining('inventory'), hint: expect.stringContaining("split: 'template'") },
    ]);
  });

  test('no split is named where none helps', () => {
    const { problems } = built(syncFleet(ARGO, webs(1, { count: 3001 })));
    expect(problems).toMatchObject([{ hint: expect.stringContaining('No split helps') }]);
  });
});

describe('more namespaces than one Flux Kustomization can hold', () => {
  const tenants = (amount, split, namespacePolicy = 'keep') => {
    const tenant = defineTemplate({
      name: 'tenant',
      namespace: ({ name }) => name,
      namespacePolicy,
      render: (scope) => void new PlainObject(scope, 'main', configMap({ metadata: { name: 'a' } })),
    });
    const instances = Array.from({ length: amount }, (_, n) => tenant.instance(`t${n}`));
    return syncFleet({ ...FLUX, split }, instances, { templates: [tenant] });
  };

  test('get units of their own, for which the others wait', () => {
    expect(problemsOf(tenants(3001, undefined))).toMatchObject([{ hint: expect.stringContaining('shards: 2') }]);
    const { files, problems } = built(tenants(3001, { shards: 2 }));
    const [, root, ...units] = files['eu/_fleet/sync.yaml'].objects;
    const namespacesOf = ({ spec }) =>
      Object.keys(files).filter((path) => path.startsWith(`eu/${spec.path.slice(2)}/namespace-`)).length;
    const holders = units.filter(namespacesOf);
    expect([problems, namespacesOf(root), holders.length]).toEqual([[], 0, 16]);
    expect(holders.reduce((sum, unit) => sum + namespacesOf(unit), 0)).toBe(3001);
    expect(units.at(-1).spec.dependsOn).toEqual([root, ...holders].map(({ metadata: { name } }) => ({ name })));
  });

  test('stay in the root if it would prune them, with a warning', () => {
    const { files, problems } = built(tenants(3001, { shards: 2 }, 'prune'));
    expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining('eu/_fleet/ has') }]);
    expect(Object.keys(files).filter((path) => path.startsWith('eu/_fleet/namespace-'))).toHaveLength(3001);
  });
});

describe('the gate and the plan', () => {
  function start(split, instances = undefined) {
    const { root } = project();
    const fleet = (split, instances, props = {}) => syncFleet({ ...FLUX, split }, instances, { root, ...props });
    synthFleet(fleet(split, instances));
    return { root, fleet };
  }

  test('a change of split or of the name removes nothing and is no hazard', () => {
    const { root, fleet } = start(undefined);
    for (const [split, name] of [['template'], [{ shards: 4 }], [{ shards: 2 }], [{ shards: 2 }, 'b'], [undefined]]) {
      const next = fleet(split, undefined, { name: name ?? 'acme' });
      expect(planProject({ fleet: next, root }, {})).toMatchObject({
        added: [],
        removed: [],
        hazards: [],
        restarts: 0,
      });
      expect(synthFleet(next)).toMatchObject({ added: [], removed: [] });
    }
  });

  test('a protected object can go together with its unit', () => {
    const extra = configMap({ metadata: { annotations: KEEP_ANNOTATIONS } });
    const { fleet } = start('template', [...webs(6), job.instance('j', { values: { count: 0, extra } })]);
    expect(synthFleet(fleet({ shards: 2 }, webs(6))).removed).toEqual(['eu/job/j']);
  });

  test('markers do not hide that a cluster is emptied', () => {
    const { fleet } = start('template', webs(1));
    expect(refusal(() => synthFleet(fleet('template', [])))).toContain('would be emptied');
  });

  test('an instance cannot silently go together with its unit', () => {
    const { root, fleet } = start('template');
    for (const next of [fleet('template', webs(6), { templates: [web] }), fleet({ shards: 2 }, webs(6))]) {
      expect(refusal(() => synthFleet(next))).toMatch(/eu\/job\/j: .* left running/);
      const { removals } = planProject({ fleet: next, root }, {});
      expect(removals).toContainEqual(expect.objectContaining({ instance: 'eu/job/j', fate: 'unpruned' }));
    }
    expect(synthFleet(fleet('template', webs(6))).removed).toEqual(['eu/job/j']);
    expect(synthFleet(fleet('template', webs(6), { templates: [web] })).shared.removed).toEqual([
      'eu/_fleet/marker.job',
    ]);
  });

  test('a volume claim moves to another unit only if it is protected', () => {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const holding = (template, annotations = {}) => {
      const extra = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data', annotations }, spec };
      return [template.instance('a', { namespace: 'apps', values: { extra } })];
    };
    const { fleet } = start('template', holding(web));
    expect(refusal(() => synthFleet(fleet('template', holding(job))))).toContain(
      "--allow-data-loss 'eu/job/a:PersistentVolumeClaim'",
    );
    synthFleet(fleet('template', holding(web, KEEP_ANNOTATIONS)));
    expect(synthFleet(fleet('template', holding(job, KEEP_ANNOTATIONS))).added).toEqual(['eu/job/a']);
    expect(synthFleet(start(undefined, holding(web)).fleet(undefined, holding(job))).added).toEqual(['eu/job/a']);
  });
});
