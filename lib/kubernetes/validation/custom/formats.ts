import { isBase64, isDate } from '../schema/scalars';

const UUID = /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i;
const CLOCK = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/;

function isIpv4(text: string): boolean {
  const parts = text.slice(text.lastIndexOf(':') + 1).split('.');
  return parts.length === 4 && parts.every((part) => /^\d+$/.test(part) && Number(part) < 256);
}

function isIpv6(text: string): boolean {
  return /^[\da-f:.]+$/i.test(text) && (text.includes('::') || text.split(':').length >= 7);
}

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^(.+)\/(\d+)$/.exec(text) ?? [];
  return address.includes(':') ? isIpv6(address) && Number(bits) <= 128 : isIpv4(address) && Number(bits) <= 32;
}

function isDateTime(text: string): boolean {
  const [date = '', clock = ''] = text.toLowerCase().split('t');
  return isDate(date) && CLOCK.test(clock);
}

/** Tests of the common formats, each with an example. They let through all that the server does, and a little more. */
export const FORMATS: ReadonlyMap<string, readonly [test: (text: string) => boolean, example: string]> = new Map([
  ['byte', [isBase64, 'aGk=']],
  ['cidr', [isCidr, '10.0.0.0/8']],
  ['date', [isDate, '2030-01-31']],
  ['date-time', [isDateTime, '2030-01-31T12:00:00Z']],
  ['datetime', [isDateTime, '2030-01-31T12:00:00Z']],
  ['duration', [(text) => /^[+-]?0$|\d\.?\s*\p{L}/u.test(text), '1h30m']],
  ['email', [(text) => /.@./.test(text), 'name@example.com']],
  ['ipv4', [isIpv4, '10.0.0.1']],
  ['ipv6', [isIpv6, 'fd00::1']],
  ['uri', [(text) => /^(\/|\*$|[a-z][a-z\d+.-]*:)/i.test(text), 'https://example.com/path']],
  ['uuid', [(text) => UUID.test(text), '123e4567-e89b-12d3-a456-426614174000']],
]);
