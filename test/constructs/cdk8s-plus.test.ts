import * as path from 'node:path';
import * as plus from 'cdk8s-plus-28';
import ts from 'typescript';
import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';
import { image, newChart, problemsOf, view } from './support';
import { referringToPlus, targetedByPlus } from './typed-usage';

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

test('the compiler accepts these uses, and refuses wrong settings', () => {
  const file = path.join(__dirname, 'typed-usage.ts');
  const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, types: [] };
  const program = ts.createProgram([file], options);
  const diagnostics = program.getSemanticDiagnostics(program.getSourceFile(file));
  expect(diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'))).toEqual([]);
});
