import { isIP } from 'node:net';
import type { PodDNSConfig } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkLength, each, need } from '../kinds/values';
import { type PodSpec, SINCE } from './types';
import { dnsLabel, dnsSubdomain } from './values';

const DNS_POLICIES = ['ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'];
const RELAXED_PART = /^_?[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/;

export function checkNetwork(spec: PodSpec, field: Field): void {
  if (spec.hostname) dnsLabel(spec.hostname, field.at('hostname'));
  if (spec.subdomain) dnsLabel(spec.subdomain, field.at('subdomain'));
  if (spec.dnsPolicy) checkChoice(spec.dnsPolicy, DNS_POLICIES, field.at('dnsPolicy'));
  if (spec.dnsPolicy === 'None' && !spec.dnsConfig?.nameservers?.length) {
    field.at('dnsConfig').refuse('dnsPolicy is "None", but there is no name server', 'Set dnsConfig.nameservers.');
  }
  if (spec.dnsConfig) checkDnsConfig(spec.dnsConfig, field.at('dnsConfig'));
  each(spec.hostAliases, field.at('hostAliases'), ({ ip, hostnames }, at) => {
    checkAddress(ip, at.at('ip'));
    each(hostnames, at.at('hostnames'), dnsSubdomain);
  });
}

function checkDnsConfig({ nameservers, searches = [], options }: PodDNSConfig, field: Field): void {
  checkLength(nameservers, 3, field.at('nameservers'));
  each(nameservers, field.at('nameservers'), checkAddress);
  checkLength(searches, 32, field.at('searches'));
  const { length } = searches.join(' ');
  if (length > 2048) field.at('searches').refuse(`the list has ${length} characters`, 'Use at most 2048.');
  each(searches, field.at('searches'), (search, at) => {
    const name = search.replace(/\.$/, '');
    const relaxed = search === '.' || (name.length <= 253 && name.split('.').every((part) => RELAXED_PART.test(part)));
    if (!relaxed || at.minor < SINCE.relaxedDnsSearches) dnsSubdomain(name, at);
  });
  each(options, field.at('options'), ({ name }, at) => need(name, at.at('name')));
}

function checkAddress(address: string | undefined, field: Field): void {
  // The server tolerates leading zeros, but no zone.
  if (need(address, field) && (address.includes('%') || !isIP(address.replace(/\b0+(?=[\da-f])/gi, '')))) {
    field.refuse(`${quote(address)} is not an IP address`, 'Use one such as 10.0.0.1 or fd00::1.');
  }
}
