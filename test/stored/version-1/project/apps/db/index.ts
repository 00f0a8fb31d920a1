import { ApiObject } from 'cdk8s';
import { defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'db',
  waves: [],
  values: z.object({ size: z.string() }),
  render(scope, { values }) {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: values.size } } };
    new ApiObject(scope, 'data', { apiVersion: 'v1', kind: 'PersistentVolumeClaim', spec });
  },
});
