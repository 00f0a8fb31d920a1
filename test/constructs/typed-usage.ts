import type { Chart } from 'cdk8s';
import * as plus from 'cdk8s-plus-28';
import { TemplatedCronJob, TemplatedDeployment, TemplatedStatefulSet } from '../../lib';

const template = { image: 'app:1', port: 8080, args: ['serve'], replicas: 2, service: false } as const;

export function targetedByPlus(chart: Chart): void {
  const web = new TemplatedDeployment(chart, 'web', { template, resources: { requests: { cpu: '100m' } } });
  new plus.Service(chart, 'service', { selector: web, ports: [{ port: 8080 }] });
  new plus.NetworkPolicy(chart, 'policy', { selector: web, ingress: { rules: [{ peer: web }] } });
  new plus.HorizontalPodAutoscaler(chart, 'scaler', { target: web, maxReplicas: 5 });
}

export function otherWorkloads(chart: Chart): void {
  const web = new TemplatedDeployment(chart, 'web', { template, service: { port: 80 } });
  new plus.Ingress(chart, 'ingress').addRule('/', plus.IngressBackend.fromService(web.toService()));
  const db = new TemplatedStatefulSet(chart, 'db', {
    template,
    resources: { requests: { cpu: '100m' } },
    volumeClaims: { data: { storage: '1Gi', mountPath: '/data' } },
  });
  new plus.HorizontalPodAutoscaler(chart, 'db-scaler', { target: db, maxReplicas: 5 });
  const backup = new TemplatedCronJob(chart, 'backup', { image: 'backup:1', schedule: '@daily', serviceAccount: true });
  new plus.NetworkPolicy(chart, 'db-policy', { selector: db, ingress: { rules: [{ peer: backup }] } });
  new plus.Role(chart, 'role').bind(backup);
}

export function currentFields(chart: Chart): void {
  new TemplatedDeployment(chart, 'web', {
    template,
    pod: { resources: { limits: { cpu: '1' } }, securityContext: { supplementalGroupsPolicy: 'Strict' } },
    container: { lifecycle: { stopSignal: 'SIGINT' }, env: [{ name: 'A', value: 'a' }] },
    volumes: { model: { image: { reference: 'model:1' }, mountPath: '/model' } },
    probes: { readiness: { periodSeconds: 5, httpGet: null } },
  });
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
  // @ts-expect-error a Secret with no key
  new TemplatedDeployment(chart, 'e', { template, env: { A: { secret: 's' } } });
  // @ts-expect-error a ConfigMap with no key
  new TemplatedDeployment(chart, 'f', { template: { env: { A: { configMap: 'c', optional: true } } } });
  // @ts-expect-error not a type of Service
  new TemplatedDeployment(chart, 'g', { template, service: { type: 'Loadbalancer' } });
  // @ts-expect-error not a choice, deep in the pod
  new TemplatedDeployment(chart, 'h', { template, pod: { tolerations: [{ effect: 'NoScheduling' }] } });
  // @ts-expect-error a CronJob has no Service
  new TemplatedCronJob(chart, 'i', { service: true });
}
