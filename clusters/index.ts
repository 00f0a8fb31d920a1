import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import natsPeers from '../apps/nats-peers';
import pipeline from '../apps/pipeline';
import scratch from '../apps/scratch';
import { scratchRequests } from '../apps/scratch/requests';
import tenant from '../apps/tenant';
import worker from '../apps/worker';
import canary from './canary';
import { cpuBudget, noLatestTag } from './policies';
import prodEu from './prod-eu';
import prodUs from './prod-us';

export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [worker, tenant, natsPeers, scratch, pipeline],
  clusters: [canary, prodEu, prodUs],
  defaults: [worker.defaults({ replicas: 3 }, { where: 'env=prod' })],
  waves: [
    { name: 'canary', where: 'env=canary', follow: 'head', soak: '1h' },
    { name: 'early', where: 'env=prod', percent: 10, soak: '4h' },
    { name: 'rest' },
  ],
  // mgmt and the data clusters use Argo CD instead: see their cluster.yaml.
  delivery: {
    engine: 'flux',
    source: { oci: { repository: 'registry.example.com/acme/fleet' } },
    interval: '1m',
    fluxVersion: '2.9',
  },
  policies: [noLatestTag, cpuBudget],
  placements: [
    { where: 'type=nats', instances: [natsPeers.instance('peers', { values: { tailnet: 'example.ts.net' } })] },
  ],
  discovery: [
    { name: 'sveltos', from: 'sveltos', context: 'mgmt', selector: 'sveltos-agent=present' },
    { name: 'tenants', from: 'namespaces', template: tenant, where: 'env=prod', selector: 'example.com/tenant=true' },
    scratchRequests,
  ],
});
