import { isDeepStrictEqual } from 'node:util';
import { type DataMap, valueAt } from '../../core/data';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { parseQuantity } from '../../kubernetes/quantity';
import { indexOf } from './cluster-index';
import { mapAt, mapsAt, specOf } from './difference';
import { immutable } from './immutable-fields';
import type { Finding, HazardContext } from './model';

const STORAGE = ['spec', 'resources', 'requests', 'storage'];

/** Changes to fields that the server lets change in some ways only. */
export function oneWayChanges(before: KubeObject, after: KubeObject, cluster: HazardContext): Finding[] {
  switch (groupKindOf(after)) {
    case 'ConfigMap':
    case 'Secret':
      return before.immutable === true ? sealedData(before, after) : [];
    case 'PersistentVolumeClaim':
      return claimSize(before, after, cluster);
    case 'Service':
      return serviceAddress(before, after);
    case 'Pod':
      return podLimits(before, after);
    default:
      return [];
  }
}

/** A ConfigMap's or Secret's entries, with `stringData` encoded and merged as the server does it. */
export function entriesOf(object: KubeObject): DataMap {
  const encoded = Object.entries(mapAt(object, ['stringData'])).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  return { ...mapAt(object, ['data']), ...mapAt(object, ['binaryData']), ...Object.fromEntries(encoded) };
}

function sealedData(before: KubeObject, after: KubeObject): Finding[] {
  if (after.immutable !== true) return [immutable(after, ['immutable'], 'the server refuses to make it mutable again')];
  if (isDeepStrictEqual(entriesOf(before), entriesOf(after))) return [];
  return [immutable(after, ['data'], 'it is marked immutable, so its data cannot change')];
}

function claimSize(before: KubeObject, after: KubeObject, cluster: HazardContext): Finding[] {
  const growth = Number(parseQuantity(valueAt(after, STORAGE))) - Number(parseQuantity(valueAt(before, STORAGE)));
  if (growth < 0) return [immutable(after, STORAGE, 'the server refuses to shrink a claim')];
  if (!(growth > 0)) return [];
  const name = specOf(after).storageClassName;
  const storageClass = indexOf(cluster).find('StorageClass.storage.k8s.io', undefined, name);
  if (name !== '' && (storageClass === undefined || storageClass.allowVolumeExpansion === true)) return [];
  return [immutable(after, STORAGE, 'the server refuses to grow a claim unless its class has allowVolumeExpansion')];
}

function serviceAddress(before: KubeObject, after: KubeObject): Finding[] {
  if (specOf(before).type === 'ExternalName' || specOf(after).type === 'ExternalName') return [];
  const [was, is] = [before, after].map((it) => specOf(it).clusterIP || valueAt(it, ['spec', 'clusterIPs', 0]));
  const path = ['spec', 'clusterIP'];
  if (was !== is && (was === 'None' || is === 'None')) {
    const message = is
      ? 'the server refuses to change whether a Service is headless'
      : 'the Service stays headless: the server keeps "None"';
    // With a type that needs an address, that is a refused update.
    return is || (specOf(after).type ?? 'ClusterIP') === 'ClusterIP' ? [immutable(after, path, message)] : [];
  }
  if (was && is && was !== is) return [immutable(after, path)];
  const [from, to] = [before, after].map((it) => valueAt(it, ['spec', 'ipFamilies', 0]));
  const isBare = is === 'None' && specOf(after).selector === undefined;
  return from && to && from !== to && !isBare ? [immutable(after, ['spec', 'ipFamilies'])] : [];
}

function podLimits(before: KubeObject, after: KubeObject): Finding[] {
  const findings: Finding[] = [];
  const [was, is] = [before, after].map((it) => Number(specOf(it).activeDeadlineSeconds ?? Number.POSITIVE_INFINITY));
  if (Number(is) > Number(was)) {
    findings.push(immutable(after, ['spec', 'activeDeadlineSeconds'], "the server refuses to extend a Pod's deadline"));
  }
  if (!includesAll(after, before, 'tolerations')) {
    findings.push(
      immutable(after, ['spec', 'tolerations'], "the server refuses to change or remove a Pod's toleration"),
    );
  }
  if (!includesAll(before, after, 'schedulingGates')) {
    findings.push(immutable(after, ['spec', 'schedulingGates'], 'the server refuses to add a gate to a Pod'));
  }
  return findings;
}

function includesAll(whole: KubeObject, part: KubeObject, list: string): boolean {
  const [all = [], some = []] = [whole, part].map((pod) =>
    mapsAt(pod, ['spec', list]).map(({ name, key, operator, value, effect }) =>
      [name, key, operator, value, effect].join(),
    ),
  );
  return some.every((item) => all.includes(item));
}
