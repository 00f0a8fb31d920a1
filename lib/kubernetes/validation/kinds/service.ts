import type { EndpointAddress, Endpoints, Service, ServicePort, ServiceSpec } from 'kubernetes-types/core/v1';
import type { Endpoint, EndpointSlice } from 'kubernetes-types/discovery/v1';
import type { StringMap } from '../../../core/data';
import { quote } from '../../../core/text';
import { type Field, supports } from '../rule';
import { CIDR, checkPort, checkProtocol, checkRoutableIp, familyOf, IP, needPort } from '../rules/addresses';
import { checkFormat, DNS_LABEL, DOMAIN, LABEL_VALUE, needFormat, QUALIFIED_NAME, SUBDOMAIN } from '../rules/formats';
import { checkLabels } from '../rules/metadata';
import {
  checkChoice,
  checkDistinct,
  checkLength,
  checkRange,
  each,
  forbid,
  need,
  needChoice,
  unique,
} from '../rules/values';

const TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'];
const POLICIES = ['Cluster', 'Local'];
const AFFINITIES = ['None', 'ClientIP'];
const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const TOPOLOGY_MODE = 'service.kubernetes.io/topology-mode';
const TOPOLOGY_HINTS = 'service.kubernetes.io/topology-aware-hints';
const NOT_BALANCED = 'unless the type is LoadBalancer';

export function checkService({ metadata, spec = {} }: Service, root: Field): void {
  const field = root.at('spec');
  const type = spec.type || 'ClusterIP';
  checkChoice(type, TYPES, field.at('type'));
  checkLabels(spec.selector, field.at('selector'));
  if (type !== 'ExternalName' && spec.clusterIP !== 'None') {
    need(spec.ports, field.at('ports'), 'Give a port, or set "clusterIP: None" for a headless Service.');
  }
  if (spec.ports) checkPorts(spec.ports, type, field.at('ports'));
  if (type === 'ExternalName') checkExternalName(spec, field);
  else if (spec.clusterIP || spec.clusterIPs || spec.ipFamilies || spec.ipFamilyPolicy !== undefined)
    checkClusterIps(spec, type, field);
  checkTraffic(spec, type, field);
  checkBalancer(spec, type, field);
  if (metadata?.annotations) checkServiceAnnotations(metadata.annotations, spec, root.at('metadata').at('annotations'));
}

function checkPorts(ports: readonly ServicePort[], type: string, field: Field): void {
  each(ports, field, ({ name, port, protocol, targetPort, appProtocol, nodePort }, place) => {
    if (ports.length > 1) need(name, place.at('name'), 'Name every port of a Service that has several.');
    checkFormat(name || undefined, DNS_LABEL, place.at('name'));
    needPort(port, place.at('port'));
    checkProtocol(protocol || undefined, place.at('protocol'));
    checkPort(targetPort || undefined, place.at('targetPort'));
    checkFormat(appProtocol, QUALIFIED_NAME, place.at('appProtocol'));
    if (type === 'ClusterIP') forbid(nodePort, place.at('nodePort'), 'when the type is ClusterIP');
    else if (type !== 'ExternalName') checkNodePort(nodePort, place.at('nodePort'));
  });
  if (type === 'NodePort' || type === 'LoadBalancer') checkSharedNodePorts(ports, field);
  unique(ports, 'name', field);
  checkDistinct(ports, field, ({ port, protocol }) => `${port}/${protocol || 'TCP'}`);
  checkDistinct(ports, field, (it) => (it.nodePort ? `${it.nodePort}/${it.protocol || 'TCP'}` : undefined), 'nodePort');
}

/** Two protocols can share a node port only if they share the port too. */
function checkSharedNodePorts(ports: readonly ServicePort[], field: Field): void {
  each(ports, field, ({ port, nodePort }, place) => {
    const first = ports.find((other) => other.nodePort === nodePort);
    if (!nodePort || first?.port === port) return;
    if (ports.find((other) => other.port === port && other.nodePort)?.nodePort === nodePort) {
      place.at('nodePort').error(`the node port ${nodePort} already leads to port ${first?.port}`, 'Use another.');
    }
  });
}

function checkNodePort(port: number | undefined, field: Field): void {
  if (!port || (port >= 30000 && port <= 32767)) return;
  const hint = "Use 30000 to 32767, which is the API server's default range, or leave it out.";
  if (port < 1 || port > 65535) field.error(`the node port ${port} is out of range`, hint);
  else field.warn(`the node port ${port} is refused unless the cluster has a wider range`, hint);
}

