import { ApiObject } from 'cdk8s';
import { defineTemplate, ownedElsewhere } from 'cdk8s-fleet';
import { z } from 'zod';

/** A Service `nats-<cluster>` for each peer, which the Tailscale operator turns into a route to that peer's NATS. */
export default defineTemplate({
  name: 'nats-peers',
  namespace: 'nats',
  waves: [],
  values: z.object({
    peers: z.string().min(1).default('sveltos-agent=present,type!=mgmt').describe('A label selector over clusters'),
    tailnet: z.string().min(1).describe("The tailnet's DNS name. A peer is reached at nats-<cluster>.<tailnet>"),
    proxyClass: z.string().min(1).default('nats').describe('The Tailscale ProxyClass of the egress proxies'),
  }),
  render(scope, { values, fleet }) {
    for (const peer of fleet.clusters(values.peers)) {
      const name = `nats-${peer.name}`;
      const service = new ApiObject(scope, name, {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: {
          name,
          labels: { 'tailscale.com/proxy-class': values.proxyClass },
          annotations: { 'tailscale.com/tailnet-fqdn': `${name}.${values.tailnet}` },
        },
        spec: { type: 'ExternalName', externalName: 'placeholder' },
      });
      // Kubernetes demands a name there. The operator replaces it with its proxy's.
      ownedElsewhere(service, '/spec/externalName');
    }
  },
});
