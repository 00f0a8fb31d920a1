import type { EnvFromSource, LocalObjectReference } from 'kubernetes-types/core/v1';
import { type DataMap, isMap, ownValue } from '../../core/data';
import type { Field } from '../../core/field';
import { suggest } from '../../core/text';
import type * as core from '../../kubernetes/api-types';
import type { ReplicatedSettings, ServiceAccountSettings, VolumeSettings, WorkloadSettings } from './settings';

type Split<Text, Gap extends string> = Text extends `${infer Head}${Gap}${infer Rest}` ? Head | Split<Rest, Gap> : Text;
type Words<Text> = Exclude<Split<Split<Text, '\n'>, ' '>, ''>;
type Exactly<Listed, Keys, Differing = Exclude<Listed | Keys, Listed & Keys>> = [Differing] extends [never]
  ? unknown
  : { differing: Differing };

/**
 * The keys of a type, for use at run time. It compiles only if `text` lists exactly those keys, and the compiler's
 * error names the ones that differ. `Newer` are the fields that Kubernetes added after the version of its types.
 */
export function keysOf<Type, Newer extends string = never>() {
  return <Text extends string>(text: Text & Exactly<Words<Text>, keyof Type | Newer>): ReadonlySet<string> =>
    new Set(text.split(/\s+/));
}

/** A setting in its form as a map. */
type MapAt<Key extends keyof ReplicatedSettings> = Extract<ReplicatedSettings[Key], object>;

/** The keys of each map of settings. A setting that is a map is checked against the entry of its own name. */
export const KEYS = {
  container: keysOf<core.Container>()(`args command env envFrom image imagePullPolicy lifecycle
    livenessProbe name ports readinessProbe resizePolicy resources restartPolicy restartPolicyRules securityContext
    startupProbe stdin stdinOnce terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts
    workingDir`),
  pod: keysOf<MapAt<'pod'>, 'workloadRef'>()(`activeDeadlineSeconds affinity
    automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks ephemeralContainers hostAliases hostIPC
    hostNetwork hostPID hostUsers hostname hostnameOverride imagePullSecrets initContainers nodeName nodeSelector os
    overhead preemptionPolicy priority priorityClassName readinessGates resourceClaims resources restartPolicy
    runtimeClassName schedulerName schedulingGroup schedulingGates securityContext serviceAccount serviceAccountName setHostnameAsFQDN
    shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes
    workloadRef`),
  resources: keysOf<MapAt<'resources'>>()('requests limits claims'),
  probes: keysOf<MapAt<'probes'>>()('readiness liveness startup'),
  probe: keysOf<core.Probe>()(`exec grpc httpGet tcpSocket failureThreshold initialDelaySeconds periodSeconds
    successThreshold terminationGracePeriodSeconds timeoutSeconds`),
  port: keysOf<core.ContainerPort>()('containerPort name protocol hostIP hostPort'),
  volume: keysOf<VolumeSettings & core.Volume>()(`name mountPath subPath readOnly awsElasticBlockStore
    azureDisk azureFile cephfs cinder configMap csi downwardAPI emptyDir ephemeral fc flexVolume flocker
    gcePersistentDisk gitRepo glusterfs hostPath image iscsi nfs persistentVolumeClaim photonPersistentDisk
    portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume`),
  envSource: keysOf<core.EnvVarSource>()('secretKeyRef configMapKeyRef fieldRef resourceFieldRef fileKeyRef'),
  envFrom: keysOf<EnvFromSource>()('configMapRef secretRef prefix'),
  service: keysOf<MapAt<'service'>>()(`name labels annotations type port nodePort ports selector
    allocateLoadBalancerNodePorts clusterIP clusterIPs externalIPs externalName externalTrafficPolicy
    healthCheckNodePort internalTrafficPolicy ipFamilies ipFamilyPolicy loadBalancerClass loadBalancerIP
    loadBalancerSourceRanges publishNotReadyAddresses sessionAffinity sessionAffinityConfig trafficDistribution`),
  autoscaling: keysOf<MapAt<'autoscaling'>>()(`name labels annotations minReplicas maxReplicas
    targetCPUUtilizationPercentage targetMemoryUtilizationPercentage metrics behavior`),
  disruptionBudget: keysOf<MapAt<'disruptionBudget'>>()(
    'name labels annotations minAvailable maxUnavailable unhealthyPodEvictionPolicy',
  ),
  ingress: keysOf<MapAt<'ingress'>>()(
    'name labels annotations host path pathType port tls ingressClassName rules defaultBackend',
  ),
  serviceAccount: keysOf<ServiceAccountSettings>()(
    'name labels annotations automountServiceAccountToken imagePullSecrets',
  ),
} as const;