function checkExternalName(spec: ServiceSpec, field: Field): void {
  needFormat(spec.externalName?.replace(/\.$/, ''), SUBDOMAIN, field.at('externalName'));
  for (const key of ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'] as const) {
    forbid(spec[key]?.length, field.at(key), 'when the type is ExternalName');
  }
}

function checkClusterIps(spec: ServiceSpec, type: string, field: Field): void {
  const { clusterIP, clusterIPs = [], ipFamilies = [], ipFamilyPolicy } = spec;
  const isHeadless = clusterIP === 'None';
  if (!isHeadless) checkFormat(clusterIP || undefined, IP, field.at('clusterIP'));
  else if (type === 'NodePort' || type === 'LoadBalancer') {
    field
      .at('clusterIP')
      .error(`a ${type} Service cannot be headless`, 'Remove "clusterIP: None", or use the type ClusterIP.');
  }
  if (clusterIPs.length > 0 && clusterIPs[0] !== clusterIP) {
    field
      .at('clusterIPs')
      .error(`the first address is not clusterIP, which is ${quote(clusterIP)}`, 'Make them the same.');
  }
  checkLength(clusterIPs, isHeadless ? 1 : 2, field.at('clusterIPs'));
  if (!isHeadless) each(clusterIPs, field.at('clusterIPs'), (ip, place) => checkFormat(ip, IP, place));
  const families = (clusterIPs.length > 0 ? clusterIPs : [clusterIP ?? '']).map(familyOf);
  checkDistinct(families, field.at('clusterIPs'), (family) => family);
  checkDistinct(ipFamilies, field.at('ipFamilies'), (family) => family);
  each(ipFamilies, field.at('ipFamilies'), (family, place) => checkChoice(family, ['IPv4', 'IPv6'], place));
  if (families.some((family, index) => family && ipFamilies[index] && family !== ipFamilies[index])) {
    field.at('ipFamilies').error('the families are not those of the cluster IPs', 'List both in the same order.');
  }
  checkChoice(ipFamilyPolicy, ['SingleStack', 'PreferDualStack', 'RequireDualStack'], field.at('ipFamilyPolicy'));
  const isDualByDefault = isHeadless && Object.keys(spec.selector ?? {}).length === 0;
  const isSingle = ipFamilyPolicy === undefined ? !isDualByDefault : ipFamilyPolicy === 'SingleStack';
  if (isSingle && (ipFamilies.length > 1 || clusterIPs.length > 1)) {
    field
      .at('ipFamilyPolicy')
      .error('a single-stack Service has two IP families', 'Use PreferDualStack or RequireDualStack.');
  }
}

function checkTraffic(spec: ServiceSpec, type: string, field: Field): void {
  checkChoice(spec.sessionAffinity || undefined, AFFINITIES, field.at('sessionAffinity'));
  if (spec.sessionAffinity === 'ClientIP') {
    const place = field.at('sessionAffinityConfig').at('clientIP').at('timeoutSeconds');
    checkRange(spec.sessionAffinityConfig?.clientIP?.timeoutSeconds, 1, 86400, place);
  }
  each(spec.externalIPs, field.at('externalIPs'), checkRoutableIp);
  checkChoice(spec.internalTrafficPolicy, POLICIES, field.at('internalTrafficPolicy'));
  if (spec.externalTrafficPolicy) {
    const isExternal = type === 'ClusterIP' ? spec.externalIPs?.length : type !== 'ExternalName';
    forbid(!isExternal, field.at('externalTrafficPolicy'), 'without node ports, a load balancer or external IPs');
    checkChoice(spec.externalTrafficPolicy, POLICIES, field.at('externalTrafficPolicy'));
  }
  if (spec.trafficDistribution !== undefined && supports(field, 'trafficDistribution')) {
    const choices = supports(field, 'preferSameZone')
      ? ['PreferClose', 'PreferSameZone', 'PreferSameNode']
      : ['PreferClose'];
    checkChoice(spec.trafficDistribution, choices, field.at('trafficDistribution'));
  }
}

