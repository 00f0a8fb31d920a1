import type { Chart } from 'cdk8s';
import * as plus from 'cdk8s-plus-28';
import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';

const template = { image: 'app:1', port: 8080, args: ['serve'], replicas: 2, service: false } as const;

export function targetedByPlus(chart: Chart): void {
  const web = new TemplatedDeployment(chart, 'web', { template, resources: { requests: { cpu: '100m' } } });
  new plus.Service(chart, 'service', { selector: web, ports: [{ port: 8080 }] });
  new plus.NetworkPolicy(chart, 'policy', { selector: web, ingress: { rules: [{ peer: web }] } });
  new plus.HorizontalPodAutoscaler(chart, 'scaler', { target: web, maxReplicas: 5 });
}

export function referringToPlus(chart: Chart): void {
  const secret = plus.Secret.fromSecretName(chart, 'secret', 's');
  const configMap = new plus.ConfigMap(chart, 'config', { metadata: { name: 'c' } });
  new TemplatedDeployment(chart, 'web', {
    template,
    env: { A: secret.envValue('a'), B: { configMap, key: 'b' }, C: plus.EnvValue.fromValue('c'), D: null },
    envFrom: [secret, configMap, plus.Env.fromSecret(secret)],
    volumes: { s: { secret }, c: { configMap } },
    serviceAccount: new plus.ServiceAccount(chart, 'account', { metadata: { name: 'sa' } }),
    sidecars: [{ name: 'proxy', image: 'proxy:1', env: { A: { secret, key: 'a' } }, securityContext: null }],
    pod: { imagePullSecrets: [secret], securityContext: { runAsNonRoot: null } },
  });
}

export function refusedByTheCompiler(chart: Chart): void {
  // @ts-expect-error a misspelt setting
  new TemplatedDeployment(chart, 'a', { template, replica: 1 });
  // @ts-expect-error a mistyped Kubernetes field
  new TemplatedDeployment(chart, 'b', { template, pod: { hostNetwork: 'yes' } });
  // @ts-expect-error a misspelt reference
  new TemplatedDeployment(chart, 'c', { template, env: { A: { secretRef: { name: 's' } } } });
  // @ts-expect-error a sidecar with no name
  new TemplatedDeployment(chart, 'd', { template, sidecars: [{ image: 'proxy:1' }] });
}
