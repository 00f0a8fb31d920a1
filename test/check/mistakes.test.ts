import { ApiObject } from 'cdk8s';
import { echoTemplate, fleetOf, problemsOf } from '../build-fleet';

const labels = { app: 'a' };
const workload = (kind, container = {}, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind,
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'a:1', ...container }] } },
    ...spec,
  },
});
const schema = { type: 'object', properties: { spec: { type: 'object' } } };
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [{ name: 'v1', schema: { openAPIV3Schema: schema } }],
  },
};

test.each([
  ['does not fit in 32 bits', workload('Deployment', {}, { replicas: 2 ** 32 + 1 })],
  ['as 0', workload('Deployment', { resources: { limits: { memory: 'Gi' } } })],
  ['has white space around it', workload('Deployment', { image: 'a:1\n' })],
  ['Main', workload('StatefulSet', { name: 'Main' }, { serviceName: 'a' })],
  ['drops the unknown field', { apiVersion: 'example.com/v1', kind: 'Widget', spec: { size: 1 } }],
])('what the server accepts and nobody can have meant is an error: %s', (words, object) => {
  const template = echoTemplate({ render: (scope) => void new ApiObject(scope, 'main', object) });
  const fleet = fleetOf(template, [template.instance('a')], { crds: [crd] }, { kubernetesVersion: '1.33' });
  expect(problemsOf(fleet)).toMatchObject([{ severity: 'error', message: expect.stringContaining(words) }]);
});