function checkBalancer(spec: ServiceSpec, type: string, field: Field): void {
  const { loadBalancerClass, loadBalancerSourceRanges: ranges, healthCheckNodePort } = spec;
  if (type === 'LoadBalancer') {
    checkFormat(loadBalancerClass, QUALIFIED_NAME, field.at('loadBalancerClass'));
    each(ranges, field.at('loadBalancerSourceRanges'), (range, place) => checkFormat(range.trim(), CIDR, place));
  } else {
    forbid(loadBalancerClass !== undefined, field.at('loadBalancerClass'), NOT_BALANCED);
    forbid(ranges?.length, field.at('loadBalancerSourceRanges'), NOT_BALANCED);
    forbid(spec.allocateLoadBalancerNodePorts !== undefined, field.at('allocateLoadBalancerNodePorts'), NOT_BALANCED);
  }
  const place = field.at('healthCheckNodePort');
  if (type === 'LoadBalancer' && spec.externalTrafficPolicy === 'Local') checkNodePort(healthCheckNodePort, place);
  else forbid(healthCheckNodePort, place, `${NOT_BALANCED} and externalTrafficPolicy is Local`);
}

function checkServiceAnnotations(annotations: StringMap, spec: ServiceSpec, field: Field): void {
  const ranges = annotations[SOURCE_RANGES]?.trim();
  if (ranges !== undefined && !spec.loadBalancerSourceRanges?.length) {
    forbid(spec.type !== 'LoadBalancer', field.at(SOURCE_RANGES), NOT_BALANCED);
    for (const range of ranges ? ranges.split(',') : []) checkFormat(range.trim(), CIDR, field.at(SOURCE_RANGES));
  }
  const [mode, hints] = [annotations[TOPOLOGY_MODE], annotations[TOPOLOGY_HINTS]];
  if (mode !== undefined && hints !== undefined && mode !== hints) {
    field.at(TOPOLOGY_MODE).error(`this differs from ${TOPOLOGY_HINTS}`, 'Remove that older annotation.');
  }
}

export function checkEndpoints({ subsets }: Endpoints, root: Field): void {
  each(subsets, root.at('subsets'), ({ addresses, notReadyAddresses, ports = [] }, field) => {
    if (!notReadyAddresses?.length) need(addresses, field.at('addresses'), 'Give addresses or notReadyAddresses.');
    each(addresses, field.at('addresses'), checkAddress);
    each(notReadyAddresses, field.at('notReadyAddresses'), checkAddress);
    each(ports, field.at('ports'), ({ name, port, protocol, appProtocol }, place) => {
      if (ports.length > 1) need(name, place.at('name'), 'Name every port where there are several.');
      checkFormat(name || undefined, DNS_LABEL, place.at('name'));
      checkPort(port ?? 0, place.at('port'));
      checkProtocol(protocol || undefined, place.at('protocol'));
      checkFormat(appProtocol, QUALIFIED_NAME, place.at('appProtocol'));
    });
  });
}

function checkAddress({ ip, hostname, nodeName }: EndpointAddress, field: Field): void {
  checkRoutableIp(ip ?? '', field.at('ip'));
  checkFormat(hostname || undefined, DNS_LABEL, field.at('hostname'));
  checkFormat(nodeName, SUBDOMAIN, field.at('nodeName'));
}

export function checkEndpointSlice({ addressType, endpoints, ports }: EndpointSlice, root: Field): void {
  needChoice(addressType, ['IPv4', 'IPv6', 'FQDN'], root.at('addressType'));
  checkLength(endpoints, 1000, root.at('endpoints'));
  each(endpoints, root.at('endpoints'), (endpoint, field) => checkEndpoint(endpoint, addressType, field));
  checkDistinct(ports, root.at('ports'), ({ name = '' }) => name, 'name');
  each(ports, root.at('ports'), ({ name, protocol, appProtocol }, field) => {
    checkFormat(name || undefined, DNS_LABEL, field.at('name'));
    checkProtocol(protocol, field.at('protocol'));
    checkFormat(appProtocol, QUALIFIED_NAME, field.at('appProtocol'));
  });
}

function checkEndpoint({ addresses, hostname, nodeName, hints }: Endpoint, type: string, field: Field): void {
  need(addresses, field.at('addresses'), 'Give at least one address.');
  checkLength(addresses, 100, field.at('addresses'));
  each(addresses, field.at('addresses'), (address, place) => {
    if (type === 'FQDN') checkFormat(address, DOMAIN, place);
    else if (familyOf(address) === type) checkRoutableIp(address, place);
    else place.error(`${quote(address)} is not of the type ${quote(type)}`, 'Make a slice for each addressType.');
  });
  checkFormat(hostname, DNS_LABEL, field.at('hostname'));
  checkFormat(nodeName, SUBDOMAIN, field.at('nodeName'));
  const zones = field.at('hints').at('forZones');
  checkLength(hints?.forZones, 8, zones);
  checkDistinct(hints?.forZones, zones, ({ name }) => name, 'name');
  each(hints?.forZones, zones, ({ name }, place) => checkFormat(name, LABEL_VALUE, place.at('name')));
}
