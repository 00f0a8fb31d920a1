import { asStoredCrd } from '../../lib/kubernetes/stored-crd';
import { startCluster, type TestCluster } from './support';

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

test("a CRD's versions are written as the server stores them", async () => {
  const properties = {
    empty: { type: 'object', properties: {}, required: [], description: '', nullable: false, default: {} },
    required: { type: 'integer', minimum: 0, exclusiveMinimum: false, default: 0, enum: [0, 1], format: '' },
    list: { type: 'array', items: { type: 'string', pattern: '' }, minItems: 0, uniqueItems: false, default: [] },
    default: { type: 'object', additionalProperties: false, 'x-kubernetes-validations': [] },
    free: { 'x-kubernetes-preserve-unknown-fields': true, 'x-kubernetes-int-or-string': false, default: { a: '' } },
  };
  const version = {
    served: true,
    deprecated: false,
    subresources: { status: {} },
    additionalPrinterColumns: [{ name: 'A', type: 'string', jsonPath: '.a', priority: 0, description: '' }],
    schema: { openAPIV3Schema: { type: 'object', properties } },
  };
  const versions = ['v1', 'v2'].map((name) => ({ ...version, name, storage: name === 'v1' }));
  const crd = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'things.example.com' },
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind: 'Thing', plural: 'things' }, versions },
  };
  const { body } = await cluster.apply(crd, { dryRun: true });
  expect(body).toMatchObject({ kind: crd.kind });
  expect(body.spec.versions).not.toEqual(versions);
  expect(asStoredCrd(crd).spec.versions).toEqual(body.spec.versions);
});
