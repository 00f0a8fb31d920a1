import { fail } from '../core/errors';
import { isLoopback, parseRepository, type RepositoryName } from './address';
import { NotTlsError } from './failures';
import { type ClientOptions, HttpClient, type HttpRequest, type HttpResponse } from './http';
import { type Challenge, type Grant, Login, LoginRefusedError, parseChallenge } from './login';
import { Repository } from './repository';
import { describeStatus, throwIfRetryable } from './responses';

interface RepositoryAddress {
  /** With its host, such as `registry.example.com/acme/fleet`. */
  readonly repository: string;
  /** Plain HTTP. */
  readonly insecure: boolean;
  /** Ask for no right to push when reading. Some registries then refuse to say that a repository is not there. */
  readonly readOnly?: boolean;
}

/** Talks to OCI registries. Connections, credentials and tokens are shared by all its repositories. */
export class RegistryClient {
  private readonly http: HttpClient;
  private readonly connections = new Map<string, Connection>();
  private readonly repositories = new Map<string, Repository>();

  constructor(options: ClientOptions = {}) {
    this.http = new HttpClient(options);
  }

  /** Sends nothing yet. */
  repository({ repository, insecure, readOnly = false }: RepositoryAddress): Repository {
    const address = parseRepository(repository);
    const hostKey = `${address.host} ${insecure}`;
    const connection = this.connections.get(hostKey) ?? new Connection(this.http, address, insecure);
    this.connections.set(hostKey, connection);
    const key = `${hostKey} ${address.name} ${readOnly}`;
    const found = this.repositories.get(key) ?? new Repository(connection, address, !readOnly);
    this.repositories.set(key, found);
    return found;
  }

  /** Ends all connections, and with them any request under way. */
  close(): void {
    this.http.close();
  }
}

/** Finds out once whether a registry speaks HTTPS or HTTP, and sends it requests with its credentials. */
export class Connection {
  readonly login: Login;
  private found?: Promise<URL>;
  private challenge?: Challenge;

  constructor(
    readonly http: HttpClient,
    private readonly address: Omit<RepositoryName, 'name'>,
    private readonly insecure: boolean,
  ) {
    this.login = new Login(http, address.host, insecure);
  }

  /** The URL of `/v2/`. */
  base(): Promise<URL> {
    this.found ??= this.http.retrying(async () => {
      const ping = (scheme: string): Promise<URL> => this.ping(new URL(`${scheme}://${this.address.apiHost}/v2/`));
      if (this.insecure) return ping('http');
      return ping('https').catch((thrown) => {
        if (thrown instanceof NotTlsError && isLoopback(new URL(`http://${this.address.apiHost}`))) return ping('http');
        throw thrown;
      });
    });
    return this.found;
  }

  /** One attempt for the repository `name`, with a second login if the first is refused. */
  async send(request: HttpRequest, name: string, mayPush: boolean): Promise<HttpResponse> {
    const base = await this.base();
    const { origin } = base;
    const own = `repository:${name}:`;
    const logIn = (challenge: Challenge, refused?: Grant, demanded = ''): Promise<Grant> => {
      // Some token services read only the first scope.
      const others = demanded.split(' ').filter((scope) => scope && scope.replace(/(pull|push|,)+$/, '') !== own);
      const ask = (actions: string): Promise<Grant> =>
        this.login.grant(base, challenge, [...others, own + actions], refused);
      if (request.body) return ask('pull,push');
      if (!mayPush) return ask('pull');
      // Some registries admit that a repository is new only to those who may create it. Others refuse readers outright.
      return ask('pull,push').catch((thrown) =>
        thrown instanceof LoginRefusedError ? ask('pull') : Promise.reject(thrown),
      );
    };

    const grant = this.challenge && (await logIn(this.challenge));
    const response = await this.http.send(request, { origin, authorization: grant?.authorization });
    // Another host's challenge is never answered: it could name any token service.
    const challenged = response.status === 401 && response.url.origin === origin;
    const challenge = challenged ? parseChallenge(response.headers['www-authenticate']) : undefined;
    if (!challenge) return response;
    this.challenge = challenge;
    const { authorization } = await logIn(challenge, grant, challenge.parameters.get('scope'));
    return authorization === grant?.authorization ? response : this.http.send(request, { origin, authorization });
  }

  private async ping(url: URL): Promise<URL> {
    const response = await this.http.send({ method: 'GET', url });
    throwIfRetryable(response, () => `${url.host} is not available (${describeStatus(response)})`);
    if (![200, 401, 403].includes(response.status)) {
      const scheme = this.insecure ? ' If it serves HTTPS, take `insecure` away.' : '';
      fail(`${url.host} does not answer as a registry (${describeStatus(response)} for /v2/)`, {
        hint: `Check the host and port.${scheme}`,
      });
    }
    if (response.url.origin === url.origin) this.challenge = parseChallenge(response.headers['www-authenticate']);
    return url;
  }
}
