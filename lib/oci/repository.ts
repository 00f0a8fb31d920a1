import { digestOf } from '../core/digest';
import { fail } from '../core/errors';
import { checkReference, isDigest, type RepositoryName } from './address';
import { RetryableError } from './failures';
import { type HttpRequest, type HttpResponse, locationOf } from './http';
import type { Connection } from './registry';
import { parseMap, registryErrorOf, throwIfRetryable } from './responses';

// A registry says "not there" of a manifest whose type is not asked for, so ask for them all.
const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');
const ABSENT = ['MANIFEST_UNKNOWN', 'NAME_UNKNOWN', 'NOT_FOUND'];
const MAX_BLOB_BYTES = 256 * 1024 * 1024;
const EMPTY = Buffer.alloc(0);

/** The manifests and blobs of one repository. Every failure is a FleetError. */
export class Repository {
  private readonly uploads = new Map<string, Promise<void>>();

  constructor(
    private readonly connection: Connection,
    private readonly address: RepositoryName,
    private readonly push: boolean,
  ) {}

  /** Undefined only when the registry itself says that there is no such manifest or repository. */
  async getManifest(reference: string): Promise<{ digest: string; bytes: Buffer } | undefined> {
    checkReference(reference);
    const action = `read ${this.show(reference)}`;
    const url = await this.url(`manifests/${reference}`);
    return this.retrying(async () => {
      const response = await this.send(action, { method: 'GET', url, headers: { accept: MANIFEST_TYPES } });
      const own = response.url.origin === url.origin;
      if (response.status === 404 && own && ABSENT.includes(registryErrorOf(response).code)) return undefined;
      if (response.status !== 200) return this.failWith(action, response);
      const digest = digestOf(response.body);
      checkDigest(action, digest, isDigest(reference) ? reference : response.headers['docker-content-digest']);
      if (!parseMap(response.body.toString())?.schemaVersion) fail(`cannot ${action}: the response is not a manifest`);
      return { digest, bytes: response.body };
    });
  }

  async getBlob(digest: string): Promise<Buffer> {
    if (!isDigest(digest)) fail(`cannot read a blob of ${this.show()}: it is not named by a SHA-256 digest`);
    const action = `read ${this.show(digest)}`;
    const url = await this.url(`blobs/${digest}`);
    return this.retrying(async () => {
      const response = await this.send(action, { method: 'GET', url, maxBytes: MAX_BLOB_BYTES });
      if (response.status !== 200) return this.failWith(action, response);
      checkDigest(action, digestOf(response.body), digest);
      return response.body;
    });
  }

  /** Gives the digest. A blob that the repository has is not sent again. */
  async putBlob(bytes: Uint8Array): Promise<string> {
    const digest = digestOf(bytes);
    if (!this.uploads.has(digest)) {
      const upload = this.retrying(() => this.upload(Buffer.from(bytes), digest));
      this.uploads.set(digest, upload);
      upload.catch(() => this.uploads.delete(digest));
    }
    await this.uploads.get(digest);
    return digest;
  }

  /** Gives the digest. */
  async putManifest(reference: string, bytes: Uint8Array, mediaType: string): Promise<string> {
    checkReference(reference);
    const action = `push ${this.show(reference)}`;
    const digest = digestOf(bytes);
    const url = await this.url(`manifests/${reference}`);
    const headers = { 'content-type': mediaType };
    const body = Buffer.from(bytes);
    const response = await this.retrying(() => this.send(action, { method: 'PUT', url, headers, body }));
    if (isStored(response)) {
      checkDigest(action, digest, response.headers['docker-content-digest']);
      return digest;
    }
    if (!/immutab|cannot be overwritten|AlreadyExists/i.test(response.body.toString()))
      return this.failWith(action, response);
    // An earlier attempt may have arrived although its response did not.
    if ((await this.getManifest(reference))?.digest === digest) return digest;
    fail(`cannot ${action}: the tag exists and is immutable (${this.describe(response)})`, {
      hint: "This tag has to move. Exempt it from the registry's rule on immutable tags.",
    });
  }

  /** A failed upload cannot be resumed, so each attempt starts here. */
  private async upload(body: Buffer, digest: string): Promise<void> {
    const action = `push to ${this.show()}`;
    // The response to a HEAD has no body, so a refusal is left for the POST to explain.
    if ((await this.send(action, { method: 'HEAD', url: await this.url(`blobs/${digest}`) })).status === 200) return;
    const started = await this.send(action, { method: 'POST', url: await this.url('blobs/uploads/'), body: EMPTY });
    if (started.status !== 202) return this.failWith(action, started);
    const url = locationOf(started);
    // Appended as text, since encoding the query anew could break its signature.
    url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(digest)}`;
    const headers = { 'content-type': 'application/octet-stream' };
    const response = await this.send(action, { method: 'PUT', url, headers, body });
    if (response.status === 404)
      throw new RetryableError(`cannot ${action}: the upload was lost (${this.describe(response)})`);
    if (!isStored(response)) return this.failWith(action, response);
    checkDigest(action, digest, response.headers['docker-content-digest']);
  }

  private async send(action: string, request: HttpRequest): Promise<HttpResponse> {
    const response = await this.connection.send(request, this.address.name, this.push);
    throwIfRetryable(response, () => `cannot ${action}: ${this.describe(response)}`);
    return response;
  }

  private async failWith(action: string, response: HttpResponse): Promise<never> {
    const details = this.describe(response);
    const create = 'Some registries need a repository to be created before the first push.';
    if (response.url.origin !== (await this.connection.base()).origin) {
      fail(`cannot ${action}: the registry points to ${response.url.origin}, which answered ${details}`);
    }
    if (response.status === 401 || response.status === 403) {
      const { who, hint } = await this.connection.login.refusal();
      const rights = `Check the account's rights, and the repository's name. ${create}`;
      fail(`cannot ${action}: the registry refused ${who} (${details})`, { hint: `${rights}\n${hint}` });
    }
    if (response.status === 404 && ['NAME_UNKNOWN', 'NOT_FOUND'].includes(registryErrorOf(response).code)) {
      fail(`cannot ${action}: the repository does not exist (${details})`, { hint: `Check its name. ${create}` });
    }
    fail(`cannot ${action}: ${details}`);
  }

  private retrying<T>(step: () => Promise<T>): Promise<T> {
    return this.connection.http.retrying(step);
  }

  private async url(path: string): Promise<URL> {
    return new URL(`${await this.connection.base()}${this.address.name}/${path}`);
  }

  private describe(response: HttpResponse): string {
    return this.connection.login.secrets.describe(response);
  }

  private show(reference?: string): string {
    const suffix = reference === undefined ? '' : `${isDigest(reference) ? '@' : ':'}${reference}`;
    return `${this.address.host}/${this.address.name}${suffix}`;
  }
}

/** A bare 200 is also what a proxy's login page gives. */
function isStored({ status, headers }: HttpResponse): boolean {
  return status === 201 || (status >= 200 && status < 300 && 'docker-content-digest' in headers);
}

function checkDigest(action: string, actual: string, claimed: unknown): void {
  if (typeof claimed !== 'string' || !isDigest(claimed) || claimed === actual) return;
  fail(`cannot ${action}: the content has the digest ${actual}, but the registry keeps it as ${claimed}`, {
    hint: 'The registry, or a proxy in front of it, changed or damaged the content.',
  });
}
