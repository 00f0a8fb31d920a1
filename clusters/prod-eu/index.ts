import { defineCluster } from 'cdk8s-fleet';
import tenant from '../../apps/tenant';
import worker from '../../apps/worker';

export default defineCluster({
  name: 'prod-eu',
  labels: { env: 'prod', region: 'eu' },
  facts: { ingressClass: 'public' },
  kubernetesVersion: '1.33',
  instances: [
    worker.instance('billing', { labels: { team: 'payments' }, values: { queue: 'billing' } }),
    worker.instance('email', { values: { queue: 'email', replicas: 2, env: { BATCH_SIZE: '50' } } }),
    worker.instance('exports', { values: { queue: 'exports' } }),
    tenant.instance('acme', { values: { plan: 'premium', host: 'acme.example.com', config: { LOCALE: 'de' } } }),
  ],
});
