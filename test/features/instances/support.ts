import { tempProject } from '../../support';

const FLEET = `
import * as path from 'node:path';
import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const app = defineTemplate({
  name: 'app',
  exclusive: true,
  values: z.object({
    text: z.string().default(''),
    login: z.object({ password: z.string().meta({ secret: true }), key: z.string().meta({ hidden: true }) }).partial().optional(),
    size: z.int().default(1),
    disk: z.boolean().default(false),
    env: z.record(z.string(), z.string()).default({}),
  }),
  render(scope, { values }) {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { values: JSON.stringify({ ...values, login: undefined }) } });
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    if (values.disk) new ApiObject(scope, 'disk', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', spec });
  },
});
const box = defineTemplate({
  name: 'box',
  values: z.object({ port: z.int().meta({ allocate: { from: 30100, to: 30119 } }) }),
  render(scope, { values }) {
    const spec = { type: 'NodePort', ports: [{ port: 22, nodePort: values.port }] };
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'Service', spec });
  },
});
export default defineFleet({
  name: 'acme',
  root: path.join(__dirname, '..'),
  templates: [app, box],
  clusters: [
    defineCluster({ name: 'eu', instances: [app.instance('coded')] }),
    defineCluster({ name: 'us', instances: [app.instance('timed', { expiresAt: '2031-01-01' })] }),
  ],
});
`;

export const editProject = (files = {}) => tempProject({ 'clusters/index.ts': FLEET, ...files });
