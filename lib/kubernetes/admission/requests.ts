import type { PersistentVolumeClaim, PodSpec, PodTemplateSpec } from 'kubernetes-types/core/v1';
import { type DataMap, type FieldPath, type StringMap, valueAt } from '../../core/data';
import type { KubeMetadata, KubeObject } from '../objects';
import { podOf } from '../pod-template';

/** An object that reaches admission: one that is applied, or one that a controller makes from its template. */
export interface Request {
  /** With the server's defaults. */
  readonly object: KubeObject;
  /** Where its template is in the applied object. It is empty for that object itself. */
  readonly path: FieldPath;
  readonly copies: number;
  /** A Job's pods end, so that the next Job can have their share of a quota. */
  readonly isTransient: boolean;
}

const TOKEN = { name: 'kube-api-access', path: '/var/run/secrets/kubernetes.io/serviceaccount' };
const OWNER_OF_PODS: Readonly<Record<string, string>> = { Deployment: 'ReplicaSet', CronJob: 'Job' };
const JOB_LABELS = ['job-name', 'controller-uid', 'batch.kubernetes.io/job-name', 'batch.kubernetes.io/controller-uid'];
/** The labels that a workload's controller adds to its pods. */
const POD_LABELS: Readonly<Record<string, readonly string[]>> = {
  CronJob: JOB_LABELS,
  DaemonSet: ['controller-revision-hash', 'pod-template-generation'],
  Deployment: ['pod-template-hash'],
  Job: JOB_LABELS,
  StatefulSet: ['controller-revision-hash', 'statefulset.kubernetes.io/pod-name', 'apps.kubernetes.io/pod-index'],
};

type Kind = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** The kinds that the requests of an object may have. */
export function kindsFrom(object: KubeObject): Kind[] {
  if (podOf(object) === undefined) return [object];
  const owner = { apiVersion: object.apiVersion, kind: OWNER_OF_PODS[object.kind] ?? object.kind };
  return [object, owner, { apiVersion: 'v1', kind: 'Pod' }, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' }];
}

/** An object, and all that controllers make from it. `leastReplicas` is that of its autoscaler. */
export function requestsOf(
  object: KubeObject,
  leastReplicas: number | undefined,
  withDefaults: (made: KubeObject) => KubeObject,
): Request[] {
  const own: Request = { object, path: [], copies: 1, isTransient: false };
  const workload = podOf(object);
  if (workload === undefined) return [own];
  const { apiVersion, kind, metadata } = object;
  const path = workload.path.slice(0, -1);
  const isTransient = kind === 'Job' || kind === 'CronJob';
  const copies = leastReplicas ?? (valueAt(object, ['spec', 'replicas']) as number | undefined) ?? 1;
  const made = (madeKind: string, at: FieldPath): Request => {
    const template = valueAt(object, at) as PodTemplateSpec;
    const owner = { apiVersion, kind: OWNER_OF_PODS[kind] ?? kind, name: metadata.name, controller: true };
    const name = { name: `${metadata.name}-0`, generateName: `${metadata.name}-`, namespace: metadata.namespace };
    const labels = madeKind === 'Pod' ? podLabelsOf(object, template) : template.metadata?.labels;
    const madeMetadata = { ...template.metadata, ...name, labels, ownerReferences: [owner] } as KubeMetadata;
    const madeObject = { apiVersion: 'v1', kind: madeKind, metadata: madeMetadata, spec: template.spec };
    return { object: madeObject, path: at, copies, isTransient };
  };

  const pod = kind === 'Pod' ? own : made('Pod', path);
  const claimTemplates = (valueAt(object, ['spec', 'volumeClaimTemplates']) ?? []) as PersistentVolumeClaim[];
  const claimPaths = [
    ...claimTemplates.map((_, index) => ['spec', 'volumeClaimTemplates', index]),
    ...(workload.spec.volumes ?? []).flatMap(({ ephemeral }, index) =>
      ephemeral?.volumeClaimTemplate ? [[...workload.path, 'volumes', index, 'ephemeral', 'volumeClaimTemplate']] : [],
    ),
  ];
  return [
    ...(kind === 'Pod' ? [] : [own]),
    ...ownersOfPods(object).map((it) => ({ ...it, object: withDefaults(it.object) })),
    { ...pod, object: { ...pod.object, spec: asPod(workload.spec) } },
    ...claimPaths.map((at) => made('PersistentVolumeClaim', at)),
  ];
}

/** The ReplicaSet of a Deployment, or a Job of a CronJob. */
function ownersOfPods(workload: KubeObject): Request[] {
  const { apiVersion, kind, metadata } = workload;
  const spec = workload.spec as DataMap;
  const request = (path: FieldPath, own: object | undefined, madeSpec: unknown): Request[] => {
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, controller: true }];
    const madeMetadata = { ...own, name: `${metadata.name}-0`, namespace: metadata.namespace, ownerReferences };
    const object = { apiVersion, kind: OWNER_OF_PODS[kind], metadata: madeMetadata, spec: madeSpec } as KubeObject;
    return [{ object, path, copies: 1, isTransient: kind === 'CronJob' }];
  };
  if (kind === 'CronJob') {
    const job = spec.jobTemplate as Partial<KubeObject>;
    return request(['spec', 'jobTemplate'], job.metadata, job.spec);
  }
  if (kind !== 'Deployment') return [];
  const { replicas, selector, template, minReadySeconds = 0 } = spec;
  const labels = podLabelsOf(workload, template as PodTemplateSpec);
  const annotations = { ...metadata.annotations, 'deployment.kubernetes.io/revision': '1' };
  return request(['spec'], { labels, annotations }, { replicas, selector, template, minReadySeconds });
}

/** The values of the controller's labels are stand-ins. */
function podLabelsOf({ kind, metadata }: KubeObject, template: PodTemplateSpec): StringMap {
  const added = (POD_LABELS[kind] ?? []).map((key) => [key, key.endsWith('-name') ? metadata.name : '0']);
  return { ...Object.fromEntries(added), ...template.metadata?.labels };
}

/** What the server adds to a pod and not to a template. Items go at the ends of lists, so that indexes stay. */
function asPod(template: PodSpec): PodSpec {
  const spec = structuredClone(template);
  const hasToken = spec.automountServiceAccountToken !== false;
  for (const container of [...(spec.initContainers ?? []), ...spec.containers]) {
    const { resources, ports = [], volumeMounts = [] } = container;
    if (resources?.limits) resources.requests = { ...resources.limits, ...resources.requests };
    if (spec.hostNetwork) for (const port of ports) port.hostPort ??= port.containerPort;
    if (hasToken)
      container.volumeMounts = [...volumeMounts, { name: TOKEN.name, mountPath: TOKEN.path, readOnly: true }];
  }
  if (hasToken) {
    const projected = { sources: [{ serviceAccountToken: { path: 'token' } }] };
    spec.volumes = [...(spec.volumes ?? []), { name: TOKEN.name, projected }];
  }
  const tolerations = ['not-ready', 'unreachable'].map((state) => {
    return { key: `node.kubernetes.io/${state}`, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 };
  });
  const defaults = { enableServiceLinks: true, priority: 0, serviceAccount: 'default', serviceAccountName: 'default' };
  return { ...defaults, ...spec, tolerations: [...(spec.tolerations ?? []), ...tolerations] };
}

/** The spec of a request that is for a pod. */
export function podSpecOf({ apiVersion, kind, spec }: KubeObject): PodSpec | undefined {
  return kind === 'Pod' && apiVersion === 'v1' ? (spec as PodSpec) : undefined;
}
