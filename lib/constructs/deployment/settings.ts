import type { EnvFrom, IConfigMap, ISecret, IServiceAccount } from 'cdk8s-plus-28';
import type { IConstruct } from 'constructs';
import type { DeploymentSpec, DeploymentStrategy } from 'kubernetes-types/apps/v1';
import type { HorizontalPodAutoscalerSpec } from 'kubernetes-types/autoscaling/v2';
import type * as core from 'kubernetes-types/core/v1';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import type { IngressSpec, IngressTLS } from 'kubernetes-types/networking/v1';
import type { PodDisruptionBudgetSpec } from 'kubernetes-types/policy/v1';
import { type DataMap, isMap, ownValue, setOwn } from '../../core/data';

/** A value that is given whole, such as a list's item. It is only read, so it may be `as const`. */
export type Whole<T> = T extends IConstruct | EnvFrom ? T : { readonly [K in keyof T]: Whole<T[K]> };

/** Settings to lay over others: any key may be left out, or be `null` to remove it. Lists are given whole. */
export type Layer<T> = T extends IConstruct | Uint8Array
  ? T
  : T extends readonly unknown[]
    ? Whole<T>
    : T extends object
      ? { readonly [K in keyof T]?: Layer<T[K]> | null }
      : T;

/** Where a variable's value comes from. A cdk8s-plus `EnvValue` has the second form. */
export type EnvReference =
  | core.EnvVarSource
  | { value?: string; valueFrom?: core.EnvVarSource }
  | { secret: string | ISecret; key: string; optional?: boolean }
  | { configMap: string | IConfigMap; key: string; optional?: boolean };

export type EnvSetting = string | number | boolean | EnvReference;

export type EnvFromSetting = core.EnvFromSource | ISecret | IConfigMap | EnvFrom;

/** The metadata of an object that accompanies the Deployment. */
export interface ObjectSettings {
  /** Defaults to the Deployment's name. */
  name?: string;
  /** Overrides the construct's `labels`. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export interface ServiceSettings extends ObjectSettings, core.ServiceSpec {
  /** The Service's port for the container's first port. Defaults to the same number. */
  port?: number;
  /** The node port of the first port. It makes the default `type` NodePort. */
  nodePort?: number;
}

/** A string is an HTTP path on the first port. */
export interface ProbeSettings {
  readiness?: string | core.Probe;
  liveness?: string | core.Probe;
  startup?: string | core.Probe;
}

export interface AutoscalingSettings extends ObjectSettings, Omit<HorizontalPodAutoscalerSpec, 'scaleTargetRef'> {
  /** A percentage of the CPU request. */
  targetCPUUtilizationPercentage?: number;
  /** A percentage of the memory request. */
  targetMemoryUtilizationPercentage?: number;
}

export interface DisruptionBudgetSettings extends ObjectSettings, Omit<PodDisruptionBudgetSpec, 'selector'> {}

export interface IngressSettings extends ObjectSettings, Omit<IngressSpec, 'tls'> {
  host?: string;
  /** Defaults to `/`. */
  path?: string;
  /** Defaults to `Prefix`. */
  pathType?: string;
  /** A port of the Service, by number or name. Defaults to its first. */
  port?: number | string;
  /** The Secret with the certificate for `host`, or Kubernetes' own list. */
  tls?: string | ISecret | IngressTLS[];
}

export interface ServiceAccountSettings extends ObjectSettings {
  automountServiceAccountToken?: boolean;
  imagePullSecrets?: (core.LocalObjectReference | ISecret)[];
}

/** A Kubernetes volume, which a `mountPath` also mounts in the main container. */
export interface VolumeSettings extends Omit<core.Volume, 'name' | 'configMap' | 'secret'> {
  configMap?: core.ConfigMapVolumeSource | IConfigMap;
  secret?: core.SecretVolumeSource | ISecret;
  mountPath?: string;
  subPath?: string;
  readOnly?: boolean;
}

/** A sidecar or init container. It gets the same safe defaults as the main one. */
export interface ExtraContainer extends Omit<core.Container, 'env' | 'envFrom' | 'securityContext'> {
  env?: Record<string, EnvSetting> | core.EnvVar[];
  envFrom?: EnvFromSetting[];
  securityContext?: Layer<core.SecurityContext> | null;
}

export interface PodSettings extends Omit<core.PodSpec, 'containers' | 'imagePullSecrets'> {
  imagePullSecrets?: (core.LocalObjectReference | ISecret)[];
}

