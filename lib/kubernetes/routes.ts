import { type FieldPath, isMap, valueAt } from '../core/data';
import { groupOf, type KubeObject } from './objects';

/** A reference from a Gateway route to a Service of its own namespace. */
export interface RouteBackend {
  readonly path: FieldPath;
  readonly name: string;
  readonly port: number;
}

export function isGatewayRoute({ apiVersion, kind }: KubeObject): boolean {
  return kind.endsWith('Route') && groupOf(apiVersion) === 'gateway.networking.k8s.io';
}

/** Without its CRD, a route may hold anything. */
export function routeBackends(route: KubeObject): RouteBackend[] {
  const itemsAt = (path: FieldPath): FieldPath[] => {
    const list = valueAt(route, path);
    return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
  };
  const paths = itemsAt(['spec', 'rules']).flatMap((rule) => {
    const backends = itemsAt([...rule, 'backendRefs']);
    const filters = [rule, ...backends].flatMap((holder) => itemsAt([...holder, 'filters']));
    return [
      ...backends,
      ...filters.flatMap((it) => ['requestMirror', 'externalAuth'].map((key) => [...it, key, 'backendRef'])),
    ];
  });
  return paths.flatMap((path) => {
    const backend = valueAt(route, path);
    if (!isMap(backend) || backend.group || (backend.kind ?? 'Service') !== 'Service') return [];
    const { name, port, namespace = route.metadata.namespace } = backend;
    return typeof port === 'number' && namespace === route.metadata.namespace
      ? [{ path, name: String(name), port }]
      : [];
  });
}
