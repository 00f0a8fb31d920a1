import type { IPBlock, NetworkPolicy, NetworkPolicyPeer, NetworkPolicyPort } from 'kubernetes-types/networking/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkLabelSelector } from '../selectors';
import { CIDR, checkPort, checkProtocol, parseCidr } from './addresses';
import { checkChoice, checkFormat, checkLength, checkRange, each, forbid, needFormat } from './values';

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
    field.refuse('the peer has both an ipBlock and a selector', 'Make them two items of the list.');
  if (!ipBlock && !hasSelector)
    field.refuse('the peer is empty', 'Give a podSelector, a namespaceSelector or an ipBlock.');
}

function checkBlock({ cidr, except }: IPBlock, field: Field): void {
  needFormat(cidr, CIDR, field.at('cidr'));
  const outer = parseCidr(cidr ?? '');
  each(except, field.at('except'), (range, place) => {
    const inner = parseCidr(range);
    if (inner === undefined) checkFormat(range, CIDR, place);
    else if (outer !== undefined && (inner === outer || !inner.startsWith(outer))) {
      place.refuse(`${range} is not a smaller range within ${quote(cidr)}`, 'Except only a part of the block.');
    }
  });
}
