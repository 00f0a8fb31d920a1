// cdk8s-plus by shape, so that the types fit every `cdk8s-plus-NN`, and compile with none installed. Its classes have
// private members, so no shape equals one. Where it asks for one of them, the type here is `never`, which fits all.
import type { IConstruct } from 'constructs';
import type { PodSpec } from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';

/** A resource of cdk8s-plus, or an `ApiObject`. Its kind is checked when the workload is made. */
export interface ResourceConstruct extends IConstruct {
  readonly kind: string;
  readonly name: string;
}

export interface SecretConstruct extends ResourceConstruct {}

export interface ConfigMapConstruct extends ResourceConstruct {}

export interface ServiceAccountConstruct extends ResourceConstruct {}

/** What `Env.fromSecret()` and `Env.fromConfigMap()` give. */
export interface EnvFromConstruct {
  _toKube(): object;
}

export interface PodSelectorConfig {
  readonly labelSelector: never;
  readonly namespaces?: { readonly names: string[] };
}

export interface ScalingTarget {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly containers: never[];
}

export function toPodSelectorConfig(selector: LabelSelector, namespace: string | undefined): PodSelectorConfig {
  const labelSelector = { isEmpty: (): boolean => false, _toKube: (): unknown => selector };
  return {
    labelSelector: labelSelector as never,
    namespaces: namespace === undefined ? undefined : { names: [namespace] },
  };
}

/** The fields of containers that cdk8s-plus reads. */
export function toContainers(pod: PodSpec): never[] {
  return pod.containers.map(({ name, ports = [], resources: { requests, limits } = {} }) => ({
    name,
    ports: ports.map((port) => ({ number: port.containerPort, name: port.name, protocol: port.protocol })),
    resources: {
      cpu: { request: requests?.cpu, limit: limits?.cpu },
      memory: { request: requests?.memory, limit: limits?.memory },
    },
  })) as never[];
}