export interface Shape {
  readonly wanted: string;
  readonly accepts: (value: unknown) => boolean;
  /** The keys of its form as a map, if they depend on the kind of workload. */
  readonly keys?: ReadonlySet<string>;
}

export type Shapes<Settings> = Readonly<Record<keyof Settings, Shape>>;

export function mapOf(keys: ReadonlySet<string>): Shape {
  return { ...MAP, keys };
}

const isText = (value: unknown): boolean => typeof value === 'string' || isToken(value);
const isListOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);

export const NAME: Shape = { wanted: 'a string', accepts: (value) => typeof value === 'string' };
export const FLAG: Shape = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };
export const MAP: Shape = { wanted: 'a map', accepts: isMap };
const TEXTS: Shape = { wanted: 'a list of strings', accepts: (value) => isListOf(value, isText) || isToken(value) };
const TEXT_MAP: Shape = {
  wanted: 'a map whose values are all strings',
  accepts: (value) => isMap(value) && Object.values(value).every(isText),
};
const CONTAINERS: Shape = { wanted: 'a list of containers', accepts: (value) => isListOf(value, isMap) };
const LIST_OR_MAP: Shape = { wanted: 'a list or a map', accepts: (value) => Array.isArray(value) || isMap(value) };
const MAP_OR_FALSE: Shape = { wanted: 'a map, or false', accepts: (value) => value === false || isMap(value) };

export const WORKLOAD_SHAPES: Shapes<WorkloadSettings> = {
  name: NAME,
  namespace: NAME,
  labels: TEXT_MAP,
  annotations: TEXT_MAP,
  podLabels: TEXT_MAP,
  podAnnotations: TEXT_MAP,
  image: { wanted: 'a string', accepts: isText },
  command: TEXTS,
  args: TEXTS,
  resources: MAP,
  env: MAP,
  envFrom: { wanted: 'a list', accepts: Array.isArray },
  port: { wanted: 'a number', accepts: (value) => typeof value === 'number' },
  ports: LIST_OR_MAP,
  config: MAP,
  files: MAP,
  restartOnConfigChange: FLAG,
  securityDefaults: FLAG,
  probes: MAP,
  serviceAccount: {
    wanted: 'true, a name, a map or a ServiceAccount',
    accepts: (value) => typeof value !== 'number' && !Array.isArray(value),
  },
  sidecars: CONTAINERS,
  initContainers: CONTAINERS,
  volumes: LIST_OR_MAP,
  container: MAP,
  pod: MAP,
};

export const REPLICATED_SHAPES: Shapes<ReplicatedSettings> = {
  ...WORKLOAD_SHAPES,
  replicas: {
    wanted: 'a whole number, 0 or more',
    accepts: (value) => (Number.isInteger(value) && (value as number) >= 0) || isToken(value),
  },
  service: { wanted: 'a map, true or false', accepts: (value) => typeof value === 'boolean' || isMap(value) },
  autoscaling: MAP_OR_FALSE,
  disruptionBudget: MAP_OR_FALSE,
  ingress: {
    wanted: 'a host, a map, or false',
    accepts: (value) => NAME.accepts(value) || MAP_OR_FALSE.accepts(value),
  },
  selector: MAP,
};

