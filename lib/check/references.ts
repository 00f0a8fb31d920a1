import type {
  ConfigMapProjection,
  Container,
  ContainerPort,
  PodSpec,
  ServiceSpec,
  Volume,
} from 'kubernetes-types/core/v1';
import type { IngressBackend, IngressSpec } from 'kubernetes-types/networking/v1';
import type { Field } from '../core/field';
import { quote, suggest } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { containersOf, podOf } from '../kubernetes/pod-template';
import { isGatewayRoute } from '../kubernetes/routes';
import { checkRouteBackends } from './route-references';

/** The valid objects that were rendered with one, in its namespace. */
type Neighbours = readonly KubeObject[];

/** Checks what an object refers to. A missing object is no problem: it may come from elsewhere. */
export function checkReferences(object: KubeObject, root: Field, neighbours: Neighbours): void {
  const { apiVersion, kind, spec } = object;
  if (!spec) return;
  if (kind === 'Service' && apiVersion === 'v1') checkTargetPorts(spec, root.at('spec'), neighbours);
  if (kind === 'Ingress' && apiVersion === 'networking.k8s.io/v1') checkBackends(spec, root.at('spec'), neighbours);
  if (isGatewayRoute(object)) checkRouteBackends(object, root, (name) => find(neighbours, 'Service', name));
  const pod = podOf(object);
  if (pod) checkKeys(pod.spec, root.atPath(pod.path), neighbours);
}

/** An object of the core group. */
function find(neighbours: Neighbours, kind: string, name: string | undefined): KubeObject | undefined {
  return neighbours.find((it) => it.kind === kind && it.apiVersion === 'v1' && it.metadata.name === name);
}

type Holder = 'ConfigMap' | 'Secret';

/** Reports each key that a pod needs and that its ConfigMap or Secret lacks. */
function checkKeys(pod: PodSpec, field: Field, neighbours: Neighbours): void {
  function need(kind: Holder, name: string | undefined, key: string, place: Field): void {
    const keys = keysOf(find(neighbours, kind, name));
    if (keys && !keys.includes(key)) place.error(`the ${kind} "${name}" has no key ${quote(key)}`, suggest(key, keys));
  }

  function checkItems(kind: Holder, source: ConfigMapProjection | undefined, place: Field): void {
    if (source?.optional) return;
    source?.items?.forEach((item, index) => {
      if (item) need(kind, source.name, item.key, place.at('items').at(index).at('key'));
    });
  }

  function checkVolume({ configMap, secret, projected }: Volume, place: Field): void {
    checkItems('ConfigMap', configMap, place.at('configMap'));
    checkItems('Secret', secret && { ...secret, name: secret.secretName }, place.at('secret'));
    projected?.sources?.forEach((source, index) => {
      checkItems('ConfigMap', source?.configMap, place.at('projected').at('sources').at(index).at('configMap'));
      checkItems('Secret', source?.secret, place.at('projected').at('sources').at(index).at('secret'));
    });
  }

  function checkContainer({ env, volumeMounts }: Container, place: Field): void {
    env?.forEach((variable, index) => {
      if (!variable?.valueFrom) return;
      const { configMapKeyRef: inMap, secretKeyRef: inSecret } = variable.valueFrom;
      const from = place.at('env').at(index).at('valueFrom');
      if (inMap && !inMap.optional) need('ConfigMap', inMap.name, inMap.key, from.at('configMapKeyRef').at('key'));
      if (inSecret && !inSecret.optional)
        need('Secret', inSecret.name, inSecret.key, from.at('secretKeyRef').at('key'));
    });
    // For a subPath that does not exist, the kubelet mounts an empty folder and says nothing.
    volumeMounts?.forEach((mount, index) => {
      if (!mount?.subPath || mount.subPath.startsWith('.')) return;
      const { configMap, secret } = pod.volumes?.find((volume) => volume?.name === mount.name) ?? {};
      const source = configMap ?? secret;
      if (!source || source.optional || source.items?.length) return;
      const subPath = place.at('volumeMounts').at(index).at('subPath');
      need(configMap ? 'ConfigMap' : 'Secret', configMap?.name ?? secret?.secretName, mount.subPath, subPath);
    });
  }

  for (const list of ['initContainers', 'containers'] as const) {
    pod[list]?.forEach((container, index) => {
      if (container) checkContainer(container, field.at(list).at(index));
    });
  }
  pod.volumes?.forEach((volume, index) => {
    if (volume) checkVolume(volume, field.at('volumes').at(index));
  });
}

/** Undefined if a controller adds the keys: it does to a token, and may to an empty object that has annotations. */
function keysOf(holder: KubeObject | undefined): string[] | undefined {
  if (holder === undefined || holder.type === 'kubernetes.io/service-account-token') return undefined;
  const keys = ['data', 'binaryData', 'stringData'].flatMap((map) => Object.keys(holder[map] ?? {}));
  return keys.length === 0 && holder.metadata.annotations !== undefined ? undefined : keys;
}

/** Finds the target ports of a Service that the pods beside it lack. */
function checkTargetPorts({ selector, ports, type }: ServiceSpec, field: Field, neighbours: Neighbours): void {
  if (!selector || Object.keys(selector).length === 0 || type === 'ExternalName') return;
  const labels = Object.entries(selector);
  const declared: ContainerPort[] = [];
  let hasPods = false;
  for (const object of neighbours) {
    const pod = podOf(object);
    if (!pod || !labels.every(([key, value]) => pod.labels?.[key] === value)) continue;
    hasPods = true;
    for (const container of containersOf(object)) declared.push(...(container?.ports ?? []));
  }
  if (!hasPods) return;
  ports?.forEach((port, index) => {
    const target = port?.targetPort || port?.port;
    if (declared.some((one) => one?.name === target || one?.containerPort === target)) return;
    const place = field.at('ports').at(index).at('targetPort');
    if (typeof target === 'string') {
      const names = declared.flatMap((one) => one?.name ?? []);
      place.error(`its pods have no port named ${quote(target)}`, suggest(target, names));
    } else if (declared.length > 0) {
      // A container may listen on a port that it does not declare.
      const numbers = declared.map((one) => one?.containerPort).join(', ');
      place.warn(`its pods declare no port ${target}`, `Set targetPort to one of ${numbers}, or declare the port.`);
    }
  });
}

/** Finds the ports that an Ingress sends to, which the Services beside it lack. */
function checkBackends({ defaultBackend, rules }: IngressSpec, field: Field, neighbours: Neighbours): void {
  function check(backend: IngressBackend | undefined, place: Field): void {
    const { name, port } = backend?.service ?? {};
    const spec = find(neighbours, 'Service', name)?.spec as ServiceSpec | undefined;
    const wanted = port?.name || port?.number;
    if (!spec?.ports || spec.type === 'ExternalName' || wanted === 'use-annotation') return;
    const known = spec.ports.flatMap((one) => (typeof wanted === 'string' ? one?.name : one?.port) ?? []);
    if (known.some((one) => one === wanted)) return;
    const hint = suggest(String(wanted), known.map(String));
    place.atPath(['service', 'port']).error(`the Service "${name}" has no port ${quote(wanted)}`, hint);
  }
  check(defaultBackend, field.at('defaultBackend'));
  rules?.forEach((rule, ruleIndex) => {
    rule?.http?.paths?.forEach((path, index) => {
      check(path?.backend, field.at('rules').at(ruleIndex).at('http').at('paths').at(index).at('backend'));
    });
  });
}
