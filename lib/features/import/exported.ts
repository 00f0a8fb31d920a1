import type { KubeObject } from '../../kubernetes/objects';

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const BOOKKEEPING = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  'argocd.argoproj.io/tracking-id',
];

/** Whether an object was saved from a cluster, as by `kubectl get -o yaml`. */
export function isExported({ metadata }: KubeObject): boolean {
  return Boolean(metadata.uid || metadata.resourceVersion);
}

/** An exported object without what the server and its former owner wrote. An old `resourceVersion` fails every apply. */
export function withoutServerFields(object: KubeObject): KubeObject {
  const { status: _status, ...rest } = structuredClone(object);
  for (const field of SERVER_FIELDS) delete rest.metadata[field];
  for (const key of BOOKKEEPING) {
    delete rest.metadata.labels?.[key];
    delete rest.metadata.annotations?.[key];
  }
  return rest;
}
