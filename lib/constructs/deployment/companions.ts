import type { MetricSpec } from 'kubernetes-types/autoscaling/v2';
import { isMap } from '../../core/data';
import type { Field } from '../../core/field';
import { quote, suggest } from '../../core/text';
import type { ContainerPort, IngressRule, ServicePort, ServiceSpec } from '../../kubernetes/api-types';
import type { KubeObject } from '../../kubernetes/objects';
import type { IngressSettings, ReplicatedSettings, ServiceAccountSettings, ServiceSettings } from './settings';
import { listAt, pullSecrets, referredName, reportConflict, reportWrongKind, unlessEmpty } from './shape';
import type { Workload } from './workload';

export const SERVICE_NAME = /^[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?$/;
const SERVICE_NAME_RULE =
  'Set "service.name" to at most 63 lower-case letters, digits and "-", starting with a letter; or set service: false.';

/** The objects that reach, scale and protect the pods of a Deployment or a StatefulSet, by construct id. */
export function buildCompanions(workload: Workload<ReplicatedSettings>): Record<string, KubeObject | undefined> {
  const Service = buildService(workload);
  return {
    Service,
    Ingress: buildIngress(workload, Service),
    Autoscaler: buildAutoscaler(workload),
    DisruptionBudget: buildDisruptionBudget(workload),
  };
}

function buildService(workload: Workload<ReplicatedSettings>): KubeObject | undefined {
  const { settings, ports: containerPorts, selector, root } = workload;
  const setting = settings.service;
  if (setting === false || (setting === undefined && containerPorts.length === 0)) return undefined;
  const field = root.at('service');
  const given: ServiceSettings = typeof setting === 'object' ? setting : {};
  const { name, labels: _labels, annotations: _annotations, port: _port, nodePort: _nodePort, ...further } = given;
  const metadata = workload.companionMetadata('service', given);
  if (!SERVICE_NAME.test(metadata.name)) {
    const owner = name === undefined ? root : field;
    owner.at('name').error(`${quote(metadata.name)} is not a valid Service name`, SERVICE_NAME_RULE);
  }
  const ports = servicePorts(given, containerPorts, field);
  if (ports.length === 0 && given.clusterIP !== 'None') {
    field.error('the Service has no port', 'Set "port", "ports" or "service.ports", or service: false.');
  }
  const hasNodePort = ports.some((port) => port.nodePort !== undefined);
  const type = given.type ?? (hasNodePort ? 'NodePort' : undefined);
  if (hasNodePort && type !== 'NodePort' && type !== 'LoadBalancer') {
    field.at('type').error(`a ${type} Service cannot have a node port`, 'Use NodePort or LoadBalancer.');
  }
  if (given.selector === undefined && selector.matchExpressions?.length) {
    const message = 'a Service cannot select by the matchExpressions of "selector"';
    field.at('selector').error(message, 'Set "service.selector" to a map of labels.');
  }
  const spec: ServiceSpec = { type, selector: selector.matchLabels, ...further, ports: unlessEmpty(ports) };
  return { apiVersion: 'v1', kind: 'Service', metadata, spec };
}

export function servicePorts(
  given: ServiceSettings,
  containerPorts: readonly ContainerPort[],
  field: Field,
): ServicePort[] {
  if (given.ports !== undefined) {
    if (given.port !== undefined) reportConflict('service.ports', field.at('port'));
    if (given.nodePort !== undefined) reportConflict('service.ports', field.at('nodePort'));
    return [...listAt(given.ports, field.at('ports'))];
  }
  return containerPorts.map(({ name, containerPort, protocol }, index) => ({
    // Kubernetes wants a name on each port once there are two.
    name: name ?? (containerPorts.length > 1 ? `${(protocol ?? 'TCP').toLowerCase()}-${containerPort}` : undefined),
    port: (index === 0 ? given.port : undefined) ?? containerPort,
    targetPort: containerPort,
    protocol,
    nodePort: index === 0 ? given.nodePort : undefined,
  }));
}

function buildIngress(workload: Workload<ReplicatedSettings>, service: KubeObject | undefined): KubeObject | undefined {
  const setting = workload.settings.ingress;
  if (setting === undefined || setting === false) return undefined;
  const field = workload.root.at('ingress');
  const given: IngressSettings = typeof setting === 'string' ? { host: setting } : setting;
  const { ingressClassName, defaultBackend, host } = given;
  let { rules, tls } = given;
  if (host === '') field.at('host').error('is empty', 'Give a host, or leave it out to match every host.');
  const shortKey = (['host', 'path', 'pathType', 'port'] as const).find((key) => given[key] !== undefined);
  if (rules === undefined) {
    if (shortKey !== undefined || defaultBackend === undefined) rules = ruleFor(workload, given, service, field);
  } else if (shortKey !== undefined) reportConflict('ingress.rules', field.at(shortKey));
  if (tls !== undefined && !Array.isArray(tls)) {
    const secretName = referredName(tls, 'Secret', field.at('tls'));
    const hosts = listAt(rules, field.at('rules')).flatMap((rule) => rule.host ?? []);
    tls = [{ hosts: unlessEmpty([...new Set(hosts)]), secretName }];
  }
  const metadata = workload.companionMetadata('ingress', given);
  const spec = { ingressClassName, defaultBackend, tls, rules };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec };
}

