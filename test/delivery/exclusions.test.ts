import { defineCluster, defineFleet, defineTemplate, PlainObject } from 'cdk8s-fleet';
import { ARGO, built, FLUX } from './sync-fleet';

const endpoints = { apiVersion: 'v1', kind: 'Endpoints', metadata: { name: 'a' } };
const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'a' } };

function build(delivery, object) {
  const template = defineTemplate({ name: 'app', render: (scope) => void new PlainObject(scope, 'main', object) });
  const clusters = [defineCluster({ name: 'eu', delivery, instances: [template.instance('a')] })];
  return built(defineFleet({ name: 'acme', templates: [template], clusters })).files['eu/app/a.yaml'].objects[0].kind;
}

test('a kind that Argo CD would skip is an error, unless its settings were changed', () => {
  expect(() => build(ARGO, endpoints)).toThrow('stock settings exclude the kind Endpoints');
  expect(build({ ...ARGO, includedKinds: ['Endpoints'] }, endpoints)).toBe('Endpoints');
  expect(() => build({ ...ARGO, includedKinds: ['Lease'] }, lease)).toThrow('never applies the kind Lease');
  expect(build(FLUX, lease)).toBe('Lease');
});
