import type {
  ConfigMapVolumeSource,
  EnvFromSource,
  LocalObjectReference,
  SecretVolumeSource,
} from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import type { IngressTLS } from 'kubernetes-types/networking/v1';
import type * as k8s from '../../kubernetes/api-types';
import type { ConfigMapConstruct, EnvFromConstruct, SecretConstruct, ServiceAccountConstruct } from './cdk8s-plus';
import type { Layer, Layered } from './layers';

/** Kubernetes' own form of a variable's value. A cdk8s-plus `EnvValue` has it too. */
export interface EnvValue {
  value?: string;
  valueFrom?: k8s.EnvVarSource;
}

/** One key of a Secret, which is given by name or as a construct. */
export interface SecretKey {
  secret: string | SecretConstruct;
  key: string;
  optional?: boolean;
}

/** One key of a ConfigMap, which is given by name or as a construct. */
export interface ConfigMapKey {
  configMap: string | ConfigMapConstruct;
  key: string;
  optional?: boolean;
}

/** Where a variable's value comes from. */
export type EnvReference = k8s.EnvVarSource | EnvValue | SecretKey | ConfigMapKey;

export type EnvSetting = string | number | boolean | EnvReference;

export type EnvFromSetting = EnvFromSource | SecretConstruct | ConfigMapConstruct | EnvFromConstruct;

/** The metadata of an object that accompanies the workload. */
export interface ObjectSettings {
  /** Defaults to the workload's name. */
  name?: string;
  /** Overrides the construct's `labels`. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export interface ServiceSettings extends ObjectSettings, k8s.ServiceSpec {
  /** The Service's port for the container's first port. Defaults to the same number. */
  port?: number;
  /** The node port of the first port. It makes the default `type` NodePort. */
  nodePort?: number;
}

/** A string is an HTTP path on the first port. */
export interface ProbeSettings {
  readiness?: string | k8s.Probe;
  liveness?: string | k8s.Probe;
  startup?: string | k8s.Probe;
}

export interface AutoscalingSettings extends ObjectSettings, Omit<k8s.HorizontalPodAutoscalerSpec, 'scaleTargetRef'> {
  /** A percentage of the CPU request. */
  targetCPUUtilizationPercentage?: number;
  /** A percentage of the memory request. */
  targetMemoryUtilizationPercentage?: number;
}

export interface DisruptionBudgetSettings extends ObjectSettings, Omit<k8s.PodDisruptionBudgetSpec, 'selector'> {}

export interface IngressSettings extends ObjectSettings, Omit<k8s.IngressSpec, 'tls'> {
  host?: string;
  /** Defaults to `/`. */
  path?: string;
  /** Defaults to `Prefix`. */
  pathType?: k8s.HTTPIngressPath['pathType'];
  /** A port of the Service, by number or name. Defaults to its first. */
  port?: number | string;
  /** The Secret with the certificate for `host`, or Kubernetes' own list. */
  tls?: string | SecretConstruct | IngressTLS[];
}

export interface ServiceAccountSettings extends ObjectSettings {
  automountServiceAccountToken?: boolean;
  imagePullSecrets?: (LocalObjectReference | SecretConstruct)[];
}

/** A Kubernetes volume, which a `mountPath` also mounts in the main container. */
export interface VolumeSettings extends Omit<k8s.Volume, 'name' | 'configMap' | 'secret'> {
  configMap?: ConfigMapVolumeSource | ConfigMapConstruct;
  secret?: SecretVolumeSource | SecretConstruct;
  mountPath?: string;
  subPath?: string;
  readOnly?: boolean;
}

/** A sidecar or init container. It gets the same safe defaults as the main one. */
export interface ExtraContainer extends Omit<k8s.Container, 'env' | 'envFrom' | 'securityContext'> {
  env?: Record<string, EnvSetting> | k8s.EnvVar[];
  envFrom?: EnvFromSetting[];
  securityContext?: Layer<k8s.SecurityContext> | null;
}

export interface PodSettings extends Omit<k8s.PodSpec, 'containers' | 'imagePullSecrets'> {
  imagePullSecrets?: (LocalObjectReference | SecretConstruct)[];
}

/** What every workload can be told about its name and its pods. */
export interface WorkloadSettings {
  /** In a template: `<instance>` for the id `main`, else `<instance>-<id>`. Elsewhere: the id. */
  name?: string;
  /** Defaults to the instance's or the chart's. */
  namespace?: string;
  /** For every object, but not for the pods, so that a change restarts nothing. */
  labels?: Record<string, string>;
  /** For the workload alone. */
  annotations?: Record<string, string>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
  image: string;
  command?: string[];
  args?: string[];
  resources?: Omit<k8s.ResourceRequirements, 'requests' | 'limits'> & {
    requests?: Record<string, string | number>;
    limits?: Record<string, string | number>;
  };
  /** Written in this order, except that a variable comes after those that its `$(VAR)` uses. */
  env?: Record<string, EnvSetting>;
  envFrom?: EnvFromSetting[];
  /** The container's only port. */
  port?: number;
  /** A list, or a map by port name. */
  ports?: (number | k8s.ContainerPort)[] | Record<string, number | Omit<k8s.ContainerPort, 'name'>>;
  /** Variables that the container gets from the ConfigMap `<name>-config`. */
  config?: Record<string, string | number | boolean>;
  /** Contents by absolute path, mounted one by one from the ConfigMap `<name>-files`. */
  files?: Record<string, string | Uint8Array>;
  /** With `false`, the pods carry no hash of their ConfigMaps. */
  restartOnConfigChange?: boolean;
  /** With `false`, the pod and its containers get none of the safe defaults. */
  securityDefaults?: boolean;
  probes?: ProbeSettings;
  /** `true` or a map makes one. A name or a cdk8s-plus construct refers to one. */
  serviceAccount?: boolean | string | ServiceAccountConstruct | ServiceAccountSettings;
  sidecars?: ExtraContainer[];
  initContainers?: ExtraContainer[];
  /** A list, or a map by volume name. */
  volumes?: (VolumeSettings & { name: string })[] | Record<string, VolumeSettings>;
  /** Further fields of the main container. */
  container?: Partial<Omit<k8s.Container, 'image'>>;
  /** Further fields of the pod's spec. */
  pod?: PodSettings;
}

/** What a Deployment and a StatefulSet share: their pods keep running, and can be reached and scaled. */
export interface ReplicatedSettings extends WorkloadSettings {
  /** Left out when an autoscaler targets the workload. */
  replicas?: number;
  /** There is a Service whenever there is a port, unless this is `false`. */
  service?: boolean | ServiceSettings;
  autoscaling?: false | AutoscalingSettings;
  disruptionBudget?: false | DisruptionBudgetSettings;
  /** A string is the host. */
  ingress?: false | string | IngressSettings;
  /** Only for adopting a workload that already runs: its selector, which Kubernetes lets nobody change. */
  selector?: Record<string, string> | LabelSelector;
}

/** Everything that a `TemplatedDeployment` can be told, once its layers are merged. */
export interface DeploymentSettings extends ReplicatedSettings {
  strategy?: k8s.DeploymentStrategy;
  /** Further fields of the Deployment's spec, such as `revisionHistoryLimit`. */
  spec?: Omit<k8s.DeploymentSpec, 'replicas' | 'selector' | 'strategy' | 'template'>;
}

export interface TemplatedDeploymentProps extends Layered<DeploymentSettings> {
  /** Settings that the other props override: maps merge, `null` removes a key, lists replace. */
  readonly template?: Layered<DeploymentSettings>;
}
