import { isMap } from '../core/data';

/** The `metadata` of a rendered object. */
export interface KubeMetadata {
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  [field: string]: unknown;
}

/** A Kubernetes object as plain data. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: KubeMetadata;
  [field: string]: unknown;
}

export const TEMPLATE_LABEL = 'cdk8s-fleet/template';
export const INSTANCE_LABEL = 'cdk8s-fleet/instance';
export const DEPLOYMENT_LABEL = 'cdk8s-fleet/deployment';

/** The API group, which is empty for the core group. */
export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf('/');
  return slash < 0 ? '' : apiVersion.slice(0, slash);
}

/** `Deployment.apps`, or `Service` in the core group. */
export function groupKindOf(object: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  const group = groupOf(object.apiVersion);
  return group === '' ? object.kind : `${object.kind}.${group}`;
}

/** What makes two manifests the same live object. The API version plays no part. */
export function objectKey(object: KubeObject): string {
  return `${groupKindOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;
}

/** `Kind/namespace/name`, or `Kind/name` when cluster-scoped: how messages name an object. */
export function objectName(object: KubeObject): string {
  const { namespace, name } = object.metadata;
  return namespace === undefined ? `${object.kind}/${name}` : `${object.kind}/${namespace}/${name}`;
}

export function isCrd(value: unknown): value is KubeObject {
  return isMap(value) && value.kind === 'CustomResourceDefinition';
}

/** The node ports that an object asks for. Only a Service has any. */
export function nodePortsOf(service: KubeObject): [field: string, port: number][] {
  if (service.kind !== 'Service' || service.apiVersion !== 'v1') return [];
  const { ports, healthCheckNodePort } = Object(service.spec) as { ports?: unknown; healthCheckNodePort?: unknown };
  const found: [string, number][] = [];
  (Array.isArray(ports) ? ports : []).forEach((port, index) => {
    if (typeof port?.nodePort === 'number' && port.nodePort !== 0)
      found.push([`spec.ports[${index}].nodePort`, port.nodePort]);
  });
  if (typeof healthCheckNodePort === 'number' && healthCheckNodePort !== 0)
    found.push(['spec.healthCheckNodePort', healthCheckNodePort]);
  return found;
}

export function isKubernetesVersion(text: unknown): text is string {
  return typeof text === 'string' && /^v?1\.\d+(\.\d+)?([-+][\w.+-]*)?$/.test(text);
}
