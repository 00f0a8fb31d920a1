import type { LocalObjectReference } from 'kubernetes-types/core/v1';
import { type DataMap, type FieldPath, formatPath, isMap } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { suggest } from '../../core/text';
import type { DeploymentSettings } from './settings';

function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

const METADATA = 'name labels annotations';
const VOLUME = `name mountPath subPath readOnly awsElasticBlockStore azureDisk azureFile cephfs cinder configMap csi
  downwardAPI emptyDir ephemeral fc flexVolume flocker gcePersistentDisk gitRepo glusterfs hostPath image iscsi nfs
  persistentVolumeClaim photonPersistentDisk portworxVolume projected quobyte rbd scaleIO secret storageos vsphereVolume`;

/** The keys of each map of settings, with the fields that Kubernetes added after the types' version. */
export const KEYS = {
  container: words(`args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe
    resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce
    terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir`),
  pod: words(`activeDeadlineSeconds affinity automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks
    ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname hostnameOverride imagePullSecrets
    initContainers nodeName nodeSelector os overhead preemptionPolicy priority priorityClassName readinessGates
    resourceClaims resources restartPolicy runtimeClassName schedulerName schedulingGates securityContext serviceAccount
    serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds tolerations
    topologySpreadConstraints volumes workloadRef`),
  spec: words('minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit'),
  resources: words('requests limits claims'),
  strategy: words('type rollingUpdate'),
  probes: words('readiness liveness startup'),
  probe: words(`exec grpc httpGet tcpSocket failureThreshold initialDelaySeconds periodSeconds successThreshold
    terminationGracePeriodSeconds timeoutSeconds`),
  port: words('containerPort name protocol hostIP hostPort'),
  volume: words(VOLUME),
  envSource: words('secretKeyRef configMapKeyRef fieldRef resourceFieldRef fileKeyRef'),
  envFrom: words('configMapRef secretRef prefix'),
  service: words(`${METADATA} type port nodePort ports selector allocateLoadBalancerNodePorts clusterIP clusterIPs
    externalIPs externalName externalTrafficPolicy healthCheckNodePort internalTrafficPolicy ipFamilies ipFamilyPolicy
    loadBalancerClass loadBalancerIP loadBalancerSourceRanges publishNotReadyAddresses sessionAffinity
    sessionAffinityConfig trafficDistribution`),
  autoscaling: words(`${METADATA} minReplicas maxReplicas targetCPUUtilizationPercentage
    targetMemoryUtilizationPercentage metrics behavior`),
  disruptionBudget: words(`${METADATA} minAvailable maxUnavailable unhealthyPodEvictionPolicy`),
  ingress: words(`${METADATA} host path pathType port tls ingressClassName rules defaultBackend`),
  serviceAccount: words(`${METADATA} automountServiceAccountToken imagePullSecrets`),
} as const;

interface Shape {
  readonly wanted: string;
  readonly accepts: (value: unknown) => boolean;
  readonly keys?: ReadonlySet<string>;
}

const isText = (value: unknown): boolean => typeof value === 'string' || isToken(value);
const isListOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);

const NAME: Shape = { wanted: 'a string', accepts: (value) => typeof value === 'string' };
const FLAG: Shape = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };
const MAP: Shape = { wanted: 'a map', accepts: isMap };
const TEXTS: Shape = { wanted: 'a list of strings', accepts: (value) => isListOf(value, isText) || isToken(value) };
const TEXT_MAP: Shape = {
  wanted: 'a map whose values are all strings',
  accepts: (value) => isMap(value) && Object.values(value).every(isText),
};
const CONTAINERS: Shape = { wanted: 'a list of containers', accepts: (value) => isListOf(value, isMap) };
const LIST_OR_MAP: Shape = { wanted: 'a list or a map', accepts: (value) => Array.isArray(value) || isMap(value) };
const optionalMap = (keys: ReadonlySet<string>): Shape => ({
  wanted: 'a map, or false',
  accepts: (value) => value === false || isMap(value),
  keys,
});

const SHAPES: Readonly<Record<keyof DeploymentSettings, Shape>> = {
  name: NAME,
  namespace: NAME,
  labels: TEXT_MAP,
  annotations: TEXT_MAP,
  podLabels: TEXT_MAP,
  podAnnotations: TEXT_MAP,
  image: { wanted: 'a string', accepts: isText },
  command: TEXTS,
  args: TEXTS,
  replicas: {
    wanted: 'a whole number, 0 or more',
    accepts: (value) => (Number.isInteger(value) && (value as number) >= 0) || isToken(value),
  },
  resources: { ...MAP, keys: KEYS.resources },
  strategy: { ...MAP, keys: KEYS.strategy },
  env: MAP,
  envFrom: { wanted: 'a list', accepts: Array.isArray },
  port: { wanted: 'a number', accepts: (value) => typeof value === 'number' },
  ports: LIST_OR_MAP,
  service: {
    wanted: 'a map, true or false',
    accepts: (value) => typeof value === 'boolean' || isMap(value),
    keys: KEYS.service,
  },
  config: MAP,
  files: MAP,
  restartOnConfigChange: FLAG,
  securityDefaults: FLAG,
  probes: { ...MAP, keys: KEYS.probes },
  autoscaling: optionalMap(KEYS.autoscaling),
  disruptionBudget: optionalMap(KEYS.disruptionBudget),
  ingress: {
    wanted: 'a host, a map, or false',
    accepts: (value) => value === false || typeof value === 'string' || isMap(value),
    keys: KEYS.ingress,
  },
  serviceAccount: {
    wanted: 'true, a name, a map or a ServiceAccount',
    accepts: (value) => typeof value !== 'number' && !Array.isArray(value),
    keys: KEYS.serviceAccount,
  },
  sidecars: CONTAINERS,
  initContainers: CONTAINERS,
  volumes: LIST_OR_MAP,
  container: { ...MAP, keys: KEYS.container },
  pod: { ...MAP, keys: KEYS.pod },
  spec: { ...MAP, keys: KEYS.spec },
  selector: MAP,
};
const SETTING_NAMES: ReadonlySet<string> = new Set(Object.keys(SHAPES));

