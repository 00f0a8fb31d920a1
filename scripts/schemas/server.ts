import { type FieldPath, formatPath } from '../../lib/core/data';
import { type ApiResponse, type TestCluster, waitFor } from '../../test/e2e/support';

/** An OpenAPI schema, as far as Kubernetes uses it for built-in kinds. */
export interface OpenApiSchema {
  readonly $ref?: string;
  readonly allOf?: readonly OpenApiSchema[];
  readonly type?: string;
  readonly format?: string;
  readonly enum?: readonly string[];
  readonly default?: unknown;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, OpenApiSchema>>;
  readonly additionalProperties?: OpenApiSchema;
  readonly items?: OpenApiSchema;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
  readonly 'x-kubernetes-patch-strategy'?: string;
  readonly 'x-kubernetes-patch-merge-key'?: string;
  readonly 'x-kubernetes-group-version-kind'?: readonly { group: string; version: string; kind: string }[];
}

export type OpenApiSchemas = Readonly<Record<string, OpenApiSchema>>;

export interface ServedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /** Where a new object is posted. */
  readonly url: string;
}

export async function schemasOf(cluster: TestCluster, kinds: readonly ServedKind[]): Promise<OpenApiSchemas> {
  const schemas: Record<string, OpenApiSchema> = {};
  for (const apiVersion of new Set(kinds.map((it) => it.apiVersion))) {
    Object.assign(schemas, (await get(cluster, `/openapi/v3${pathOf(apiVersion)}`)).components.schemas);
  }
  return schemas;
}

export async function discover(cluster: TestCluster): Promise<ServedKind[]> {
  const groups: { versions: { groupVersion: string }[] }[] = (await get(cluster, '/apis')).groups;
  const kinds = [];
  for (const apiVersion of ['v1', ...groups.flatMap((it) => it.versions.map(({ groupVersion }) => groupVersion))]) {
    for (const { name, kind, namespaced } of (await get(cluster, pathOf(apiVersion))).resources) {
      const url = `${pathOf(apiVersion)}${namespaced ? '/namespaces/default' : ''}/${name}`;
      if (!name.includes('/')) kinds.push({ apiVersion, kind, namespaced, url });
    }
  }
  return kinds;
}

function pathOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

function get(cluster: TestCluster, path: string): Promise<ApiResponse['body']> {
  // A server that is ready may still be gathering its documents.
  return waitFor(path, async () => {
    const { status, body } = await cluster.request('GET', path);
    return status === 200 && body;
  });
}

interface Cause {
  readonly field?: string;
  readonly message: string;
}

const NONSENSE = 'Nonsense';

/**
 * Finds out which of OpenAPI's `required` and `enum` the server enforces at one place in one kind. It lists all that is
 * wrong with an object, so a probe holds nothing but the value in question. A value that the server does not report counts as allowed.
 */
export class Probe {
  constructor(
    private readonly cluster: TestCluster,
    private readonly served: ServedKind,
  ) {}

  async required(path: FieldPath, fields: readonly string[]): Promise<string[]> {
    const causes = await this.causes(path, {});
    return fields.filter((name) => causes.some(({ field }) => field === formatPath([...path, name])));
  }

  /** Nothing if the server takes any word. Otherwise the words that its refusal offers, which OpenAPI may lack. */
  async choices(path: FieldPath): Promise<string[] | undefined> {
    const refusal = (await this.causes(path, NONSENSE)).find(
      ({ field, message }) => field === formatPath(path) || message.includes(` value: "${NONSENSE}"`),
    );
    if (refusal === undefined) return undefined;
    const offered = refusal.message.split('supported values: ')[1] ?? '';
    return [...offered.matchAll(/"([^"]+)"/g)].map((match) => match[1] as string);
  }

  private async causes(path: FieldPath, value: unknown): Promise<Cause[]> {
    const { apiVersion, kind, url } = this.served;
    const body = path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
    const object = { ...(body as object), apiVersion, kind, metadata: { name: 'probe' } };
    const response = await this.cluster.request('POST', `${url}?dryRun=All`, object);
    if (response.status === 429 || response.status > 500) throw new Error(`${url} answered ${response.status}`);
    return response.status === 422 ? (response.body.details?.causes ?? []) : [];
  }
}
