import { type DataMap, isMap, valueAt } from '../core/data';
import { groupKindOf, groupOf, type KubeObject, objectKey } from '../kubernetes/objects';
import { ownedAnnotation, ownedFieldsOf, pathAt, REPLICAS } from '../kubernetes/owned-fields';
import type { RenderedInstance } from './model';

const INJECTS_CA =
  /^(?:cert-manager\.io\/inject-(?:ca-from|ca-from-secret|apiserver-ca)|[\w.]+openshift\.io\/inject-cabundle)$/;

/** The maps that hold a `caBundle`, by kind. */
const CA_HOLDERS: ReadonlyMap<string, (object: KubeObject) => unknown[]> = new Map([
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', clientsOfWebhooks],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', clientsOfWebhooks],
  ['APIService.apiregistration.k8s.io', ({ spec }) => [spec]],
  [
    'CustomResourceDefinition.apiextensions.k8s.io',
    ({ spec }) => [valueAt(spec, ['conversion', 'webhook', 'clientConfig'])],
  ],
]);

/** Keeps the engine from fighting a controller, wherever a cluster's objects show that one owns a field. */
export function yieldToKnownOwners(instances: readonly RenderedInstance[], crds: readonly KubeObject[]): void {
  const autoscalers = new Map<string, KubeObject>();
  for (const { objects } of instances) {
    for (const object of objects) {
      const target = isMap(object.spec) ? object.spec.scaleTargetRef : undefined;
      if (isMap(target)) autoscalers.set(keyOfTarget(target, object), object);
      else dropFilledFields(object);
    }
  }
  if (autoscalers.size === 0) return;
  const all = instances.flatMap(({ objects }) => objects);
  const pointers = scalePointers([...crds, ...all]);
  for (const object of all) {
    const autoscaler = autoscalers.get(objectKey(object));
    if (autoscaler) yieldReplicas(object, pointers.get(groupKindOf(object)) ?? REPLICAS, autoscaler);
  }
}

/** A HorizontalPodAutoscaler, KEDA's ScaledObject and their like all name their target so. KEDA has these defaults. */
function keyOfTarget({ apiVersion = 'apps/v1', kind = 'Deployment', name }: DataMap, autoscaler: KubeObject): string {
  const group = groupOf(String(apiVersion));
  return `${kind}${group && `.${group}`}/${autoscaler.metadata.namespace}/${name}`;
}

/** Where each custom kind keeps its count. */
function scalePointers(objects: readonly KubeObject[]): Map<string, string> {
  const pointers = new Map<string, string>();
  for (const { kind, spec } of objects) {
    const versions = kind === 'CustomResourceDefinition' ? valueAt(spec, ['versions']) : undefined;
    for (const version of Array.isArray(versions) ? versions : []) {
      const path = valueAt(version, ['subresources', 'scale', 'specReplicasPath']);
      if (typeof path !== 'string') continue;
      pointers.set(`${valueAt(spec, ['names', 'kind'])}.${valueAt(spec, ['group'])}`, path.replaceAll('.', '/'));
    }
  }
  return pointers;
}

/**
 * The count stays in the object, and none is added to one that has none. The sync that brings an ignore rule may run
 * without it, and would then reset a removed count to 1, or overwrite the autoscaler's with an added one.
 */
function yieldReplicas(workload: KubeObject, pointer: string, autoscaler: KubeObject): void {
  const path = pathAt(workload, pointer);
  const count = path && valueAt(workload, path);
  if (path === undefined || typeof count !== 'number') return;
  const { minReplicas, minReplicaCount } = autoscaler.spec as DataMap;
  // This autoscaler never scales up from 0, so that count is how its workload is stopped.
  if (count === 0 && autoscaler.kind === 'HorizontalPodAutoscaler' && minReplicas !== 0) return;
  const least = Number(minReplicas ?? minReplicaCount);
  if (count < least) (valueAt(workload, path.slice(0, -1)) as DataMap)[path.at(-1) as string] = least;
  workload.metadata.annotations = { ...workload.metadata.annotations, [ownedAnnotation(pointer)]: pointer };
}

/** A controller fills these fields whatever they hold, and they may be absent. So they need no ignore rule. */
function dropFilledFields(object: KubeObject): void {
  const { kind, metadata, aggregationRule } = object;
  if (kind === 'ClusterRole' && aggregationRule && ownedFieldsOf(object).length === 0) delete object.rules;
  const holdersOf = metadata.namespace === undefined ? CA_HOLDERS.get(groupKindOf(object)) : undefined;
  if (holdersOf === undefined || ownedFieldsOf(object).length > 0) return;
  const isInjected = Object.entries(metadata.annotations ?? {}).some(
    ([key, value]) => INJECTS_CA.test(key) && value !== 'false',
  );
  for (const holder of holdersOf(object))
    if (isMap(holder) && (isInjected || isBlank(holder.caBundle))) delete holder.caBundle;
}

/** A bundle with no certificate, such as `Cg==`, holds the place for one that a Job or the webhook itself writes. */
function isBlank(bundle: unknown): boolean {
  return bundle === null || (typeof bundle === 'string' && /^(?:Cg==)?$/.test(bundle));
}

function clientsOfWebhooks({ webhooks }: KubeObject): unknown[] {
  return Array.isArray(webhooks) ? webhooks.map((webhook) => valueAt(webhook, ['clientConfig'])) : [];
}
