// Compiled by types.slow.test.ts. Each @ts-expect-error fails the test when its line compiles.
import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
import { z } from 'zod';

const worker = defineTemplate({
  name: 'worker',
  namespace: ({ values }) => values.queue,
  values: z.object({
    queue: z.string(),
    replicas: z.int().default(1),
    size: z.enum(['small', 'large']).optional(),
    limits: z.object({ cpu: z.string(), memory: z.string() }),
    env: z.record(z.string(), z.string()).default({}),
    ports: z.array(z.object({ port: z.int() })).default([]),
  }),
  render(_scope, { values }) {
    values.replicas satisfies number;
    // @ts-expect-error an optional value may be absent
    values.size satisfies string;
    // @ts-expect-error there is no such value
    values.queu;
  },
});

const peers = defineTemplate({
  name: 'peers',
  render(_scope, { fleet }) {
    fleet.instances(worker, 'env=prod').map(({ values }) => values.replicas) satisfies number[];
    // @ts-expect-error the view is typed by the template
    fleet.instances(worker).map(({ values }) => values.replica);
    // @ts-expect-error the view is read-only
    fleet.clusters().pop();
  },
});

worker.instance('from-defaults');
worker.instance('partly', { values: { limits: { cpu: '1' }, env: { REMOVED: null } } });
// @ts-expect-error misspelt
worker.instance('a', { values: { queue: 'q', replica: 2 } });
// @ts-expect-error misspelt, nested
worker.instance('a', { values: { limits: { cpus: '1' } } });
// @ts-expect-error mistyped
worker.instance('a', { values: { replicas: '2' } });
// @ts-expect-error not a choice
worker.instance('a', { values: { size: 'huge' } });
// @ts-expect-error a list replaces, so its items must be whole
worker.instance('a', { values: { ports: [{}] } });
// @ts-expect-error a value outside `values`
worker.instance('a', { queue: 'q' });
// @ts-expect-error mistyped in defaults
worker.defaults({ replicas: 'many' });
// @ts-expect-error this template takes no values
peers.instance('a', { values: { queue: 'q' } });

const cluster = defineCluster({ name: 'one', instances: [worker.instance('a'), peers.instance('a')] });
defineFleet({
  name: 'f',
  templates: [worker, peers],
  clusters: [cluster],
  defaults: [worker.defaults({ queue: 'q' })],
});
// @ts-expect-error defaults are not instances
defineCluster({ name: 'one', instances: [worker.defaults({})] });
