import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
import { addCommonPart } from './common';

const PORT = 8080;

/** A customer's namespace: the common part, and the customer's own app with its config. */
export default defineTemplate({
  name: 'tenant',
  namespace: ({ name }) => name,
  // Not staged: a change to the common part must reach every tenant at once.
  waves: [],
  values: z.object({
    tag: z.string().default('3.2.0').describe("The version of the tenant's own app"),
    plan: z.enum(['standard', 'premium']).default('standard').describe('Premium tenants are autoscaled'),
    host: z.string().optional().describe('A public host name; without one there is no Ingress'),
    config: z.record(z.string(), z.string()).default({}).describe("The app's settings, given to it as environment"),
  }),
  facts: z.object({
    ingressClass: z.string().optional().describe("The class of the tenants' Ingresses, if not the cluster's default"),
  }),
  outputs: ({ namespace }) => ({ url: `http://app.${namespace}.svc:${PORT}` }),
  render(scope, { name, values, cluster }) {
    const { host } = values;
    addCommonPart(scope);
    const isPremium = values.plan === 'premium';
    new TemplatedDeployment(scope, 'app', {
      name: 'app',
      image: `registry.example.com/tenant-app:${values.tag}`,
      config: { TENANT: name, COMMON_URL: 'http://common-service', ...values.config },
      resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '512Mi' } },
      port: PORT,
      probes: { readiness: '/ready' },
      autoscaling: isPremium ? { minReplicas: 2, maxReplicas: 6 } : undefined,
      disruptionBudget: isPremium ? { maxUnavailable: 1 } : undefined,
      ingress: host === undefined ? undefined : { host, ingressClassName: cluster.facts.ingressClass },
    });
  },
});
