import type {
  ConfigMapProjection,
  Container,
  ContainerPort,
  PodSpec,
  ServiceSpec,
  Volume,
} from 'kubernetes-types/core/v1';
import type { IngressBackend, IngressSpec } from 'kubernetes-types/networking/v1';
import { type DataMap, type StringMap, valueAt } from '../core/data';
import type { Field } from '../core/field';
import { quote, suggest } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { podOf } from '../kubernetes/pod-template';

/** Checks what an object refers to among `objects`, which are all valid. A missing object is no problem: it may come from elsewhere. */
export function checkReferences(object: KubeObject, root: Field, objects: readonly KubeObject[]): void {
  const { apiVersion, kind, spec, metadata } = object;
  if (!spec) return;
  const neighbours = new Neighbours(objects, metadata.namespace);
  if (kind === 'Service' && apiVersion === 'v1') checkTargetPorts(spec, root.at('spec'), neighbours);
  if (kind === 'Ingress' && apiVersion === 'networking.k8s.io/v1') checkBackends(spec, root.at('spec'), neighbours);
  const pod = podOf(object);

  if (pod) checkKeys(pod.spec, root.atPath(pod.path), neighbours);
}

/** The objects that were rendered with one, in its namespace. */
class Neighbours {
  constructor(
    private readonly objects: readonly KubeObject[],
    private readonly namespace: string | undefined,
  ) {}

  /** An object of the core group. */
  find(kind: string, name: string | undefined): KubeObject | undefined {
    return this.objects.find(
      ({ apiVersion, kind: itsKind, metadata }) =>
        itsKind === kind && apiVersion === 'v1' && metadata.name === name && metadata.namespace === this.namespace,
    );
  }

  podsMatching(selector: StringMap): PodSpec[] {
    const pods: PodSpec[] = [];
    for (const object of this.objects) {
      const pod = object.metadata.namespace === this.namespace ? podOf(object) : undefined;
      if (pod && Object.keys(selector).every((key) => pod.labels?.[key] === selector[key])) pods.push(pod.spec);
    }
    return pods;
  }
}

type Holder = 'ConfigMap' | 'Secret';

/** Reports each key that a pod needs and that its ConfigMap or Secret lacks. */
function checkKeys(pod: PodSpec, field: Field, neighbours: Neighbours): void {
  function need(kind: Holder, name: string | undefined, key: string, place: Field): void {
    const keys = keysOf(neighbours.find(kind, name));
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
  const keys = ['data', 'binaryData', 'stringData'].flatMap((map) =>
    Object.keys((valueAt(holder, [map]) ?? {}) as DataMap),
  );
  return keys.length === 0 && holder.metadata.annotations !== undefined ? undefined : keys;
}

/** Finds the target ports of a Service that the pods beside it lack. */
function checkTargetPorts({ selector, ports, type }: ServiceSpec, field: Field, neighbours: Neighbours): void {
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
    const spec = neighbours.find('Service', name)?.spec as ServiceSpec | undefined;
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
