import { FleetError, fail } from '../core/errors';
import { error } from '../core/problem';
import { isLoopback } from './address';
import { type Credentials, findCredentials } from './credentials';
import { RetryableError } from './failures';
import type { HttpClient, HttpResponse } from './http';
import { describeStatus, parseMap, Secrets, textOf, throwIfRetryable } from './responses';

export interface Grant {
  readonly authorization?: string;
  readonly expires: number;
}

/** A token service would not give a token. */
export class LoginRefusedError extends FleetError {}

/** Answers the challenges of one registry. */
export class Login {
  readonly secrets = new Secrets();
  private readonly grants = new Map<string, Promise<Grant>>();
  private found?: Promise<Credentials | undefined>;

  constructor(
    private readonly http: HttpClient,
    private readonly host: string,
    private readonly insecure: boolean,
  ) {}

  /** One token serves all requests for a scope, until it expires or is handed back as `refused`. */
  async grant(registry: URL, challenge: Challenge, scopes: readonly string[], refused?: Grant): Promise<Grant> {
    const key = `${challenge.scheme} ${scopes.join(' ')}`;
    const cached = this.grants.get(key);
    const grant = await cached;
    if (grant && grant !== refused && grant.expires > Date.now()) return grant;
    const renewed = this.grants.get(key);
    if (renewed && renewed !== cached) return renewed;
    const fresh = this.obtain(registry, challenge, scopes);
    this.grants.set(key, fresh);
    fresh.catch((thrown) => thrown instanceof RetryableError && this.grants.delete(key));
    return fresh;
  }

  /** Who was refused, and what to do about it. */
  async refusal(): Promise<{ who: string; hint: string }> {
    const source = (await this.credentials())?.source;
    const login = `docker login ${this.host}`;
    if (!source) return { who: 'a request without credentials', hint: `Docker has none for it. Run: ${login}` };
    return { who: `the credentials from ${source}`, hint: `If they are wrong or have expired, run: ${login}` };
  }

  private credentials(): Promise<Credentials | undefined> {
    this.found ??= Promise.resolve(this.host).then(findCredentials);
    return this.found;
  }

  private async obtain(registry: URL, challenge: Challenge, scopes: readonly string[]): Promise<Grant> {
    const { username = '', password, identityToken, registryToken } = (await this.credentials()) ?? {};
    const pair = password && Buffer.from(`${username}:${password}`).toString('base64');
    this.secrets.add(password, pair, identityToken, registryToken);
    const basic = pair && `Basic ${pair}`;
    if (challenge.scheme === 'basic') return { authorization: basic, expires: Infinity };
    if (registryToken) return { authorization: this.bearer(registryToken), expires: Infinity };

    const realm = this.realmOf(registry, challenge);
    const { origin } = realm;
    const service = challenge.parameters.get('service');
    let response: HttpResponse | undefined;
    if (identityToken) {
      const fields = { grant_type: 'refresh_token', refresh_token: identityToken, client_id: 'cdk8s-fleet' };
      const form = new URLSearchParams({ ...fields, ...(service && { service }), scope: scopes.join(' ') });
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      const body = Buffer.from(form.toString());
      response = await this.http.send({ method: 'POST', url: realm, headers, body }, { origin, body: true });
    }
    if (!response || response.status === 404 || response.status === 405) {
      const url = new URL(realm);
      if (service) url.searchParams.set('service', service);
      for (const scope of scopes) url.searchParams.append('scope', scope);
      response = await this.http.send({ method: 'GET', url }, { origin, authorization: basic });
    }
    return this.grantIn(response, scopes);
  }

  private async grantIn(response: HttpResponse, scopes: readonly string[]): Promise<Grant> {
    const service = `the token service of ${this.host}`;
    throwIfRetryable(response, () => `${service} failed (${describeStatus(response)})`);
    if ([400, 401, 403].includes(response.status)) {
      const { who, hint } = await this.refusal();
      const message = `${service} refused ${who} for ${scopes.at(-1)} (${describeStatus(response)})`;
      throw new LoginRefusedError([error(message, { hint })]);
    }
    const body = response.status === 200 ? parseMap(response.body.toString()) : undefined;
    const token = textOf(body?.token) ?? textOf(body?.access_token);
    if (!token) fail(`${service} gave no token (${describeStatus(response)})`);
    // It is renewed after 90% of its lifetime, so that a request does not arrive with an expired one.
    return { authorization: this.bearer(token), expires: Date.now() + (Number(body?.expires_in) || 60) * 900 };
  }

  private bearer(token: string): string {
    if (!/^[!-~]+$/.test(token)) fail(`the token for ${this.host} holds characters that a header cannot`);
    this.secrets.add(token);
    return `Bearer ${token}`;
  }

  private realmOf(registry: URL, { parameters }: Challenge): URL {
    const written = parameters.get('realm') ?? '';
    if (!/^https?:/i.test(written) || !URL.canParse(written)) fail(`${this.host} names no usable token service`);
    const realm = new URL(written);
    if (realm.protocol === 'http:' && !(registry.protocol === 'http:' && (this.insecure || isLoopback(realm)))) {
      fail(`${this.host} names a token service on plain HTTP, at ${realm.host}`, {
        hint: "No credentials were sent. Give the registry's token realm an https:// address.",
      });
    }
    return realm;
  }
}

export interface Challenge {
  readonly scheme: 'basic' | 'bearer';
  readonly parameters: ReadonlyMap<string, string>;
}

/** The best challenge of a `WWW-Authenticate` header, which can hold several, with commas inside quotes. */
export function parseChallenge(header = ''): Challenge | undefined {
  const schemes = new Map<string, Map<string, string>>();
  let parameters = new Map<string, string>();
  for (const [, word = '', quoted, bare] of header.matchAll(/([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value === undefined) {
      parameters = new Map();
      schemes.set(word.toLowerCase(), parameters);
    } else parameters.set(word.toLowerCase(), value);
  }
  for (const scheme of ['bearer', 'basic'] as const) {
    const found = schemes.get(scheme);
    if (found) return { scheme, parameters: found };
  }
  return undefined;
}
