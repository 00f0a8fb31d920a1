import { unescape as percentDecoded } from 'node:querystring';
import type { CelMap } from '@bufbuild/cel';
import type { RE2JS } from 're2js';
import { append, memoize } from '../../../core/data';
import {
  DNS_LABEL,
  type Format,
  LABEL_KEY,
  LABEL_VALUE,
  LETTER_LABEL,
  SUBDOMAIN,
} from '../../validation/rules/formats';
import { isBase64, isDate, isDateTime } from '../../validation/schema/scalars';
import { cel, contentOf, type Functions, opaque } from '../values';
import { optionalOf } from './optionals';

const patternOf = memoize(
  (pattern: string): RE2JS => (require('re2js') as typeof import('re2js')).RE2JS.compile(pattern),
);

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const matcher = patternOf(pattern).matcher(text);
  const found: string[] = [];
  let end = -1;
  while (found.length !== Number(limit) && matcher.find()) {
    // Go skips an empty match that touches the one before it.
    if (matcher.end() > end) found.push(matcher.group() ?? '');
    end = matcher.end();
  }
  return found;
}

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):(?:\/\/(?:([^/?#]*)@)?([^/?]*))?)?([^?#]*)(?:\?([^#]*))?/i;
const HOST = /^(\[[^\]]*\]|(?:[\w\-.~!$&'()*+,;=:<>"\P{ASCII}]|%25|%[89a-fA-F][\da-fA-F])*?)(?::(\d*))?$/u;

interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly hostname: string;
  readonly port: string;
  readonly path: string;
  readonly query: string;
}

/** As Go reads the URL of a request: absolute, or an absolute path. Node's `URL` accepts and rewrites other things. */
function parseUrl(text: string): Url | undefined {
  const [, scheme = '', user = '', host = '', path = '', query = ''] = URL_PARTS.exec(text) ?? [];
  const [, hostname, port = ''] = HOST.exec(host) ?? [];
  if (hostname === undefined || /^(?!\[).*:[^:]*[^:\d][^:]*$/.test(host)) return undefined;
  const isOpaque = scheme !== '' && !text.startsWith('/', scheme.length + 1);
  if (scheme === '' && !path.startsWith('/') && text !== '*') return undefined;
  if (/[^ -~\P{ASCII}]/u.test(text) || /[^\w\-.:~!$&'()*+,;=%@]/.test(user)) return undefined;
  if (!isOpaque && /%(?![\da-f]{2})/i.test(user + path)) return undefined;
  const bare = hostname.replace(/^\[(.*)\]$/, '$1');
  return { scheme: scheme.toLowerCase(), host, hostname: bare, port, path: isOpaque ? '' : path, query };
}

function urlIn(value: CelMap): Url {
  return parseUrl(contentOf(value, 'url')) as Url;
}

function escapedPath({ path }: Url): string {
  if (/^[\w\-.~!$&'()*+,;=:@[\]%/]*$/.test(path)) return path;
  const escaped = (character: string): string =>
    Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
  return percentDecoded(path).replace(/[^\w\-.~$&+,/:;=@]/gu, escaped);
}

function queryOf({ query }: Url): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const [key, value] of new URLSearchParams(query)) append(values, key, value);
  return values;
}

type Test = Pick<Format, 'test' | 'hint'>;

/** A generated name gets more letters, so its prefix may end in `-`. */
function prefixOf({ test, hint }: Test): Test {
  return { hint, test: (text) => test(text.replace(/.-$/, 'a')) };
}

const FORMATS: ReadonlyMap<string, Test> = new Map<string, Test>([
  ['dns1123Label', DNS_LABEL],
  ['dns1123Subdomain', SUBDOMAIN],
  ['dns1035Label', LETTER_LABEL],
  ['dns1123LabelPrefix', prefixOf(DNS_LABEL)],
  ['dns1123SubdomainPrefix', prefixOf(SUBDOMAIN)],
  ['dns1035LabelPrefix', prefixOf(LETTER_LABEL)],
  ['qualifiedName', LABEL_KEY],
  ['labelValue', LABEL_VALUE],
  ['uri', { test: (text) => parseUrl(text) !== undefined, hint: 'invalid URI' }],
  ['uuid', { test: (text) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text), hint: 'invalid UUID' }],
  ['byte', { test: (text) => text !== '' && isBase64(text), hint: 'invalid base64' }],
  ['date', { test: isDate, hint: 'invalid date' }],
  ['datetime', { test: isDateTime, hint: 'invalid datetime' }],
]);

/** Patterns, URLs and named formats. */
export const TEXT: Functions = {
  'matches(string, string)': (text: string, pattern: string) => patternOf(pattern).test(text),
  'string.matches(string)': (text: string, pattern: string) => patternOf(pattern).test(text),
  'string.find(string)': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string)': findAll,
  'string.findAll(string, int)': findAll,

  'isURL(string)': (text: string) => parseUrl(text) !== undefined,
  'url(string)': (text: string) => {
    if (parseUrl(text) === undefined) throw new Error(`${JSON.stringify(text)} is not a URL`);
    return opaque('url', text);
  },
  'map.getScheme()': (url: CelMap) => urlIn(url).scheme,
  'map.getHost()': (url: CelMap) => urlIn(url).host,
  'map.getHostname()': (url: CelMap) => urlIn(url).hostname,
  'map.getPort()': (url: CelMap) => urlIn(url).port,
  'map.getEscapedPath()': (url: CelMap) => escapedPath(urlIn(url)),
  'map.getQuery()': (url: CelMap) => queryOf(urlIn(url)),

  ...Object.fromEntries([...FORMATS.keys()].map((name) => [`format.${name}()`, () => opaque('format', name)])),
  'format.named(string)': (name: string) => optionalOf(FORMATS.has(name) ? opaque('format', name) : undefined),
  'map.validate(string)': (format: CelMap, text: string) => {
    const { test, hint } = FORMATS.get(contentOf(format, 'format')) as Test;
    return optionalOf(test(text) ? undefined : cel().celList([hint]));
  },
};