/** Everything that a `TemplatedDeployment` can be told, once its layers are merged. */
export interface DeploymentSettings {
  /** In a template: `<instance>` for the id `main`, else `<instance>-<id>`. Elsewhere: the id. */
  name?: string;
  /** Defaults to the instance's or the chart's. */
  namespace?: string;
  /** For every object, but not for the pods, so that a change restarts nothing. */
  labels?: Record<string, string>;
  /** For the Deployment alone. */
  annotations?: Record<string, string>;
  podLabels?: Record<string, string>;
  podAnnotations?: Record<string, string>;
  image: string;
  command?: string[];
  args?: string[];
  /** Left out when an autoscaler targets the Deployment. */
  replicas?: number;
  resources?: Omit<core.ResourceRequirements, 'requests' | 'limits'> & {
    requests?: Record<string, string | number>;
    limits?: Record<string, string | number>;
  };
  strategy?: DeploymentStrategy;
  /** Written in this order, except that a variable comes after those that its `$(VAR)` uses. */
  env?: Record<string, EnvSetting>;
  envFrom?: EnvFromSetting[];
  /** The container's only port. */
  port?: number;
  /** A list, or a map by port name. */
  ports?: (number | core.ContainerPort)[] | Record<string, number | Omit<core.ContainerPort, 'name'>>;
  /** There is a Service whenever there is a port, unless this is `false`. */
  service?: boolean | ServiceSettings;
  /** Variables that the container gets from the ConfigMap `<name>-config`. */
  config?: Record<string, string | number | boolean>;
  /** Contents by absolute path, mounted one by one from the ConfigMap `<name>-files`. */
  files?: Record<string, string | Uint8Array>;
  /** With `false`, the pods carry no hash of their ConfigMaps. */
  restartOnConfigChange?: boolean;
  /** With `false`, the pod and its containers get none of the safe defaults. */
  securityDefaults?: boolean;
  probes?: ProbeSettings;
  autoscaling?: false | AutoscalingSettings;
  disruptionBudget?: false | DisruptionBudgetSettings;
  /** A string is the host. */
  ingress?: false | string | IngressSettings;
  /** `true` or a map makes one. A name or a cdk8s-plus construct refers to one. */
  serviceAccount?: boolean | string | IServiceAccount | ServiceAccountSettings;
  sidecars?: ExtraContainer[];
  initContainers?: ExtraContainer[];
  /** A list, or a map by volume name. */
  volumes?: (VolumeSettings & { name: string })[] | Record<string, VolumeSettings>;
  /** Further fields of the main container. */
  container?: Partial<Omit<core.Container, 'image'>>;
  /** Further fields of the pod's spec. */
  pod?: PodSettings;
  /** Further fields of the Deployment's spec, such as `revisionHistoryLimit`. */
  spec?: Omit<DeploymentSpec, 'replicas' | 'selector' | 'strategy' | 'template'>;
  /** Only for adopting a Deployment that already runs: its selector, which Kubernetes lets nobody change. */
  selector?: Record<string, string> | LabelSelector;
}

export interface TemplatedDeploymentProps extends Layer<DeploymentSettings> {
  /** Settings that the other props override: maps merge, `null` removes a key, lists replace. */
  readonly template?: Layer<DeploymentSettings>;
}

/** With these a pod meets the `restricted` Pod Security Standard. */
const CONTAINER_DEFAULTS = {
  securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
};
const POD_DEFAULTS = {
  automountServiceAccountToken: false,
  securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
};

/** The defaults that each container's own settings are laid over. */
export function containerDefaults({ securityDefaults }: Pick<DeploymentSettings, 'securityDefaults'>): DataMap {
  return securityDefaults === false ? {} : CONTAINER_DEFAULTS;
}

/** Lays one value over another, changing neither: maps merge, `null` removes a key, all else replaces. */
export function layer(base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (!isMap(over)) return Array.isArray(over) ? over.slice() : over;
  const merged: DataMap = isMap(base) ? { ...base } : {};
  for (const key in over) {
    const value = over[key];
    if (value === null) delete merged[key];
    else if (typeof value === 'object') setOwn(merged, key, layer(ownValue(merged, key), value));
    else if (value !== undefined) setOwn<unknown>(merged, key, value);
  }
  return merged;
}

/** A default, then the template's value, then the props'. Removing the whole setting leaves the default. */
export function layerOverDefault(fallback: unknown, base: unknown, over: unknown): unknown {
  return over === null ? fallback : layer(layer(fallback, base ?? undefined), over);
}

/** The safe defaults, the template and the props as one. The result's shape is not checked yet. */
export function mergeSettings(props: TemplatedDeploymentProps): DeploymentSettings {
  const { template, ...own } = props;
  const merged = layer(template && layer(undefined, template), own) as DataMap;
  merged.container = layerOverDefault(containerDefaults(merged), template?.container, props.container);
  merged.pod = layerOverDefault(merged.securityDefaults === false ? {} : POD_DEFAULTS, template?.pod, props.pod);
  if (template?.env && isMap(props.env)) replaceOtherSources(merged.env as DataMap, template.env, props.env);
  return merged as unknown as DeploymentSettings;
}

/** A variable has one source, so a reference merges only into a reference to the same kind of source. */
function replaceOtherSources(merged: DataMap, base: DataMap, over: DataMap): void {
  for (const name in over) {
    const source = sourceOf(over[name]);
    if (source !== undefined && source !== sourceOf(ownValue(base, name))) {
      setOwn(merged, name, layer(undefined, over[name]));
    }
  }
}

function sourceOf(reference: unknown): string | undefined {
  if (!isMap(reference)) return undefined;
  if (reference.valueFrom) return `valueFrom.${sourceOf(reference.valueFrom)}`;
  return Object.keys(reference).find((key) => key !== 'key' && key !== 'optional' && reference[key] != null);
}
