import { append, type DataMap, isMap, memoize, valueAt } from '../../core/data';
import { groupKindOf, INSTANCE_LABEL, type KubeObject, objectKey, TEMPLATE_LABEL } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import { isGatewayRoute, routeBackends } from '../../kubernetes/routes';
import { mapAt, mapsAt } from './difference';
import type { HazardContext } from './index';

type Lookup = (key: string) => readonly KubeObject[];

const indexFor = memoize((objects: readonly KubeObject[]) => new ClusterIndex(objects), new WeakMap());

export function indexOf({ objects }: HazardContext): ClusterIndex {
  return indexFor(objects);
}

function podLabelsOf(object: KubeObject): DataMap {
  const path = podOf(object)?.path;
  return path === undefined ? {} : mapAt(object, [...path.slice(0, -1), 'metadata', 'labels']);
}

export function selectorOf(service: KubeObject): DataMap {
  const isSelecting = groupKindOf(service) === 'Service' && mapAt(service, ['spec']).type !== 'ExternalName';
  return isSelecting ? mapAt(service, ['spec', 'selector']) : {};
}

/** Answers questions about a cluster's objects. Each table is built when first asked, which most changes never do. */
class ClusterIndex {
  private readonly byKey = this.table((object) => [objectKey(object)]);
  private readonly byInstance = this.table((object) =>
    object.metadata.labels?.[INSTANCE_LABEL] ? [instanceOf(object)] : [],
  );
  private readonly byPodLabel = this.table((object) => pairsOf(object, podLabelsOf(object)));
  private readonly bySelector = this.table((object) => this.rarestPair(object));
  private readonly byNeed = this.table((object) =>
    needsOf(object).map(({ kind, name }) => `${kind}/${object.metadata.namespace ?? ''}/${name}`),
  );

  constructor(private readonly objects: readonly KubeObject[]) {}

  find(groupKind: string, namespace: string | undefined, name: unknown): KubeObject | undefined {
    return this.byKey(`${groupKind}/${namespace ?? ''}/${name}`)[0];
  }

  /** The objects of the same instance. */
  siblingsOf(object: KubeObject): readonly KubeObject[] {
    return this.byInstance(instanceOf(object));
  }

  /** The workloads, Ingresses and routes that need an object. */
  usersOf(object: KubeObject): KubeObject[] {
    return [...new Set(this.byNeed(objectKey(object)))];
  }

  workloadsOf(service: KubeObject): KubeObject[] {
    return this.rarestPair(service)
      .flatMap(this.byPodLabel)
      .filter((workload) => selects(service, workload));
  }

  servicesOf(workload: KubeObject): KubeObject[] {
    return pairsOf(workload, podLabelsOf(workload))
      .flatMap(this.bySelector)
      .filter((service) => selects(service, workload));
  }

  /** The label of a Service's selector that the fewest pods have, so that a label that all pods share does not slow the search. */
  private rarestPair(service: KubeObject): string[] {
    return pairsOf(service, selectorOf(service))
      .sort((a, b) => this.byPodLabel(a).length - this.byPodLabel(b).length)
      .slice(0, 1);
  }

  private table(keysOf: (object: KubeObject) => string[]): Lookup {
    let table: Map<string, KubeObject[]> | undefined;
    return (key) => {
      if (table === undefined) {
        table = new Map();
        for (const object of this.objects) for (const each of keysOf(object)) append(table, each, object);
      }
      return table.get(key) ?? [];
    };
  }
}

function selects(service: KubeObject, workload: KubeObject): boolean {
  const labels = podLabelsOf(workload);
  return Object.entries(selectorOf(service)).every(([key, value]) => labels[key] === value);
}

function pairsOf({ metadata }: KubeObject, labels: DataMap): string[] {
  return Object.entries(labels).map(([key, value]) => `${metadata.namespace}/${key}=${value}`);
}

function instanceOf({ metadata: { labels } }: KubeObject): string {
  return `${labels?.[TEMPLATE_LABEL]}/${labels?.[INSTANCE_LABEL]}`;
}

/** An object of the same namespace that another cannot work without, or one of its keys or ports. */
interface Need {
  readonly kind: string;
  readonly name: unknown;
  readonly part?: unknown;
}

/** What a workload's pods need to start, and the Services that an Ingress or a Gateway route sends to. */
export function needsOf(object: KubeObject): Need[] {
  if (object.kind === 'Ingress') return backendsOf(object);
  if (isGatewayRoute(object))
    return routeBackends(object).map(({ name, port }) => ({ kind: 'Service', name, part: port }));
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
    for (const { name, subPath } of mapsAt(container, ['volumeMounts'])) {
      const { configMap, secret } = mapsAt(pod, ['volumes']).find((volume) => volume.name === name) ?? {};
      const source = configMap ?? secret;
      // With `items`, a subPath names one of their paths and no key.
      if (subPath && isMap(source) && !source.items)
        add(configMap ? 'ConfigMap' : 'Secret', { ...source, key: subPath });
    }
    const valueSources = mapsAt(container, ['env']).map((it) => mapAt(it, ['valueFrom']));
    for (const source of [...mapsAt(container, ['envFrom']), ...valueSources]) {
      add('ConfigMap', source.configMapRef ?? source.configMapKeyRef);
      add('Secret', source.secretRef ?? source.secretKeyRef);
    }
  }
  return needs;
}

function backendsOf(ingress: KubeObject): Need[] {
  const paths = mapsAt(ingress, ['spec', 'rules']).flatMap((rule) => mapsAt(rule, ['http', 'paths']));
  const backends = [mapAt(ingress, ['spec', 'defaultBackend']), ...paths.map((it) => mapAt(it, ['backend']))];
  return backends.map(({ service }) => ({
    kind: 'Service',
    name: valueAt(service, ['name']),
    part: valueAt(service, ['port', 'name']) ?? valueAt(service, ['port', 'number']),
  }));
}
