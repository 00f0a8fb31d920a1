// Each of these is an error, whose length cdk8s-plus.test.ts checks.
import type { TemplatedDeploymentProps } from '../../lib';

export const wrong: TemplatedDeploymentProps[] = [
  { env: { A: ['a'] } },
  { env: { A: { secret: 's' } } },
  { env: [{ name: 'A', value: 'a' }] },
  { probes: { readiness: 8080 } },
  { probes: { ready: '/' } },
  { probes: { liveness: { http: '/' } } },
  { service: { type: 'Loadbalancer' } },
  { pod: { nodeSelectors: {} } },
  { sidecars: [{ name: 'a', env: 1 }] },
];
