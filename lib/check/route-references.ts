import type { ServiceSpec } from 'kubernetes-types/core/v1';
import type { Field } from '../core/field';
import { suggest } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { routeBackends } from '../kubernetes/routes';

/** Finds the ports that a Gateway route sends to, which the Services beside it lack. */
export function checkRouteBackends(
  route: KubeObject,
  root: Field,
  serviceNamed: (name: string) => KubeObject | undefined,
): void {
  for (const { path, name, port } of routeBackends(route)) {
    const spec = serviceNamed(name)?.spec as ServiceSpec | undefined;
    if (!spec?.ports || spec.type === 'ExternalName' || spec.ports.some((one) => one?.port === port)) continue;
    const front = spec.ports.find((one) => one?.targetPort === port);
    const known = spec.ports.map((one) => String(one?.port));
    const hint = front
      ? `Use ${front.port}: a route names the Service's port, not its target.`
      : suggest(`${port}`, known);
    root.atPath([...path, 'port']).error(`the Service "${name}" has no port ${port}`, hint);
  }
}
