import { type DataMap, isMap, valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import { mapAt, mapsAt } from './difference';

/** An object of the same namespace that another cannot work without, or one of its keys or ports. */
export interface Need {
  readonly kind: string;
  readonly name: unknown;
  readonly part?: unknown;
}

/** What a workload's pods need to start, and the Services that an Ingress sends to. */
export function needsOf(object: KubeObject): Need[] {
  if (object.kind === 'Ingress') return backendsOf(object);
  const path = podOf(object)?.path;
  if (path === undefined) return [];
  const pod = mapAt(object, path);
  const needs: Need[] = [{ kind: 'ServiceAccount', name: pod.serviceAccountName ?? pod.serviceAccount }];
  const add = (kind: string, reference: unknown): void => {
    if (!isMap(reference) || reference.optional === true) return;
    const name = reference.name ?? reference.secretName ?? reference.claimName;
    for (const { key } of [reference, ...mapsAt(reference, ['items'])]) needs.push({ kind, name, part: key });
  };
  for (const { name } of mapsAt(pod, ['imagePullSecrets'])) needs.push({ kind: 'Secret', name });
  for (const volume of mapsAt(pod, ['volumes'])) {
    add('PersistentVolumeClaim', volume.persistentVolumeClaim);
    for (const source of [volume, ...mapsAt(volume, ['projected', 'sources'])]) {
      add('ConfigMap', source.configMap);
      add('Secret', source.secret);
    }
  }
  for (const container of [...mapsAt(pod, ['initContainers']), ...mapsAt(pod, ['containers'])]) {
    const sources = [
      ...mapsAt(container, ['envFrom']),
      ...mapsAt(container, ['env']).map((it) => mapAt(it, ['valueFrom'])),
    ];
    for (const source of sources) {
      add('ConfigMap', source.configMapRef ?? source.configMapKeyRef);
      add('Secret', source.secretRef ?? source.secretKeyRef);
    }
  }
  return needs;
}

function backendsOf(ingress: KubeObject): Need[] {
  const paths = mapsAt(ingress, ['spec', 'rules']).flatMap((rule) => mapsAt(rule, ['http', 'paths']));
  const backends: DataMap[] = [
    mapAt(ingress, ['spec', 'defaultBackend']),
    ...paths.map((it) => mapAt(it, ['backend'])),
  ];
  return backends.map(({ service }) => ({
    kind: 'Service',
    name: valueAt(service, ['name']),
    part: valueAt(service, ['port', 'name']) ?? valueAt(service, ['port', 'number']),
  }));
}
