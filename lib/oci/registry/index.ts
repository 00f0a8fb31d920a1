import { parseRepository } from './address';
import { Connection } from './connection';
import { Repository } from './repository';
import { type ClientOptions, Transport } from './transport';

export type { ClientOptions, Repository };

export interface RepositoryAddress {
  /** With its host, such as `registry.example.com/acme/fleet`. */
  readonly repository: string;
  /** Plain HTTP. */
  readonly insecure: boolean;
  /** Ask for no right to push when reading. Some registries then refuse to say that a repository is not there. */
  readonly readOnly?: boolean;
}

/** Talks to OCI registries. Connections, credentials and tokens are shared by all its repositories. */
export class RegistryClient {
  private readonly transport: Transport;
  private readonly connections = new Map<string, Connection>();
  private readonly repositories = new Map<string, Repository>();

  constructor(options: ClientOptions = {}) {
    this.transport = new Transport(options);
  }

  /** Sends nothing yet. */
  repository({ repository, insecure, readOnly = false }: RepositoryAddress): Repository {
    const address = parseRepository(repository);
    const hostKey = `${address.host} ${insecure}`;
    const connection = this.connections.get(hostKey) ?? new Connection(this.transport, address, insecure);
    this.connections.set(hostKey, connection);
    const key = `${hostKey} ${address.name} ${readOnly}`;
    const found = this.repositories.get(key) ?? new Repository(connection, address, !readOnly);
    this.repositories.set(key, found);
    return found;
  }

  /** Ends all connections, and with them any request under way. */
  close(): void {
    this.transport.close();
  }
}
