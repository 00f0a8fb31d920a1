import { digestOf } from '../core/digest';
import { fail } from '../core/errors';
import { checkReference, isDigest, type RepositoryName } from './address';
import { type Answer, locationOf, PassingFailure, type Request } from './http';
import type { Connection } from './registry';
import { complaintOf, parseMap, throwIfPassing } from './responses';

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
    const doing = `read ${this.show(reference)}`;
    const url = await this.url(`manifests/${reference}`);
    return this.retrying(async () => {
      const answer = await this.send(doing, { method: 'GET', url, headers: { accept: MANIFEST_TYPES } });
      const own = answer.url.origin === url.origin;
      if (answer.status === 404 && own && ABSENT.includes(complaintOf(answer).code)) return undefined;
      if (answer.status !== 200) return this.refuse(doing, answer);
      const digest = digestOf(answer.body);
      checkDigest(doing, digest, isDigest(reference) ? reference : answer.headers['docker-content-digest']);
      if (!parseMap(answer.body.toString())?.schemaVersion) fail(`cannot ${doing}: the answer is not a manifest`);
      return { digest, bytes: answer.body };
    });
  }

  async getBlob(digest: string): Promise<Buffer> {
    if (!isDigest(digest)) fail(`cannot read a blob of ${this.show()}: it is not named by a SHA-256 digest`);
    const doing = `read ${this.show(digest)}`;
    const url = await this.url(`blobs/${digest}`);
    return this.retrying(async () => {
      const answer = await this.send(doing, { method: 'GET', url, maxBytes: MAX_BLOB_BYTES });
      if (answer.status !== 200) return this.refuse(doing, answer);
      checkDigest(doing, digestOf(answer.body), digest);
      return answer.body;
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
    const doing = `push ${this.show(reference)}`;
    const digest = digestOf(bytes);
    const url = await this.url(`manifests/${reference}`);
    const request: Request = { method: 'PUT', url, headers: { 'content-type': mediaType }, body: Buffer.from(bytes) };
    const answer = await this.retrying(() => this.send(doing, request));
    if (isStored(answer)) {
      checkDigest(doing, digest, answer.headers['docker-content-digest']);
      return digest;
    }
    if (!/immutab|cannot be overwritten|AlreadyExists/i.test(answer.body.toString())) return this.refuse(doing, answer);
    // An earlier attempt may have arrived although its answer did not.
    if ((await this.getManifest(reference))?.digest === digest) return digest;
    fail(`cannot ${doing}: the tag exists and is immutable (${this.describe(answer)})`, {
      hint: "Clusters follow a tag that moves. Exempt it from the registry's rule on immutable tags.",
    });
  }

  /** A failed upload cannot be taken up again, so each attempt starts here. */
  private async upload(body: Buffer, digest: string): Promise<void> {
    const doing = `push to ${this.show()}`;
    // The answer to a HEAD has no body, so a refusal is left for the POST to explain.
    if ((await this.send(doing, { method: 'HEAD', url: await this.url(`blobs/${digest}`) })).status === 200) return;
    const started = await this.send(doing, { method: 'POST', url: await this.url('blobs/uploads/'), body: EMPTY });
    if (started.status !== 202) return this.refuse(doing, started);
    const url = locationOf(started);
    // Appended as text, since encoding the query anew could break its signature.
    url.search += `${url.search ? '&' : ''}digest=${encodeURIComponent(digest)}`;
    const headers = { 'content-type': 'application/octet-stream' };
    const answer = await this.send(doing, { method: 'PUT', url, headers, body });
    if (answer.status === 404)
      throw new PassingFailure(`cannot ${doing}: the upload was lost (${this.describe(answer)})`);
    if (!isStored(answer)) return this.refuse(doing, answer);
    checkDigest(doing, digest, answer.headers['docker-content-digest']);
  }

  private async send(doing: string, request: Request): Promise<Answer> {
    const answer = await this.connection.send(request, { name: this.address.name, push: this.push });
    throwIfPassing(answer, () => `cannot ${doing}: ${this.describe(answer)}`);
    return answer;
  }

  private async refuse(doing: string, answer: Answer): Promise<never> {
    const said = this.describe(answer);
    const create = 'Some registries need a repository to be created before the first push.';
    if (answer.url.origin !== (await this.connection.base()).origin) {
      fail(`cannot ${doing}: the registry points to ${answer.url.origin}, which answered ${said}`);
    }
    if (answer.status === 401 || answer.status === 403) {
      const { who, hint } = await this.connection.login.refusal();
      const rights = `Check the account's rights, and the repository's name. ${create}`;
      fail(`cannot ${doing}: the registry refused ${who} (${said})`, { hint: `${rights}\n${hint}` });
    }
    if (answer.status === 404 && ['NAME_UNKNOWN', 'NOT_FOUND'].includes(complaintOf(answer).code)) {
      fail(`cannot ${doing}: the repository does not exist (${said})`, { hint: `Check its name. ${create}` });
    }
    fail(`cannot ${doing}: ${said}`);
  }

  private retrying<T>(action: () => Promise<T>): Promise<T> {
    return this.connection.transport.retrying(action);
  }

  private async url(path: string): Promise<URL> {
    return new URL(`${await this.connection.base()}${this.address.name}/${path}`);
  }

  private describe(answer: Answer): string {
    return this.connection.login.secrets.describe(answer);
  }

  private show(reference?: string): string {
    const suffix = reference === undefined ? '' : `${isDigest(reference) ? '@' : ':'}${reference}`;
    return `${this.address.host}/${this.address.name}${suffix}`;
  }
}

/** A bare 200 is also what a proxy's login page gives. */
function isStored({ status, headers }: Answer): boolean {
  return status === 201 || (status >= 200 && status < 300 && 'docker-content-digest' in headers);
}

function checkDigest(doing: string, actual: string, claimed: unknown): void {
  if (typeof claimed !== 'string' || !isDigest(claimed) || claimed === actual) return;
  fail(`cannot ${doing}: the content has the digest ${actual}, but the registry keeps it as ${claimed}`, {
    hint: 'The registry, or a proxy before it, changed or damaged the content.',
  });
}
