import * as path from 'node:path';
import { defineFleet } from 'cdk8s-fleet';
import web from '../apps/web';

// Each folder beside this file is a cluster, with its cluster.yaml and its lists of instances.
export default defineFleet({
  name: '{{name}}',
  root: path.join(__dirname, '..'),
  templates: [web],
  defaults: [web.defaults({ replicas: 2 }, { where: 'env=production' })],
  delivery: {
    engine: '{{engine}}',
    source: '{{source}}',
    // Each template gets a sync object of its own, so that none can hold up another.
    split: 'template',
  },
});
