import type { ConfigMapProjection, Container, PodSpec, Volume } from 'kubernetes-types/core/v1';
import { type DataMap, valueAt } from '../../core/data';
import { quote, suggest } from '../../core/text';
import type { KubeObject } from '../../kubernetes/objects';
import type { Field } from '../../kubernetes/validation/field';
import type { Neighbours } from './neighbours';

type Holder = 'ConfigMap' | 'Secret';

/** Finds the keys that a pod needs from a ConfigMap or Secret beside it, which that one lacks. */
export function checkKeys(pod: PodSpec, field: Field, neighbours: Neighbours): void {
  function need(kind: Holder, name: string | undefined, key: string, place: Field): void {
    const keys = keysOf(neighbours.find(kind, name));
    if (keys && !keys.includes(key)) place.refuse(`the ${kind} "${name}" has no key ${quote(key)}`, suggest(key, keys));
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

/** Nothing where they cannot be known: an object with no keys at all is there for a controller to fill. */
function keysOf(holder: KubeObject | undefined): string[] | undefined {
  if (holder === undefined || holder.type === 'kubernetes.io/service-account-token') return undefined;
  const keys = ['data', 'binaryData', 'stringData'].flatMap((map) =>
    Object.keys((valueAt(holder, [map]) ?? {}) as DataMap),
  );
  return keys.length === 0 && holder.metadata.annotations !== undefined ? undefined : keys;
}
