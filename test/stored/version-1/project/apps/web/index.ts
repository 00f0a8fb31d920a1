import { readFileSync } from 'node:fs';
import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';

export default defineTemplate({
  name: 'web',
  values: z.object({
    replicas: z.int().default(1),
    weight: z.number().default(1),
    token: z.string().meta({ secret: true }).optional(),
  }),
  render(scope, { values, file }) {
    new TemplatedDeployment(scope, 'main', {
      image: 'acme/web:2',
      replicas: values.replicas,
      env: { WEIGHT: String(values.weight), BANNER: readFileSync(file('banner.txt'), 'utf8') },
    });
  },
});
