import * as path from 'node:path';
import * as plus from 'cdk8s-plus-28';
import ts from 'typescript';
import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';
import { image, newChart, problemsOf, view } from './support';
import { otherWorkloads, referringToPlus, targetedByPlus } from './typed-usage';

const matchLabels = { 'cdk8s-fleet/deployment': 'web' };

test('a Service, a NetworkPolicy and an autoscaler can target it', () => {
  const chart = newChart({ namespace: 'apps' });
  targetedByPlus(chart);
  const { one, deployment } = view(chart);
  expect(one('Service').spec.selector).toEqual(matchLabels);
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': 'apps' } };
  expect(one('NetworkPolicy').spec).toMatchObject({
    podSelector: { matchLabels },
    ingress: [{ from: [{ podSelector: { matchLabels }, namespaceSelector }] }],
  });
  expect(one('HorizontalPodAutoscaler').spec.scaleTargetRef).toMatchObject({ kind: 'Deployment', name: 'web' });
  expect(deployment.spec).not.toHaveProperty('replicas');
});

test('allowTo opens only its ports', () => {
  const chart = newChart();
  const web = new TemplatedDeployment(chart, 'web', { image, port: 8080 });
  new plus.Pod(chart, 'client', { containers: [{ image }] }).connections.allowTo(web);
  const { spec } = view(chart)
    .all('NetworkPolicy')
    .find((policy) => policy.spec.egress);
  expect(spec.egress[0].ports).toEqual([{ port: 8080, protocol: 'TCP' }]);
});

test('it takes Secrets, ConfigMaps and ServiceAccounts as references', () => {
  const chart = newChart();
  referringToPlus(chart);
  const { main, pod } = view(chart);
  expect(main.env).toEqual([
    { name: 'A', valueFrom: { secretKeyRef: { name: 's', key: 'a' } } },
    { name: 'B', valueFrom: { configMapKeyRef: { name: 'c', key: 'b' } } },
    { name: 'C', value: 'c' },
  ]);
  expect(main.envFrom).toEqual([
    { secretRef: { name: 's' } },
    { configMapRef: { name: 'c' } },
    { secretRef: { name: 's' } },
  ]);
  expect(pod).toMatchObject({
    serviceAccountName: 'sa',
    imagePullSecrets: [{ name: 's' }],
    volumes: [{ secret: { secretName: 's' } }, { configMap: { name: 'c' } }],
  });
});

test('a construct of the wrong kind is refused', () => {
  const secret = new plus.ConfigMap(newChart(), 'config');
  expect(problemsOf({ env: { A: { secret, key: 'a' } } })).toMatchObject([{ field: 'env.A.secret' }]);
});

test('an Ingress takes the Service, and the other workloads are targets, peers and subjects', () => {
  const chart = newChart({ namespace: 'shop' });
  otherWorkloads(chart);
  const { one } = view(chart);
  expect(one('Ingress').spec.rules[0].http.paths[0].backend).toEqual({
    service: { name: 'web', port: { number: 80 } },
  });
  expect(one('HorizontalPodAutoscaler').spec.scaleTargetRef).toEqual({
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    name: 'db',
  });
  expect(one('StatefulSet').spec.replicas).toBeUndefined();
  expect(one('NetworkPolicy').spec.podSelector).toEqual(one('StatefulSet').spec.selector);
  const { labels } = one('CronJob').spec.jobTemplate.spec.template.metadata;
  expect(one('NetworkPolicy').spec.ingress[0].from[0].podSelector).toEqual({ matchLabels: labels });
  expect(one('RoleBinding').subjects).toEqual([{ kind: 'ServiceAccount', name: 'backup', namespace: 'shop' }]);
});

describe('the compiler', () => {
  const files = ['typed-usage.ts', 'wrong-usage.ts', 'typed-templates.ts'].map((name) => path.join(__dirname, name));
  const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, types: [] };
  const program = ts.createProgram(files, options);
  const errorsIn = (file) =>
    program
      .getSemanticDiagnostics(program.getSourceFile(file))
      .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));

  test('accepts these uses, and refuses wrong settings', () => {
    expect(errorsIn(files[0])).toEqual([]);
  });

  test('knows the types of facts, outputs and included values', () => {
    expect(errorsIn(files[2])).toEqual([]);
  });

  test('gives short errors', () => {
    const errors = errorsIn(files[1]);
    expect(errors).toHaveLength(9);
    expect(errors.filter((text) => text.length > 250 || text.includes('more ...'))).toEqual([]);
  });
});
