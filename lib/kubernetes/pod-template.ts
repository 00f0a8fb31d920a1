import type { Container, PodSpec, PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { FieldPath, StringMap } from '../core/data';
import { groupOf, type KubeObject } from './objects';

/** The pod that a workload runs. */
interface Pod {
  readonly spec: PodSpec;
  readonly labels: StringMap | undefined;
  /** The path of its `spec` in the object. */
  readonly path: FieldPath;
}

const TEMPLATE = ['spec', 'template', 'spec'];
const WORKLOADS = new Map<string, { readonly group: string; readonly path: FieldPath }>([
  ['Pod', { group: '', path: ['spec'] }],
  ['ReplicationController', { group: '', path: TEMPLATE }],
  ['DaemonSet', { group: 'apps', path: TEMPLATE }],
  ['Deployment', { group: 'apps', path: TEMPLATE }],
  ['ReplicaSet', { group: 'apps', path: TEMPLATE }],
  ['StatefulSet', { group: 'apps', path: TEMPLATE }],
  ['Job', { group: 'batch', path: TEMPLATE }],
  ['CronJob', { group: 'batch', path: ['spec', 'jobTemplate', ...TEMPLATE] }],
]);

interface Templated {
  readonly spec?: { readonly template?: PodTemplateSpec; readonly jobTemplate?: Templated };
}

export function podOf(object: KubeObject): Pod | undefined {
  const { kind } = object;
  const workload = WORKLOADS.get(kind);
  if (workload === undefined || workload.group !== groupOf(object.apiVersion)) return undefined;
  const holder = kind === 'CronJob' ? (object as Templated).spec?.jobTemplate : (object as Templated);
  const template = kind === 'Pod' ? (object as PodTemplateSpec) : holder?.spec?.template;
  const spec = template?.spec;
  return typeof spec === 'object' && spec
    ? { spec, labels: template?.metadata?.labels, path: workload.path }
    : undefined;
}

/** The init containers and containers of a Pod or of a built-in workload. Other kinds have none. */
export function containersOf(object: KubeObject): Container[] {
  const spec = podOf(object)?.spec;
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}
