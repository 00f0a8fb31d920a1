import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkFormat, checkRange, type Format } from './values';

/** An IP address as a string of 32 or 128 ones and zeros, so that a range is a prefix. */
type Bits = string;

const MAPPED_IPV4 = `${'0'.repeat(80)}${'1'.repeat(16)}`;

/** As lenient as Kubernetes, which takes leading zeros. */
function parseIpv4(text: string): Bits | undefined {
  if (!/^\d+(?:\.\d+){3}$/.test(text)) return undefined;
  const bits = text
    .split('.')
    .map((part) => Number(part).toString(2).padStart(8, '0'))
    .join('');
  return bits.length === 32 ? bits : undefined;
}

function parseIpv6(text: string): Bits | undefined {
  const halves = text.split('::');
  const [head = '', tail] = halves.map((half) =>
    (half === '' ? [] : half.split(':'))
      .map((part) =>
        /^0*[\da-f]{1,4}$/i.test(part)
          ? Number.parseInt(part, 16).toString(2).padStart(16, '0')
          : (parseIpv4(part) ?? '?'),
      )
      .join(''),
  );
  const known = head + (tail ?? '');
  if (halves.length > 2 || known.includes('?') || /\..*:/.test(text)) return undefined;
  if (tail === undefined) return known.length === 128 ? known : undefined;
  return known.length < 128 ? head.padEnd(128 - tail.length, '0') + tail : undefined;
}

function unmapped(bits: Bits): Bits {
  return bits.startsWith(MAPPED_IPV4) ? bits.slice(96) : bits;
}

function parseIp(text: string): Bits | undefined {
  const bits = parseIpv4(text) ?? parseIpv6(text);
  return bits && unmapped(bits);
}

export function familyOf(text: string): 'IPv4' | 'IPv6' | undefined {
  const bits = parseIp(text);
  return bits === undefined ? undefined : bits.length === 32 ? 'IPv4' : 'IPv6';
}

/** The family and the leading bits of a range such as `10.0.0.0/8`. */
export function parseCidr(text: string): string | undefined {
  const [, address = '', length] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  const bits = parseIpv4(address) ?? parseIpv6(address);
  if (bits === undefined || Number(length) > bits.length) return undefined;
  return `${bits.length}:${bits.slice(0, Number(length))}`;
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
export const PORT_NAME: Format = {
  noun: 'port name',
  hint: 'Use at most 15 lower-case letters, digits and single inner "-", with at least one letter. Write a number without quotes.',
  test: (text) => text.length <= 15 && /^[a-z\d]+(?:-[a-z\d]+)*$/.test(text) && /[a-z]/.test(text),
};

const SPECIAL_IPV4 = /^(?:0{32}|01111111|1010100111111110|1110{21})/;
const SPECIAL_IPV6 = /^(?:0{127}|1111111010|1{8}.{4}0010)/;

export function checkRoutableIp(text: string, field: Field): void {
  const bits = parseIp(text);
  if (bits === undefined) checkFormat(text, IP, field);
  else if ((bits.length === 32 ? SPECIAL_IPV4 : SPECIAL_IPV6).test(bits)) {
    field.refuse(
      `${quote(text)} is an unspecified, loopback or link-local address`,
      'Use an address that other hosts can reach.',
    );
  }
}

export function checkPort(port: number | string | undefined, field: Field): void {
  if (typeof port === 'string') checkFormat(port, PORT_NAME, field);
  else checkRange(port, 1, 65535, field);
}

export const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

export function checkProtocol(protocol: string | undefined, field: Field): void {
  checkChoice(protocol, PROTOCOLS, field);
}
