import type { TypedLocalObjectReference } from 'kubernetes-types/core/v1';
import type {
  HTTPIngressPath,
  Ingress,
  IngressBackend,
  IngressClass,
  IPBlock,
  NetworkPolicy,
  NetworkPolicyPeer,
  NetworkPolicyPort,
} from 'kubernetes-types/networking/v1';
import { quote } from '../../../core/text';
import type { Field } from '../rule';
import { CIDR, checkPort, checkProtocol, IP, isSubrange } from '../rules/addresses';
import {
  checkFormat,
  controllerName,
  DNS_LABEL,
  type Format,
  needFormat,
  PATH_SEGMENT,
  SUBDOMAIN,
} from '../rules/formats';
import { checkLabelSelector, serviceNameFormat } from '../rules/metadata';
import { checkChoice, checkLength, checkRange, each, forbid, need, needChoice } from '../rules/values';

const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';
const HOST: Format = {
  noun: 'host name',
  hint: 'Write a lower-case DNS name such as shop.example.com or *.example.com, with no scheme, port or path.',
  test: (text) => text.length <= 253 && SUBDOMAIN.test(text.replace(/^\*\./, '')),
};

export function checkIngress({ metadata, spec = {} }: Ingress, root: Field): void {
  const field = root.at('spec');
  if (spec.defaultBackend) checkBackend(spec.defaultBackend, field.at('defaultBackend'));
  else need(spec.rules, field.at('rules'), 'Give rules or a defaultBackend.');
  checkFormat(spec.ingressClassName, SUBDOMAIN, field.at('ingressClassName'));
  const annotated = metadata?.annotations?.[CLASS_ANNOTATION];
  if (annotated !== undefined && spec.ingressClassName !== undefined && annotated !== spec.ingressClassName) {
    root
      .atPath(['metadata', 'annotations', CLASS_ANNOTATION])
      .error(`${quote(annotated)} differs from spec.ingressClassName`, 'Remove the annotation.');
  }
  each(spec.rules, field.at('rules'), ({ host, http }, place) => {
    if (host && IP.test(host))
      place.at('host').error(`${quote(host)} is an IP address`, 'Use a DNS name, or leave the host out.');
    else checkFormat(host || undefined, HOST, place.at('host'));
    const paths = place.at('http').at('paths');
    if (http && need(http.paths, paths, 'Give at least one path.')) each(http.paths, paths, checkPath);
  });
  each(spec.tls, field.at('tls'), ({ hosts, secretName }, place) => {
    each(hosts, place.at('hosts'), (host, at) => checkFormat(host, HOST, at));
    checkFormat(secretName || undefined, SUBDOMAIN, place.at('secretName'));
  });
}

function checkPath({ path = '', pathType, backend }: HTTPIngressPath, field: Field): void {
  needChoice(pathType, ['Prefix', 'Exact', 'ImplementationSpecific'], field.at('pathType'));
  const isStrict = pathType === 'Prefix' || pathType === 'Exact';
  const banned = isStrict ? /\/\/|\/\.\.?(?:\/|$)|%2f/i.exec(path) : null;
  if (!path.startsWith('/') && (isStrict || path !== ''))
    field.at('path').error(`the path ${quote(path)} is not absolute`, 'Start it with "/".');
  else if (banned)
    field.at('path').error(`the path ${quote(path)} has ${quote(banned[0])}`, 'Write the path in its plain form.');
  checkBackend(backend ?? {}, field.at('backend'));
}

function checkBackend({ service, resource }: IngressBackend, field: Field): void {
  if (!service === !resource) {
    const found = service ? 'both a service and' : 'neither a service nor';
    field.error(`the backend has ${found} a resource`, 'Give one of them.');
  }
  if (resource) checkReference(resource, field.at('resource'));
  if (!service) return;
  needFormat(service.name, serviceNameFormat(field), field.at('service').at('name'));
  const { name, number } = service.port ?? {};
  const port = field.at('service').at('port');
  if (!name === !number)
    port.error(`the port has ${name ? 'both a name and' : 'neither a name nor'} a number`, 'Give one of them.');
  else checkPort(name || number, port.at(name ? 'name' : 'number'));
}

function checkReference({ apiGroup, kind, name }: TypedLocalObjectReference, field: Field): void {
  checkFormat(apiGroup, SUBDOMAIN, field.at('apiGroup'));
  needFormat(kind, PATH_SEGMENT, field.at('kind'));
  needFormat(name, PATH_SEGMENT, field.at('name'));
}

export function checkIngressClass({ spec = {} }: IngressClass, root: Field): void {
  needFormat(spec.controller, controllerName(250), root.at('spec').at('controller'));
  if (!spec.parameters) return;
  const field = root.at('spec').at('parameters');
  const { scope, namespace } = spec.parameters;
  checkReference(spec.parameters, field);
  checkChoice(scope, ['Cluster', 'Namespace'], field.at('scope'));
  if (scope === 'Namespace') needFormat(namespace, DNS_LABEL, field.at('namespace'));
  else forbid(namespace !== undefined, field.at('namespace'), 'unless the scope is Namespace');
}

export function checkNetworkPolicy({ spec }: NetworkPolicy, root: Field): void {
  const field = root.at('spec');
  checkLabelSelector(spec?.podSelector, field.at('podSelector'));
  each(spec?.ingress, field.at('ingress'), ({ ports, from }, place) => {
    each(ports, place.at('ports'), checkPolicyPort);
    each(from, place.at('from'), checkPeer);
  });
  each(spec?.egress, field.at('egress'), ({ ports, to }, place) => {
    each(ports, place.at('ports'), checkPolicyPort);
    each(to, place.at('to'), checkPeer);
  });
  checkLength(spec?.policyTypes, 2, field.at('policyTypes'));
  each(spec?.policyTypes, field.at('policyTypes'), (type, place) => checkChoice(type, ['Ingress', 'Egress'], place));
}

function checkPolicyPort({ protocol, port, endPort }: NetworkPolicyPort, field: Field): void {
  checkProtocol(protocol, field.at('protocol'));
  checkPort(port, field.at('port'));
  if (typeof port === 'number') checkRange(endPort, port, 65535, field.at('endPort'));
  else forbid(endPort !== undefined, field.at('endPort'), 'unless port is a number');
}

function checkPeer({ podSelector, namespaceSelector, ipBlock }: NetworkPolicyPeer, field: Field): void {
  checkLabelSelector(podSelector, field.at('podSelector'));
  checkLabelSelector(namespaceSelector, field.at('namespaceSelector'));
  const hasSelector = podSelector !== undefined || namespaceSelector !== undefined;
  if (ipBlock) checkBlock(ipBlock, field.at('ipBlock'));
  if (ipBlock && hasSelector)
    field.error('the peer has both an ipBlock and a selector', 'Make them two items of the list.');
  if (!ipBlock && !hasSelector)
    field.error('the peer is empty', 'Give a podSelector, a namespaceSelector or an ipBlock.');
}

function checkBlock({ cidr, except }: IPBlock, field: Field): void {
  needFormat(cidr, CIDR, field.at('cidr'));

  each(except, field.at('except'), (range, place) => {
    if (!CIDR.test(range)) checkFormat(range, CIDR, place);
    else if (CIDR.test(cidr ?? '') && !isSubrange(range, cidr)) {
      place.error(`${range} is not a smaller range within ${quote(cidr)}`, 'Except only a part of the block.');
    }
  });
}
