import type { ServiceSpec } from 'kubernetes-types/core/v1';
import { type FieldPath, isMap, valueAt } from '../core/data';
import type { Field } from '../core/field';
import { suggest } from '../core/text';
import { groupOf, type KubeObject } from '../kubernetes/objects';

export function isGatewayRoute({ apiVersion, kind }: KubeObject): boolean {
  return kind.endsWith('Route') && groupOf(apiVersion) === 'gateway.networking.k8s.io';
}

/** Finds the ports that a Gateway route sends to, which the Services beside it lack. Without its CRD, a route may hold anything. */
export function checkRouteBackends(
  route: KubeObject,
  root: Field,
  serviceNamed: (name: string) => KubeObject | undefined,
): void {
  function check(path: FieldPath): void {
    const backend = valueAt(route, path);
    if (!isMap(backend) || backend.group || (backend.kind ?? 'Service') !== 'Service') return;
    const { name, port, namespace = route.metadata.namespace } = backend;
    if (typeof port !== 'number' || namespace !== route.metadata.namespace) return;
    const spec = serviceNamed(String(name))?.spec as ServiceSpec | undefined;
    if (!spec?.ports || spec.type === 'ExternalName' || spec.ports.some((one) => one?.port === port)) return;
    const front = spec.ports.find((one) => one?.targetPort === port);
    const known = spec.ports.map((one) => String(one?.port));
    const hint = front
      ? `Use ${front.port}: a route names the Service's port, not its target.`
      : suggest(`${port}`, known);
    root.atPath([...path, 'port']).error(`the Service "${name}" has no port ${port}`, hint);
  }
  const itemsAt = (path: FieldPath): FieldPath[] => {
    const list = valueAt(route, path);
    return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
  };
  for (const rule of itemsAt(['spec', 'rules'])) {
    const backends = itemsAt([...rule, 'backendRefs']);
    backends.forEach(check);
    for (const filter of [rule, ...backends].flatMap((holder) => itemsAt([...holder, 'filters']))) {
      check([...filter, 'requestMirror', 'backendRef']);
      check([...filter, 'externalAuth', 'backendRef']);
    }
  }
}
