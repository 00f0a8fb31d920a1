import type { FieldPath } from '../../lib/core/data';
import type { UniqueBy } from '../../lib/kubernetes/validation/schema/types';
import { startClusters, type TestCluster } from '../../test/e2e/support';
import { discover, type OpenApiSchema, type OpenApiSchemas, Probe, type ServedKind, schemasOf } from './server';

/** A stored type with its structs written out in place. */
export type Tree =
  | string
  | { readonly map: Tree }
  | { readonly list: Tree; readonly unique?: UniqueBy }
  | { readonly enum: readonly string[]; readonly enforced: boolean }
  | { readonly name: string; readonly fields: Readonly<Record<string, Tree>>; readonly required?: readonly string[] };

export interface DescribedKind extends ServedKind {
  readonly onByDefault: boolean;
  readonly tree: Tree;
}

const EVERYTHING_ON = ['--runtime-config=api/all=true', '--feature-gates=AllAlpha=true,AllBeta=true'];
const SPECIAL: Readonly<Record<string, string>> = {
  Quantity: 'quantity',
  IntOrString: 'intOrString',
  Time: 'time',
  MicroTime: 'microTime',
};

/** Every kind of one Kubernetes version, from a stock server and one with all APIs and feature gates turned on. */
export async function describeVersion(version: string | undefined): Promise<DescribedKind[]> {
  const { clusters, stop } = await startClusters([
    { name: 'stock', version },
    { name: 'full', version, apiServerArgs: EVERYTHING_ON },
  ]);
  try {
    const [stock, full] = clusters as [TestCluster, TestCluster];
    const stockUrls = new Set((await discover(stock)).map(({ url }) => url));
    const kinds = await discover(full);
    const schemas = await schemasOf(full, kinds);
    return await Promise.all(
      kinds.map(async (served) => {
        const onByDefault = stockUrls.has(served.url);
        const probe = new Probe(onByDefault ? stock : full, served);
        return { ...served, onByDefault, tree: await treeOf({ $ref: rootOf(served, schemas) }, [], schemas, probe) };
      }),
    );
  } finally {
    await stop();
  }
}

function rootOf({ apiVersion, kind }: ServedKind, schemas: OpenApiSchemas): string {
  for (const [name, schema] of Object.entries(schemas)) {
    for (const it of schema['x-kubernetes-group-version-kind'] ?? []) {
      if (it.kind === kind && [it.group, it.version].filter(Boolean).join('/') === apiVersion) return name;
    }
  }
  throw new Error(`OpenAPI does not describe ${kind} in ${apiVersion}`);
}

function referenceOf(schema: OpenApiSchema): string | undefined {
  return (schema.allOf?.[0] ?? schema).$ref?.split('/').pop();
}

async function treeOf(
  schema: OpenApiSchema,
  path: FieldPath,
  schemas: OpenApiSchemas,
  probe: Probe,
  holder?: string,
): Promise<Tree> {
  // The server drops the status of a new object, and fills in its metadata.
  const isValidated = path[0] !== 'status' && path[0] !== 'metadata';
  const inner = (child: OpenApiSchema, key: string | number, parent = holder): Promise<Tree> =>
    treeOf(child, [...path, key], schemas, probe, parent);
  const reference = referenceOf(schema);
  if (reference !== undefined) {
    if (reference === holder) return 'self';
    const name = reference.slice(reference.lastIndexOf('.') + 1);
    const { properties, required = [] } = schemas[reference] as OpenApiSchema;
    if (properties === undefined) return SPECIAL[name] ?? 'any';
    const fields: Record<string, Tree> = {};
    for (const [key, child] of Object.entries(properties)) fields[key] = await inner(child, key, reference);
    const enforced = isValidated && required.length > 0 ? await probe.required(path, required) : [];
    return { name, fields, ...(enforced.length > 0 && { required: enforced }) };
  }
  if (schema.items) {
    const unique = uniqueBy(schema, schemas[referenceOf(schema.items) ?? '']);
    return { list: await inner(schema.items, 0), ...(unique && { unique }) };
  }
  if (schema.additionalProperties) return { map: await inner(schema.additionalProperties, 'key') };
  if (schema.enum && isValidated) {
    const offered = await probe.choices(path);
    const words = new Set([...schema.enum, ...(offered ?? [])].filter(Boolean));
    return { enum: [...words].sort(), enforced: offered !== undefined };
  }
  if (schema.type === 'integer') return schema.format === 'int32' ? 'int32' : 'int64';
  if (schema.format === 'byte') return 'bytes';
  return schema.type === undefined || schema.type === 'object' ? 'any' : schema.type;
}

/** As server-side apply reads a list: by its list type, or else by its patch strategy. */
function uniqueBy(list: OpenApiSchema, item: OpenApiSchema | undefined): UniqueBy | undefined {
  const type = list['x-kubernetes-list-type'];
  const merges = type === undefined ? list['x-kubernetes-patch-strategy']?.includes('merge') : type !== 'atomic';
  if (!merges) return undefined;
  const mergeKey = list['x-kubernetes-patch-merge-key'];
  const keys = list['x-kubernetes-list-map-keys'] ?? (mergeKey && type !== 'set' ? [mergeKey] : []);
  return Object.fromEntries(keys.map((key) => [key, item?.properties?.[key]?.default ?? null]));
}