function ruleFor(
  workload: Workload,
  given: IngressSettings,
  service: KubeObject | undefined,
  field: Field,
): IngressRule[] {
  const ports = (service?.spec as ServiceSpec | undefined)?.ports ?? [];
  const { host, path = '/', pathType = 'Prefix', port = ports[0]?.port } = given;
  if (service === undefined || port === undefined) {
    field.error('there is no Service to route to', 'Set "port", and leave "service" on.');
    return [];
  }
  if (!ports.some((known) => known.port === port || known.name === port)) {
    const choices = ports.flatMap((known) => [String(known.port), ...(known.name ? [known.name] : [])]);
    field.at('port').error(`the Service has no port ${quote(port)}`, suggest(String(port), choices));
  }
  const target = { name: service.metadata.name, port: typeof port === 'number' ? { number: port } : { name: port } };
  const http = { paths: [{ path, pathType, backend: { service: target } }] };
  // A host that was given as `undefined` keeps its key, by which `refuseMissingValues` knows it.
  return [host === undefined && !isHostMissing(workload) ? { http } : { host, http }];
}

/** Merging drops `undefined`, so this asks the props. There, `null` removes a host on purpose. */
function isHostMissing({ props }: Workload): boolean {
  const layers = [props, props.template].map((layer) => (layer as { ingress?: unknown } | undefined)?.ingress);
  const last = layers.filter(isMap).find((ingress) => 'host' in ingress);
  return last !== undefined && last.host === undefined;
}

function buildAutoscaler(workload: Workload<ReplicatedSettings>): KubeObject | undefined {
  const given = workload.settings.autoscaling;
  if (!given) return undefined;
  const field = workload.root.at('autoscaling');
  const { minReplicas, maxReplicas, behavior } = given;
  if (!Number.isInteger(maxReplicas) || maxReplicas < 1) {
    reportWrongKind(maxReplicas, 'a whole number, 1 or more', field.at('maxReplicas'));
  } else if (minReplicas !== undefined && minReplicas > maxReplicas) {
    const message = `${minReplicas} is more than maxReplicas, ${maxReplicas}`;
    field.at('minReplicas').error(message, 'Lower it, or raise maxReplicas.');
  }
  const metrics = unlessEmpty([
    ...utilization('cpu', given.targetCPUUtilizationPercentage),
    ...utilization('memory', given.targetMemoryUtilizationPercentage),
    ...listAt(given.metrics, field.at('metrics')),
  ]);
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: workload.kind.kind, name: workload.name };
  const metadata = workload.companionMetadata('autoscaling', given);
  const spec = { scaleTargetRef, minReplicas, maxReplicas, metrics, behavior };
  return { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata, spec };
}

function utilization(name: string, averageUtilization: number | undefined): MetricSpec[] {
  if (averageUtilization === undefined) return [];
  return [{ type: 'Resource', resource: { name, target: { type: 'Utilization', averageUtilization } } }];
}

function buildDisruptionBudget(workload: Workload<ReplicatedSettings>): KubeObject | undefined {
  const given = workload.settings.disruptionBudget;
  if (!given) return undefined;
  const field = workload.root.at('disruptionBudget');
  const { minAvailable, maxUnavailable, unhealthyPodEvictionPolicy } = given;
  if (minAvailable === undefined && maxUnavailable === undefined) {
    field.error('sets no limit', 'Set "minAvailable" or "maxUnavailable".');
  } else if (minAvailable !== undefined && maxUnavailable !== undefined) {
    reportConflict('minAvailable', field.at('maxUnavailable'));
  }
  const metadata = workload.companionMetadata('disruptionBudget', given);
  const spec = { selector: workload.selector, minAvailable, maxUnavailable, unhealthyPodEvictionPolicy };
  return { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec };
}

/** The account that the pods run as, with its object if the construct makes one. */
export function buildServiceAccount(workload: Workload): { name?: string; object?: KubeObject } {
  const setting = workload.settings.serviceAccount;
  if (setting === undefined || setting === false) return {};
  const field = workload.root.at('serviceAccount');
  if (setting !== true && !isMap(setting)) return { name: referredName(setting, 'ServiceAccount', field) };
  const given = (setting === true ? {} : setting) as ServiceAccountSettings;
  const metadata = workload.companionMetadata('serviceAccount', given);
  const { automountServiceAccountToken } = given;
  const imagePullSecrets = pullSecrets(given.imagePullSecrets, field);
  const object = { apiVersion: 'v1', kind: 'ServiceAccount', metadata, automountServiceAccountToken, imagePullSecrets };
  return { name: metadata.name, object };
}
