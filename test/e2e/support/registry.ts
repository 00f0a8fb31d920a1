import { randomUUID, sign, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { startServer } from './servers';
import { makeTempFolder, removeFolder, run, toolPath } from './tools';

export interface RegistryOptions {
  readonly auth?: 'basic' | 'token';
  readonly tls?: boolean;
}

export interface TestRegistry {
  /** `127.0.0.1:<port>`. */
  readonly host: string;
  /** `DOCKER_CONFIG`, logged in. With `tls`, also `NODE_EXTRA_CA_CERTS` and `SSL_CERT_FILE`, which a new process reads. */
  readonly env: Record<string, string>;
  /** With `tls`, the certificate to trust. */
  readonly caFile?: string;
  readonly username: string;
  readonly password: string;
  stop(): Promise<void>;
}

const USERNAME = 'fleet';
const PASSWORD = 'open:sesame-42';
// The registry takes bcrypt alone. This is PASSWORD at the lowest cost, since it is checked on every request.
const PASSWORD_HASH = '$2b$04$abcdefghijklmnopqrstuuBc4e36OXDPKkHFiuAucR699tbazuK6S';
const AUTH = Buffer.from(`${USERNAME}:${PASSWORD}`).toString('base64');
const SERVICE = 'test-registry';

/** The real registry on a free loopback port, with its content in memory. Call `stop` in `afterAll`. */
export async function startRegistry({ auth, tls = false }: RegistryOptions = {}): Promise<TestRegistry> {
  const folder = makeTempFolder('registry');
  const file = (name: string): string => path.join(folder, name);
  const write = (name: string, text: string): string => {
    fs.writeFileSync(file(name), text);
    return file(name);
  };
  const [certificate, key] = [file('certificate.pem'), file('key.pem')];
  const scheme = tls ? 'https' : 'http';
  let tokens: http.Server | undefined;
  const cleanUp = (): void => {
    tokens?.close().closeAllConnections();
    removeFolder(folder);
  };
  try {
    if (tls || auth === 'token') {
      const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test-registry';
      const names = ['-addext', 'subjectAltName=IP:127.0.0.1,DNS:registry.test,DNS:storage.test'];
      await run('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', certificate]);
    }
    const config: Record<string, unknown> = { version: 0.1, storage: { inmemory: {} }, log: { level: 'error' } };
    if (auth === 'basic') {
      config.auth = { htpasswd: { realm: SERVICE, path: write('htpasswd', `${USERNAME}:${PASSWORD_HASH}\n`) } };
    } else if (auth === 'token') {
      tokens = await startTokenService(fs.readFileSync(certificate), fs.readFileSync(key), tls);
      const realm = `${scheme}://127.0.0.1:${(tokens.address() as AddressInfo).port}/token`;
      config.auth = { token: { realm, service: SERVICE, issuer: SERVICE, rootcertbundle: certificate } };
    }
    const server = await startServer({
      program: toolPath('docker-registry'),
      args: ([port]) => {
        const listener = { addr: `127.0.0.1:${port}`, ...(tls && { tls: { certificate, key } }) };
        return ['serve', write('registry.yaml', JSON.stringify({ ...config, http: listener }))];
      },
      // With TLS, a plain request is answered too, with a 400.
      ready: async ([port]) => (await fetch(`http://127.0.0.1:${port}/v2/`)).status < 500,
      logFile: file('registry.log'),
    });
    const host = `127.0.0.1:${server.ports[0]}`;
    write('config.json', JSON.stringify({ auths: auth ? { [host]: { auth: AUTH } } : {} }));
    return {
      host,
      env: { DOCKER_CONFIG: folder, ...(tls && { NODE_EXTRA_CA_CERTS: certificate, SSL_CERT_FILE: certificate }) },
      caFile: tls ? certificate : undefined,
      username: USERNAME,
      password: PASSWORD,
      stop: () => server.stop().then(cleanUp),
    };
  } catch (error) {
    cleanUp();
    throw error;
  }
}

/** Grants the one user all that is asked, and a stranger nothing. It runs in this process, so do not block on a client. */
async function startTokenService(cert: Buffer, key: Buffer, tls: boolean): Promise<http.Server> {
  const encode = (value: unknown): string => Buffer.from(JSON.stringify(value)).toString('base64url');
  const header = encode({ typ: 'JWT', alg: 'ES256', x5c: [new X509Certificate(cert).raw.toString('base64')] });
  const listener: http.RequestListener = ({ url, headers: { authorization } }, response) => {
    if (authorization && authorization !== `Basic ${AUTH}`) return void response.writeHead(401).end();
    const scopes = authorization ? new URL(url ?? '', 'http://localhost').searchParams.getAll('scope') : [];
    const access = scopes
      .map((it) => it.split(':'))
      .map(([type, name, to]) => ({ type, name, actions: to?.split(',') }));
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      iss: SERVICE,
      aud: SERVICE,
      sub: USERNAME,
      nbf: now - 5,
      exp: now + 300,
      jti: randomUUID(),
      access,
    };
    const signed = `${header}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(signed), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url');
    response.end(JSON.stringify({ token: `${signed}.${signature}`, expires_in: 300 }));
  };
  const server = tls ? https.createServer({ cert, key }, listener) : http.createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return server;
}
