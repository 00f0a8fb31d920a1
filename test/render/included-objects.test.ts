import { defineTemplate, Manifests } from 'cdk8s-fleet';
import { readOutputObjects } from '../../lib/formats/output-reader';
import { filesOf, fleetOf, problemsOf } from '../build-fleet';
import { tempProject } from '../support';

const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';
const KEPT = {
  [SYNC_OPTIONS]: 'Prune=false,Delete=false',
  [COMPARE_OPTIONS]: 'IgnoreExtraneous',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

/** An instance for each text, which it includes as a manifest. */
function fleetWith(texts: Record<string, string>, props = {}) {
  const template = defineTemplate({
    name: 'app',
    render: (scope, { file, name }) => void new Manifests(scope, 'main', { path: file(`${name}.yaml`) }),
  });
  const files = Object.entries(texts).map(([name, text]) => [`apps/app/${name}.yaml`, text]);
  const instances = Object.keys(texts).map((name) => template.instance(name));
  return fleetOf(template, instances, { root: tempProject(Object.fromEntries(files)).root, ...props });
}

const objectsOf = (text, props?) =>
  readOutputObjects(filesOf(fleetWith({ a: text }, props))['one/app/a'].text, 'a.yaml');

const account = (annotations) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a', annotations } });

const job = (metadata = '', spec = '') => `apiVersion: batch/v1
kind: Job
metadata: { name: a, ${metadata} }
spec:
  ttlSecondsAfterFinished: 5
  template:
    metadata: { annotations: { note: } }
    spec: { restartPolicy: Never, containers: [{ name: a, image: 'a:1' }] }
  ${spec}
`;

const crd = (fields = '', chart = '') => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com, annotations: { ${chart && `cdk8s-fleet/chart: ${chart}`} } }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, properties: { spec: { type: object, properties: { ${fields} } } } } }
`;
const widget = (spec) => `---\napiVersion: example.com/v1\nkind: Widget\nmetadata: { name: a }\nspec: ${spec}\n`;

test.each([
  [{ 'helm.sh/resource-policy': 'keep' }, KEPT],
  [
    { 'helm.sh/resource-policy': 'keep', [SYNC_OPTIONS]: 'Prune=confirm,Validate=false' },
    { ...KEPT, [SYNC_OPTIONS]: 'Validate=false,Prune=false,Delete=false' },
  ],
  [{ [SYNC_OPTIONS]: 'Prune=false' }, { [SYNC_OPTIONS]: KEPT[SYNC_OPTIONS], [COMPARE_OPTIONS]: 'IgnoreExtraneous' }],
  [{ 'helm.sh/resource-policy': 'delete' }, {}],
])('protects an object with %j', (given, added) => {
  expect(objectsOf(account(given))[0].metadata.annotations).toEqual({ ...given, ...added });
});

test.each([
  ['argo', '', undefined],
  ['flux', '', undefined],
  ['argo', 'annotations: { argocd.argoproj.io/hook: Sync }', 5],
  ['flux', 'annotations: { argocd.argoproj.io/hook: Sync }', undefined],
])('a Job keeps its TTL only if %s would not make it again (%s)', (engine, metadata, ttl) => {
  const delivery = { engine, split: 'template', source: { git: { url: 'https://example.com/fleet.git' } } };
  expect(objectsOf(job(metadata), { delivery })[0].spec.ttlSecondsAfterFinished).toBe(ttl);
});

test('a null in a map of texts is an empty text', () => {
  const [{ metadata, spec }] = objectsOf(job('labels: { a: }, annotations: { b: ~ }'));
  expect([metadata.labels.a, metadata.annotations.b, spec.template.metadata.annotations.note]).toEqual(['', '', '']);
});

test('a custom resource loses the nulls that its CRD has no place for', () => {
  const fields = `a: { type: string }, b: { type: string, nullable: true },
        c: { type: object, x-kubernetes-preserve-unknown-fields: true }`;
  expect(objectsOf(crd(fields) + widget('{ a: ~, b: ~, c: { d: ~ } }'))[1].spec).toEqual({ b: null, c: { d: null } });
});

test('an integer above 2^53 is written exactly', () => {
  const big = '9007199254740993';
  const text = `${crd("a: { type: integer, minimum: 1, x-kubernetes-validations: [{ rule: 'self % 2 == 1' }] }")}${widget(`{ a: ${big} }`)}---\n${job('', `activeDeadlineSeconds: ${big}`)}`;
  const [, custom, builtIn] = objectsOf(text);
  expect([custom.spec.a, builtIn.spec.activeDeadlineSeconds].map(String)).toEqual([big, big]);
  const below = crd('a: { type: integer, maximum: 5 }') + widget(`{ a: ${big} }`);
  expect(problemsOf(fleetWith({ a: below }))).toMatchObject([{ message: `${big} is too large` }]);
});

describe('a CRD that several instances render', () => {
  const holders = (texts) =>
    Object.values(filesOf(fleetWith(texts))).flatMap(({ id, objects }) =>
      objects.filter(({ kind }) => kind.startsWith('Custom')).map(({ metadata }) => [id, metadata.annotations]),
    );

  test('is there once, and protected so that it can move', () => {
    expect(holders({ a: crd(), b: crd(), c: crd() })).toEqual([['one/app/a', expect.objectContaining(KEPT)]]);
  });

  test("is the newest chart's", () => {
    const texts = { a: crd('', 'op@1.9.0'), b: crd('a: { type: string }', 'op@v1.10.0'), c: crd('', 'op@1.10.0-rc.1') };
    expect(holders(texts).map(([id]) => id)).toEqual(['one/app/b']);
  });

  test('is an error if the copies differ and none is newer', () => {
    const texts = { a: crd('', 'one@1.0.0'), b: crd('a: { type: string }', 'other@2.0.0') };
    expect(problemsOf(fleetWith(texts))).toMatchObject([
      { instance: 'one/app/b', message: 'one/app/a renders this CRD too, with another spec' },
    ]);
  });
});
