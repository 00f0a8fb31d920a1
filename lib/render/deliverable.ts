import { RESOURCE_POLICY } from '../constructs/helm/annotations';
import { isJob, removeTtl, versionHookJobs } from '../constructs/helm/hook-jobs';
import { valueAt } from '../core/data';
import type { Problem } from '../core/problem';
import { engineNamed } from '../delivery';
import type { Engine } from '../delivery/engine';
import { completeProtection, isHookOf, protectFromPruning } from '../delivery/lifecycle';
import { dropNullFields } from '../kubernetes/nulls';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import type { ResolvedCluster } from '../resolve/model';
import type { RenderedInstance } from './model';
import { shareCrds } from './shared-crds';

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'managedFields'];

/** Changes what Helm or kubectl would apply as it is, and an engine that applies it again and again could not. */
export function makeDeliverable(
  { delivery }: ResolvedCluster,
  instances: readonly RenderedInstance[],
  fleetCrds: readonly KubeObject[],
  problems: Problem[],
): void {
  const engine = delivery && engineNamed(delivery.engine);
  for (const { objects } of instances) {
    objects.forEach(dropServerFields);
    setLifecycles(objects, engine);
  }
  dropNulls(instances, [...fleetCrds, ...shareCrds(instances, problems)]);
}

/** An object that was saved from a cluster has these. A create ignores them, and a server-side apply fails on them. */
function dropServerFields({ metadata }: KubeObject): void {
  for (const key of SERVER_FIELDS) if (key in metadata) Reflect.deleteProperty(metadata, key);
}

/** Sets when the cluster's engine, if it has one, makes each of an instance's objects again, and when it deletes it. */
function setLifecycles(objects: readonly KubeObject[], engine: Engine | undefined): void {
  versionHookJobs(objects, engine?.rerunAnnotations);
  for (const object of objects) {
    if (isJob(object) && !isHookOf(engine, object)) removeTtl(object);
    const policy = object.metadata.annotations?.[RESOURCE_POLICY];
    if (typeof policy === 'string' && policy.trim().toLowerCase() === 'keep') protectFromPruning(object);
    else completeProtection(object);
  }
}

function dropNulls(instances: readonly RenderedInstance[], crds: readonly KubeObject[]): void {
  if (crds.length === 0) return;
  const byKind = new Map(crds.map((crd) => [kindDefinedBy(crd), crd]));
  for (const object of instances.flatMap(({ objects }) => objects)) {
    const crd = byKind.get(groupKindOf(object));
    if (crd !== undefined) dropNullFields(object, crd);
  }
}

function kindDefinedBy({ spec }: KubeObject): string {
  return `${valueAt(spec, ['names', 'kind'])}.${valueAt(spec, ['group'])}`;
}
