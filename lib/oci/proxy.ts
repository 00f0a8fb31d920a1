import { BlockList, isIP } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { fail } from '../core/errors';
import { isLoopback } from './address';

export interface HttpProxy {
  /** Without credentials. */
  readonly url: URL;
  /** The variable that names it, in the case that the user wrote. */
  readonly variable: string;
  /** For messages, such as `the proxy at proxy.example.com:3128 (HTTPS_PROXY)`. */
  readonly name: string;
  /** To send with each request to the proxy. They hold its credentials. */
  readonly headers: Readonly<Record<string, string>>;
  /** Its password, in each form that a server could repeat. */
  readonly secrets: readonly string[];
}

/** The proxy for a URL, by the rules of Go's `net/http`, which docker, helm and kubectl share. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): HttpProxy | undefined {
  const [variable, value] = readVariable(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY', env);
  if (value === '' || isLoopback(url)) return undefined;
  const [, exceptions] = readVariable('NO_PROXY', env);
  const entries = exceptions.toLowerCase().split(/[\s,]+/);
  return entries.some((entry) => matches(entry, url)) ? undefined : parseProxy(variable, value);
}

/** Upper case wins, and an empty variable counts as unset. */
function readVariable(name: string, env: NodeJS.ProcessEnv): [variable: string, value: string] {
  const variable = env[name]?.trim() ? name : name.toLowerCase();
  return [variable, env[variable]?.trim() ?? ''];
}

/** No message quotes the value, because it may hold a password. */
function parseProxy(variable: string, value: string): HttpProxy {
  const text = /^\w+:\/\//.test(value) ? value : `http://${value}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped "/", "?" or "#" in a password moves the rest of it behind the host.
  if (url === undefined || (url.pathname + url.search + url.hash).includes('@')) {
    fail(`${variable} is not the URL of a proxy`, {
      hint: 'Write it as http://host:port or http://user:password@host:port. Percent-encode "/", "?" and "#" in a password.',
    });
  }
  if (!/^https?:$/.test(url.protocol)) {
    fail(`${variable} names a ${url.protocol}// proxy, which is not supported`, {
      hint: 'Name an http:// or https:// proxy, or add the registry to NO_PROXY.',
    });
  }
  const proxy = { url: new URL(url.origin), variable, name: `the proxy at ${url.host} (${variable})` };
  if (url.username === '' && url.password === '') return { ...proxy, headers: {}, secrets: [] };
  const [username, password] = [percentDecode(url.username), percentDecode(url.password)];
  const pair = Buffer.from(`${username}:${password}`).toString('base64');
  return { ...proxy, headers: { 'proxy-authorization': `Basic ${pair}` }, secrets: [password || username, pair] };
}

/** Whether an entry of NO_PROXY covers a URL. Names are never resolved, so a subnet covers only literal addresses. */
function matches(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, host = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  const [pattern, hostname] = [withoutBrackets(host), withoutBrackets(url.hostname)];
  if (isIP(hostname)) return isInSubnet(hostname, pattern);
  const domain = pattern.replace(/^\*(?=\.)/, '');
  // "example.com" covers itself and its subdomains, and ".example.com" only the subdomains.
  return domain.startsWith('.') ? hostname.endsWith(domain) : domain !== '' && `.${hostname}`.endsWith(`.${domain}`);
}

/** `subnet` is in CIDR notation, or is one address. Anything else holds no address. */
function isInSubnet(address: string, subnet: string): boolean {
  const [, network = '', bits] = /^([^/]*)(?:\/(\d+))?$/.exec(subnet) ?? [];
  const [family, maxBits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const prefix = Number(bits ?? maxBits);
  if (isIP(network) !== isIP(address) || prefix > maxBits) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, family);
  return list.check(address, family);
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

export function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