/** Checks the settings' types at run time, for JavaScript callers and for values that came from files. */
export function checkShape(settings: WorkloadSettings, shapes: Readonly<Record<string, Shape>>, root: Field): void {
  for (const key in settings) {
    if (!Object.hasOwn(shapes, key)) root.at(key).error('unknown setting', suggest(key, Object.keys(shapes)));
  }
  for (const key in settings) {
    const shape = ownValue(shapes, key);
    if (shape === undefined) continue;
    const value = settings[key as keyof WorkloadSettings];
    const keys = shape.keys ?? ownValue(KEYS, key);
    const gap = Array.isArray(value) ? value.findIndex((item) => item == null) : -1;
    if (gap >= 0 && shape === TEXTS) reportWrongKind((value as unknown[])[gap], 'a string', root.at(key).at(gap));
    else if (!shape.accepts(value)) reportWrongKind(value, shape.wanted, root.at(key));
    else if (keys && isMap(value)) checkKeys(value, keys, root.at(key));
  }
  if (settings.image === undefined || settings.image === '') {
    root.at('image').error('there is no image', 'Set "image" in the props or in their template.');
  }
}

/** A list that sits inside a setting. One that is absent, or reported here, is empty. */
export function listAt<T>(value: readonly T[] | undefined, field: Field): readonly T[] {
  if (Array.isArray(value)) return value;
  if (value !== undefined) reportWrongKind(value, 'a list', field);
  return [];
}

/** The items of a setting that is a list, or a map by name, each with its field and its name. */
export function itemsOf(value: object | undefined, field: Field): [Field, unknown, string | undefined][] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.map((item, index) => [field.at(index), item, undefined]);
  return Object.entries(value as DataMap).map(([name, item]) => [field.at(name), item, name]);
}

/** An empty list is left out of a manifest. */
export function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length === 0 ? undefined : list;
}

/** True for cdk8s' `Lazy` and for other tokens, whose value is known only at synth. */
export function isToken(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return typeof (value as DataMap).produce === 'function' || typeof (value as DataMap).resolve === 'function';
}

/** Names the kind of value and not the value, which may be a secret. */
export function reportWrongKind(value: unknown, wanted: string, field: Field): void {
  field.error(`found ${describe(value)}`, `Give ${wanted}.`);
}

export function reportConflict(other: string, field: Field): void {
  field.error(`cannot be set together with "${other}"`, 'Keep one. If a template sets the other, give it null.');
}

export function checkKeys(map: object, known: ReadonlySet<string>, field: Field): void {
  for (const key in map) {
    if (!known.has(key)) field.at(key).error('unknown setting', suggest(key, known));
  }
}

function describe(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (Array.isArray(value)) return 'a list';
  if (isMap(value)) return 'a map';
  return `a ${typeof value === 'object' ? value.constructor.name : typeof value}`;
}

/** A cdk8s-plus resource or an `ApiObject`, known by its shape so that cdk8s-plus is never loaded. */
export function isResource(value: unknown): value is { readonly kind: string; readonly name: string } {
  return typeof value === 'object' && value !== null && !isMap(value) && 'kind' in value && 'name' in value;
}

/** The name in a reference: the string itself, or the name of a construct of the right kind. */
export function referredName(reference: unknown, kind: string, field: Field): string {
  if (typeof reference === 'string' && reference !== '') return reference;
  if (isResource(reference) && reference.kind === kind) return reference.name;
  reportWrongKind(reference, `a ${kind} or its name`, field);
  return '';
}

export function pullSecrets(secrets: object[] | undefined, owner: Field): LocalObjectReference[] | undefined {
  if (secrets === undefined) return undefined;
  const field = owner.at('imagePullSecrets');
  return listAt(secrets, field).map((secret, index) =>
    isMap(secret) ? secret : { name: referredName(secret, 'Secret', field.at(index)) },
  );
}
