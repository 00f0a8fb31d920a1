import type { Discovery } from 'cdk8s-fleet';
import scratch from './index';

/** A scratch pod for each Scratch object. `requests.yaml` has that kind, and the rights that go with it. */
export const scratchRequests: Discovery = {
  name: 'requests',
  from: 'objects',
  kind: 'Scratch.example.com',
  where: 'env=dev',
  namespace: 'scratch-requests',
  template: scratch,
  // A request chooses its keys, and neither a port nor a tenant.
  values: ({ spec }) => ({ keys: spec.keys }),
  ttl: '8h',
  max: 20,
  writeBack: true,
};
