import type { ContainerPort, ServiceSpec } from 'kubernetes-types/core/v1';
import type { IngressBackend, IngressSpec } from 'kubernetes-types/networking/v1';
import { quote, suggest } from '../../core/text';
import type { Field } from '../../kubernetes/validation/field';
import type { Neighbours } from './neighbours';

/** Finds the target ports of a Service that the pods beside it lack. */
export function checkTargetPorts({ selector, ports, type }: ServiceSpec, field: Field, neighbours: Neighbours): void {
  if (!selector || Object.keys(selector).length === 0 || type === 'ExternalName') return;
  const pods = neighbours.podsMatching(selector);
  if (pods.length === 0) return;
  const declared: ContainerPort[] = [];
  for (const { initContainers, containers } of pods) {
    for (const container of initContainers ?? []) declared.push(...(container?.ports ?? []));
    for (const container of containers ?? []) declared.push(...(container?.ports ?? []));
  }
  ports?.forEach((port, index) => {
    const target = port?.targetPort || port?.port;
    if (declared.some((one) => one?.name === target || one?.containerPort === target)) return;
    const place = field.at('ports').at(index).at('targetPort');
    if (typeof target === 'string') {
      const names = declared.flatMap((one) => one?.name ?? []);
      place.refuse(`its pods have no port named ${quote(target)}`, suggest(target, names));
    } else if (declared.length > 0) {
      // A container may listen on a port that it does not declare.
      const numbers = declared.map((one) => one?.containerPort).join(', ');
      place.warn(`its pods declare no port ${target}`, `Set targetPort to one of ${numbers}, or declare the port.`);
    }
  });
}

/** Finds the ports that an Ingress sends to, which the Services beside it lack. */
export function checkBackends({ defaultBackend, rules }: IngressSpec, field: Field, neighbours: Neighbours): void {
  function check(backend: IngressBackend | undefined, place: Field): void {
    const { name, port } = backend?.service ?? {};
    const spec = neighbours.find('Service', name)?.spec as ServiceSpec | undefined;
    const wanted = port?.name || port?.number;
    if (!spec?.ports || spec.type === 'ExternalName' || wanted === 'use-annotation') return;
    const known = spec.ports.flatMap((one) => (typeof wanted === 'string' ? one?.name : one?.port) ?? []);
    if (known.some((one) => one === wanted)) return;
    const hint = suggest(String(wanted), known.map(String));
    place
      .at('service')
      .at('port')
      .refuse(`the Service "${name}" has no port ${quote(wanted)}`, hint);
  }
  check(defaultBackend, field.at('defaultBackend'));
  rules?.forEach((rule, ruleIndex) => {
    rule?.http?.paths?.forEach((path, index) => {
      check(path?.backend, field.at('rules').at(ruleIndex).at('http').at('paths').at(index).at('backend'));
    });
  });
}
