import { isIP } from 'node:net';
import type { CelMap, CelValue } from '@bufbuild/cel';
import { contentOf, type Functions, isOpaque, opaque } from '../values';

interface Range {
  readonly bits: 32 | 128;
  readonly address: bigint;
  /** As many as `bits` for one address. */
  readonly prefix: number;
}

const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
const LINK_LOCAL_MULTICAST = ['224.0.0.0/24', ...[...'0123456789abcdef'].map((flags) => `ff${flags}2::/16`)];
const NOT_GLOBAL = [...LOOPBACK, ...UNSPECIFIED, ...LINK_LOCAL, '224.0.0.0/4', 'ff00::/8', '255.255.255.255/32'];

/** Addresses and ranges. Unlike in built-in kinds, leading zeros and IPv4 addresses in IPv6 form are not valid here. */
export const NETWORK: Functions = {
  'isIP(string)': (text: string) => parseIp(text) !== undefined,
  'ip(string)': (text: string) => opaque('ip', textOf(ipIn(text))),
  'ip.isCanonical(string)': (text: string) => textOf(ipIn(text)) === text,
  'map.family()': (ip: CelMap) => (ipIn(ip).bits === 32 ? 4n : 6n),
  'map.isUnspecified()': (ip: CelMap) => isWithin(ip, UNSPECIFIED),
  'map.isLoopback()': (ip: CelMap) => isWithin(ip, LOOPBACK),
  'map.isLinkLocalUnicast()': (ip: CelMap) => isWithin(ip, LINK_LOCAL),
  'map.isLinkLocalMulticast()': (ip: CelMap) => isWithin(ip, LINK_LOCAL_MULTICAST),
  'map.isGlobalUnicast()': (ip: CelMap) => !isWithin(ip, NOT_GLOBAL),

  'isCIDR(string)': (text: string) => parseCidr(text) !== undefined,
  'cidr(string)': (text: string) => cidrOf(cidrIn(text)),
  'map.containsIP(dyn)': (cidr: CelMap, ip: CelValue) => covers(cidrIn(cidr), ipIn(ip)),
  'map.containsCIDR(dyn)': (cidr: CelMap, other: CelValue) => covers(cidrIn(cidr), cidrIn(other)),
  'map.ip()': (cidr: CelMap) => opaque('ip', textOf(cidrIn(cidr))),
  'map.prefixLength()': (cidr: CelMap) => BigInt(cidrIn(cidr).prefix),
  'map.masked()': (cidr: CelMap) => cidrOf(masked(cidrIn(cidr))),
  'string(map)': (value: CelMap) => contentOf(value, isOpaque(value, 'ip') ? 'ip' : 'cidr'),
};

function parseIp(text: string): Range | undefined {
  const version = text.includes('%') ? 0 : isIP(text);
  if (version === 0) return undefined;
  if (version === 4) return { bits: 32, prefix: 32, address: numberOf(text.split('.').map(Number), 8n) };
  const [head = [], tail = []] = canonicalIpv6(text)
    .split('::')
    .map((half) => (half === '' ? [] : half.split(':').map((group) => Number.parseInt(group, 16))));
  const address = numberOf([...head, ...Array<number>(8 - head.length - tail.length).fill(0), ...tail], 16n);
  return address >> 32n === 0xffffn ? undefined : { bits: 128, prefix: 128, address };
}

function parseCidr(text: string): Range | undefined {
  const [, address = '', prefix] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const ip = parseIp(address);
  return ip && Number(prefix) <= ip.bits ? { ...ip, prefix: Number(prefix) } : undefined;
}

function numberOf(groups: readonly number[], width: bigint): bigint {
  return groups.reduce((sum, group) => (sum << width) + BigInt(group), 0n);
}

function canonicalIpv6(text: string): string {
  return new URL(`http://[${text}]`).hostname.slice(1, -1);
}

function textOf({ bits, address }: Range): string {
  const hex = address.toString(16).padStart(bits / 4, '0');
  return bits === 32 ? Buffer.from(hex, 'hex').join('.') : canonicalIpv6(hex.replace(/(.{4})(?!$)/g, '$1:'));
}

function ipIn(value: CelValue): Range {
  return parseIp(typeof value === 'string' ? value : contentOf(value, 'ip')) ?? refuse(value, 'an IP address');
}

function cidrIn(value: CelValue): Range {
  return parseCidr(typeof value === 'string' ? value : contentOf(value, 'cidr')) ?? refuse(value, 'an address range');
}

function refuse(text: CelValue, noun: string): never {
  throw new Error(`${JSON.stringify(text)} is not ${noun}`);
}

function cidrOf(range: Range): CelMap {
  return opaque('cidr', `${textOf(range)}/${range.prefix}`);
}

function masked(range: Range): Range {
  const free = BigInt(range.bits - range.prefix);
  return { ...range, address: (range.address >> free) << free };
}

function covers(outer: Range, inner: Range): boolean {
  if (outer.bits !== inner.bits || outer.prefix > inner.prefix) return false;
  return masked({ ...inner, prefix: outer.prefix }).address === masked(outer).address;
}

function isWithin(ip: CelMap, cidrs: readonly string[]): boolean {
  const address = ipIn(ip);
  return cidrs.some((cidr) => covers(cidrIn(cidr), address));
}
