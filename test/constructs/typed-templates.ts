// cdk8s-plus.test.ts compiles this file, and so does the test of the packed package.
import { z } from 'zod';
import { type AnyTemplate, defineTemplate, type RenderContext, type Template, TemplatedJob } from '../../lib';

const db = defineTemplate({
  name: 'db',
  values: z.object({ port: z.int().default(5432) }),
  facts: z.object({ domain: z.string() }),
  outputs: ({ name, values, cluster }) => ({ host: `${name}.${cluster.facts.domain}`, port: values.port }),
  render(): void {},
});
const cache = defineTemplate({ name: 'cache', values: z.object({ size: z.int() }), render(): void {} });
const orders = db.with({ name: 'orders', namespace: ({ cluster }) => cluster.facts.domain.toLowerCase() });

function describe({ name, cluster }: RenderContext<{ tag: string }>): string {
  return `${cluster.name}/${name}`;
}

export const shop = defineTemplate({
  name: 'shop',
  values: z.object({ tag: z.string() }),
  facts: z.object({ zones: z.int().default(1) }),
  render(scope, context): void {
    const { cluster, include, ref } = context;
    const zones: number = cluster.facts.zones;
    const port: number = ref(orders, 'main').port;
    const host: string = include(db, 'db').host;
    include(cache, 'cache', { size: zones });
    new TemplatedJob(scope, 'main', { image: 'shop:1', env: { DB: `${host}:${port}`, ID: describe(context) } });

    // @ts-expect-error a fact that it does not declare
    cluster.facts.domain;
    // @ts-expect-error no such output
    ref(db, 'main').hots;
    // @ts-expect-error a template with no outputs
    ref(cache, 'main').host;
    // @ts-expect-error a required value is missing
    include(cache, 'a');
    // @ts-expect-error a mistyped value
    include(db, 'b', { port: '1' });
    // @ts-expect-error a name in place of a template
    ref('db', 'main');
  },
});

export const plain = defineTemplate({
  name: 'plain',
  // @ts-expect-error it declares no facts
  render: (_scope, { cluster }): void => cluster.facts.domain,
});

// @ts-expect-error a copy keeps its schema
db.with({ values: z.object({}) });
// @ts-expect-error a copy keeps the types of its values
orders.instance('a', { values: { port: '1' } });

export const all: AnyTemplate[] = [db, cache, orders, shop, plain];
export const loose: Template[] = [db, cache, orders, shop, plain];
export const byValues: Template<typeof db.values> = db;
