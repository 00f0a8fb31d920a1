import { isIPv4 } from 'node:net';
import { fail } from '../core/errors';

export interface RepositoryName {
  /** As people write it, and as `docker login` takes it. */
  readonly host: string;
  /** Where requests go. */
  readonly apiHost: string;
  /** The path below the host. */
  readonly name: string;
}

export const DOCKER_HUB = 'docker.io';

const PART = '[a-z0-9]+(?:(?:\\.|__?|-+)[a-z0-9]+)*';
const REPOSITORY = new RegExp(`^((?:[A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+\\])(?::\\d+)?)/(${PART}(?:/${PART})*)$`);

export function parseRepository(repository: string): RepositoryName {
  const [, written = '', name = ''] = REPOSITORY.exec(repository) ?? [];
  // Docker reads `acme/fleet` as a name on Docker Hub. Guessing so could publish a private fleet there.
  if (!/[.:]|^localhost$/i.test(written) || !URL.canParse(`https://${written}`) || repository.length > 255) {
    fail(`"${repository.replace(/^.*@(?!sha\d+:)/s, '…@')}" is not the name of a repository`, {
      hint: 'Write a host and a lower-case path, such as registry.example.com/acme/fleet, with no scheme, user or tag.',
    });
  }
  const host = canonicalHost(written);
  if (host !== DOCKER_HUB) return { host, apiHost: host, name };
  return { host, apiHost: 'registry-1.docker.io', name: name.includes('/') ? name : `library/${name}` };
}

/** The host of a name or of a key in Docker's configuration, which may have a scheme and a path. */
export function canonicalHost(text: string): string {
  const host = text.toLowerCase().replace(/^https?:\/\/|\/.*$/g, '');
  return host === 'index.docker.io' || host === 'registry-1.docker.io' ? DOCKER_HUB : host;
}

export function isLoopback({ hostname }: URL): boolean {
  return /(^|\.)localhost$/.test(hostname) || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
}

export function isDigest(reference: string): boolean {
  return /^sha256:[0-9a-f]{64}$/.test(reference);
}

export function checkReference(reference: string): void {
  if (isDigest(reference) || /^\w[\w.-]{0,127}$/.test(reference)) return;
  fail(`${JSON.stringify(reference)} is neither a tag nor a SHA-256 digest`, {
    hint: 'A tag has up to 128 letters, digits, "_", "." and "-", and does not start with "." or "-".',
  });
}

/** The name of the tag that a cluster follows, as `<repository>:<tag>`. */
export function followedTagOf({ repository, tag }: { readonly repository: string; readonly tag: string }): string {
  return `${repository}:${tag}`;
}
