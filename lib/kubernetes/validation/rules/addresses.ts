import { BlockList, isIP } from 'node:net';
import { quote } from '../../../core/text';
import type { Field } from '../rule';
import { checkFormat, type Format } from './formats';
import { checkChoice, checkRange, need } from './values';

interface Address {
  /** Without leading zeros. */
  readonly address: string;
  readonly family: 'ipv4' | 'ipv6';
}

interface Range extends Address {
  readonly prefix: number;
}

/** Unlike Node, Kubernetes accepts leading zeros, which it reads as decimal, and refuses a zone. */
function parseIp(text: string): Address | undefined {
  const address = text.replace(/\b0+(?=[\da-f])/gi, '');
  const version = text.includes('%') ? 0 : isIP(address);
  return version === 0 ? undefined : { address, family: version === 4 ? 'ipv4' : 'ipv6' };
}

function parseCidr(text: string): Range | undefined {
  const [, address = '', prefix] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const ip = parseIp(address);
  return ip && Number(prefix) <= (ip.family === 'ipv4' ? 32 : 128) ? { ...ip, prefix: Number(prefix) } : undefined;
}

/** A test for the addresses in some valid ranges. An IPv4 range also holds its addresses in the form `::ffff:a.b.c.d`. */
function inRanges(...cidrs: string[]): (ip: Address) => boolean {
  // Made on first use: Node's pattern for IPv6 takes milliseconds to compile, and most fleets have no address.
  let list: BlockList | undefined;
  return ({ address, family }) => {
    list ??= blockListOf(cidrs);
    return list.check(address, family);
  };
}

function blockListOf(cidrs: readonly string[]): BlockList {
  const list = new BlockList();
  for (const { address, prefix, family } of cidrs.map((cidr) => parseCidr(cidr) as Range))
    list.addSubnet(address, prefix, family);
  return list;
}

const isIpv4 = inRanges('0.0.0.0/0');
const isLocal = inRanges(
  ...['0.0.0.0/32', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/24', '::/127', 'fe80::/10'],
  // IPv6 multicast with link-local scope, whatever its flags.
  ...[...'0123456789abcdef'].map((flags) => `ff${flags}2::/16`),
);

export function familyOf(text: string): 'IPv4' | 'IPv6' | undefined {
  const ip = parseIp(text);
  return ip && (isIpv4(ip) ? 'IPv4' : 'IPv6');
}

/** Whether one range, such as `10.1.0.0/16`, is a part of another and not all of it. */
export function isSubrange(inner: string, outer: string): boolean {
  const [part, whole] = [parseCidr(inner), parseCidr(outer)];
  if (part === undefined || part.family !== whole?.family) return false;
  return part.prefix > whole.prefix && inRanges(outer)(part);
}

export const IP: Format = {
  noun: 'IP address',
  hint: 'Write an address such as 192.0.2.1 or 2001:db8::1.',
  test: (text) => parseIp(text) !== undefined,
};
export const CIDR: Format = {
  noun: 'address range',
  hint: 'Write a range such as 192.0.2.0/24 or 2001:db8::/64. One IPv4 address is /32.',
  test: (text) => parseCidr(text) !== undefined,
};
const PORT_NAME: Format = {
  noun: 'port name',
  hint: 'Use at most 15 lower-case letters, digits and single inner "-", with at least one letter. Write a number without quotes.',
  test: (text) => text.length <= 15 && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(text) && /[a-z]/.test(text),
};

export function checkRoutableIp(text: string, field: Field): void {
  const ip = parseIp(text);
  if (ip === undefined) checkFormat(text, IP, field);
  else if (isLocal(ip)) {
    const hint = 'Use an address that other hosts can reach.';
    field.error(`${quote(text)} is an unspecified, loopback or link-local address`, hint);
  }
}

export function checkPort(port: number | string | undefined, field: Field): void {
  if (typeof port === 'string') checkFormat(port, PORT_NAME, field);
  else checkRange(port, 1, 65535, field);
}

export function needPort(port: number | string | undefined, field: Field): void {
  if (need(port, field)) checkPort(port, field);
}

const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

export function checkProtocol(protocol: string | undefined, field: Field): void {
  checkChoice(protocol, PROTOCOLS, field);
}