/** Checks what the compiler would have, for JavaScript and for values that came from files. */
export function checkShape(settings: DeploymentSettings, faults: Faults): void {
  faults.checkKeys([], settings, SETTING_NAMES);
  for (const key in settings) {
    if (!SETTING_NAMES.has(key)) continue;
    const shape = SHAPES[key as keyof DeploymentSettings];
    const value = settings[key as keyof DeploymentSettings];
    if (!shape.accepts(value)) faults.addWrongKind([key], value, shape.wanted);
    else if (shape.keys && isMap(value)) faults.checkKeys([key], value, shape.keys);
  }
  if (settings.image === undefined || settings.image === '') {
    faults.add(['image'], 'there is no image', 'Set "image" in the props or in their template.');
  }
}

/** A list that sits inside a setting. One that is absent, or reported here, is empty. */
export function listAt<T>(value: readonly T[] | undefined, path: FieldPath, faults: Faults): readonly T[] {
  if (Array.isArray(value)) return value;
  if (value !== undefined) faults.addWrongKind(path, value, 'a list');
  return [];
}

/** The items of a setting that is a list, or a map by name, each with its path. */
export function itemsOf(setting: string, value: object | undefined): [FieldPath, unknown, string | undefined][] {
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.map((item, index) => [[setting, index], item, undefined]);
  return Object.entries(value as DataMap).map(([name, item]) => [[setting, name], item, name]);
}

/** An empty list is left out of a manifest. */
export function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length === 0 ? undefined : list;
}

/** Gathers what is wrong with one construct's settings, so that all of it is reported at once. */
export class Faults {
  readonly #problems: Problem[] = [];

  add(path: FieldPath, message: string, hint: string): void {
    this.#problems.push(error(message, { field: formatPath(path), hint }));
  }

  /** Names the kind of value and not the value, which may be a secret. */
  addWrongKind(path: FieldPath, value: unknown, wanted: string): void {
    this.add(path, `found ${describe(value)}`, `Give ${wanted}.`);
  }

  addConflict(path: FieldPath, other: string): void {
    this.add(path, `cannot be set together with "${other}"`, 'Keep one. If a template sets the other, give it null.');
  }

  checkKeys(path: FieldPath, map: object, known: ReadonlySet<string>): void {
    for (const key in map) {
      if (!known.has(key)) this.add([...path, key], 'unknown setting', suggest(key, known));
    }
  }

  /** The object is named because one instance may have several Deployments. */
  throwIfAny(name: string, namespace: string | undefined): void {
    if (this.#problems.length === 0) return;
    const object = namespace === undefined ? `Deployment/${name}` : `Deployment/${namespace}/${name}`;
    failOnErrors(this.#problems.map((problem) => ({ ...problem, object })));
  }
}

/** True for cdk8s' `Lazy` and for other tokens, whose value is known only at synth. */
export function isToken(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return typeof (value as DataMap).produce === 'function' || typeof (value as DataMap).resolve === 'function';
}

function describe(value: unknown): string {
  if (value === undefined) return 'nothing';
  if (value === null || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  if (Array.isArray(value)) return 'a list';
  if (isMap(value)) return 'a map';
  return `a ${typeof value === 'object' ? value.constructor.name : typeof value}`;
}

/** A cdk8s-plus resource or an `ApiObject`, known by its shape so that cdk8s-plus is never loaded. */
interface Resource {
  readonly kind: string;
  readonly name: string;
}

export function isResource(value: unknown): value is Resource {
  return typeof value === 'object' && value !== null && !isMap(value) && 'kind' in value && 'name' in value;
}

/** The name that a reference stands for: the string itself, or the name of a construct of the right kind. */
export function referredName(reference: unknown, kind: string, path: FieldPath, faults: Faults): string {
  if (typeof reference === 'string' && reference !== '') return reference;
  if (isResource(reference) && reference.kind === kind) return reference.name;
  faults.addWrongKind(path, reference, `a ${kind} or its name`);
  return '';
}

export function pullSecrets(
  secrets: readonly object[] | undefined,
  setting: string,
  faults: Faults,
): LocalObjectReference[] | undefined {
  if (secrets === undefined) return undefined;
  const path = [setting, 'imagePullSecrets'];
  return listAt(secrets, path, faults).map((secret, index) =>
    isMap(secret) ? secret : { name: referredName(secret, 'Secret', [...path, index], faults) },
  );
}
