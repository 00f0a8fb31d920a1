import fs from 'node:fs';
import { findCredentials } from '../../lib/oci/credentials';
import { parseChallenge } from '../../lib/oci/login';
import {
  AUTH,
  BLOB,
  challenge,
  digestOf,
  dockerConfig,
  failureOf,
  type Handler,
  mock,
  newClient,
  open,
  PASSWORD,
  registryError,
} from './mock';

const PATH = process.env.PATH;
afterEach(() => {
  process.env.PATH = PATH;
});

function withHelper(config: object, output: string, code = 0) {
  const project = dockerConfig(config);
  const script = `#!/bin/sh\necho "$1 $(cat)" >> '${project.path('calls')}'\necho '${output}'\nexit ${code}\n`;
  fs.writeFileSync(project.path('docker-credential-test'), script, { mode: 0o755 });
  process.env.PATH = `${project.root}:${PATH}`;
  return project;
}

async function basicRegistry(handler?: Handler) {
  const registry = await mock((it) =>
    it.headers.authorization === `Basic ${AUTH}` ? handler?.(it) : challenge('Basic realm="a"'),
  );
  dockerConfig({ auths: { [registry.host]: { auth: AUTH } } });
  return registry;
}

async function tokenRegistry(entry: object = { auth: AUTH }, service?: Handler) {
  const valid = new Set<string | undefined>();
  const tokens = await mock((request) => {
    const token = `secret-token-${tokens.seen.length}`;
    valid.add(`Bearer ${token}`);
    return service?.(request) ?? { status: 200, body: request.body ? { access_token: token } : { token } };
  });
  const header = `Bearer realm="http://${tokens.host}/token",service="s",scope="repository:acme/fleet:pull"`;
  const registry = await mock(({ headers }) => (valid.has(headers.authorization) ? undefined : challenge(header)));
  dockerConfig({ auths: { [registry.host]: entry } });
  const scopes = () => tokens.seen.map(({ url }) => new URLSearchParams(url).getAll('scope').join(' '));
  return { ...registry, tokens, valid, scopes };
}

describe("Docker's configuration", () => {
  const stored = JSON.stringify({ Username: 'me', Secret: PASSWORD });

  test.each([
    ['a.test', { auth: AUTH }],
    ['https://A.test/v2/', { auth: Buffer.from(`me:${PASSWORD}\n`).toString('base64') }],
    ['a.test', { username: 'me', password: PASSWORD }],
  ])('finds %s %j, for that host alone', (key, entry) => {
    dockerConfig(`\ufeff${JSON.stringify({ auths: { [key]: entry } })}\r\n`);
    expect(findCredentials('a.test')).toMatchObject({ username: 'me', password: PASSWORD });
    expect([findCredentials('a.test:5000'), findCredentials('b.a.test')]).toEqual([undefined, undefined]);
  });

  test('an empty auths entry does not hide the helper, which runs once for a host', async () => {
    const { host } = await basicRegistry();
    const project = withHelper({ auths: { [host]: {} }, credsStore: 'test' }, stored);
    const client = newClient();
    await Promise.all(
      ['a', 'b'].map((name) => client.repository({ repository: `${host}/${name}`, insecure: true }).putBlob(BLOB)),
    );
    expect(project.read('calls')).toBe(`get ${host}\n`);
  });

  test('an open registry needs no configuration, and none is read', async () => {
    expect(await open(await mock()).putBlob(BLOB)).toBe(digestOf(BLOB));
    dockerConfig({ credsStore: 'absent' });
    expect(await open(await mock()).putBlob(BLOB)).toBe(digestOf(BLOB));
  });

  test("a host's helper comes before the store, and Docker Hub has its old key", () => {
    const config = { credsStore: 'absent', credHelpers: { 'docker.io': 'test' } };
    const project = withHelper(config, '{"Username":"<token>","Secret":"refresh"}');
    expect(findCredentials('docker.io')).toEqual({ source: 'docker-credential-test', identityToken: 'refresh' });
    expect(project.read('calls')).toBe('get https://index.docker.io/v1/\n');
    expect(() => findCredentials('a.test')).toThrow('docker-credential-absent is not installed');
  });

  test('a helper with nothing stored means no credentials', () => {
    withHelper({ credsStore: 'test' }, 'credentials not found in native keychain', 1);
    expect(findCredentials('a.test')).toBeUndefined();
  });

  test.each<[string, () => unknown]>([
    ['exit code 3', () => withHelper({ credsStore: 'test' }, PASSWORD, 3)],
    ['not JSON', () => withHelper({ credsStore: 'test' }, PASSWORD)],
    ['not a JSON object', () => dockerConfig(`{"auths": ${PASSWORD}`)],
    ['not the base64', () => dockerConfig({ auths: { 'a.test': { auth: 'hunter2' } } })],
  ])('says "%s" and shows no secret', async (message, arrange) => {
    arrange();
    const failure = await failureOf(Promise.resolve('a.test').then(findCredentials));
    expect(failure).toContain(message);
    expect(failure).not.toContain('hunter2');
  });
});

describe('tokens', () => {
  test('one token with the right to push serves reading and pushing, and is renewed once when refused', async () => {
    const registry = await tokenRegistry();
    const repository = open(registry);
    await Promise.all([repository.getManifest('a'), repository.putBlob(BLOB)]);
    expect(registry.tokens.seen).toMatchObject([{ headers: { authorization: `Basic ${AUTH}` } }]);
    registry.valid.clear();
    await Promise.all(['a', 'b', 'c'].map((tag) => repository.getManifest(tag)));
    expect(registry.scopes()).toEqual(Array(2).fill('repository:acme/fleet:pull,push'));
  });

  test('an expired token is not sent', async () => {
    const body = { token: 'secret-token-1', expires_in: -1 };
    const registry = await tokenRegistry(undefined, () => ({ status: 200, body }));
    const repository = open(registry);
    await repository.getManifest('a');
    await repository.getManifest('a');
    expect([registry.tokens.methods(), registry.methods()]).toEqual(['GET GET', 'GET GET GET']);
  });

  test('someone who may only pull can read', async () => {
    const registry = await tokenRegistry({}, ({ url }) => (url.includes('push') ? { status: 403 } : undefined));
    const address = { repository: `${registry.host}/a`, insecure: true, readOnly: true };
    await newClient().repository(address).getManifest('a');
    expect(registry.scopes()).toEqual(['repository:a:pull']);
    expect(await open(registry).getManifest('a')).toBeUndefined();
    expect(await failureOf(open(registry).putBlob(BLOB))).toContain('refused a request without credentials');
  });

  test('an identity token is exchanged by POST, also after a 503', async () => {
    const failures = [{ status: 503 }];
    const registry = await tokenRegistry({ identitytoken: 'refresh' }, () => failures.pop());
    await open(registry).putBlob(BLOB);
    expect(registry.tokens.methods()).toBe('POST POST');
    const form = Object.fromEntries(new URLSearchParams(registry.tokens.seen[1].body));
    expect(form).toMatchObject({ grant_type: 'refresh_token', refresh_token: 'refresh', service: 's' });
  });

  test('a registry token is sent as it is', async () => {
    const registry = await tokenRegistry({ registrytoken: 'given' });
    registry.valid.add('Bearer given');
    await open(registry).putBlob(BLOB);
    expect(registry.tokens.seen).toEqual([]);
  });

  test('reads challenges that come on several lines', async () => {
    const headers = { 'www-authenticate': ['Negotiate', 'Basic realm="a"'] };
    const registry = await mock((it) => (it.headers.authorization ? undefined : { status: 401, headers }));
    dockerConfig({ auths: { [registry.host]: { auth: AUTH } } });
    expect(await open(registry).putBlob(BLOB)).toBe(digestOf(BLOB));
  });

  test('reads several challenges, and commas inside quotes', () => {
    const found = parseChallenge('Basic realm="Bearer, a", BEARER Realm=r, scope="repository:a:pull,push"');
    expect(Object.fromEntries(found?.parameters ?? [])).toEqual({ realm: 'r', scope: 'repository:a:pull,push' });
  });
});

describe('secrets', () => {
  test('do not follow a redirect or an upload to another host', async () => {
    const storage = await mock(({ method }) => (method === 'GET' ? { status: 200, body: BLOB } : undefined));
    const headers = { location: `http://${storage.host}/a` };
    const statuses: Record<string, number> = { GET: 307, POST: 202, HEAD: 404 };
    const repository = open(await basicRegistry(({ method }) => ({ status: statuses[method], headers })));
    expect(await repository.getBlob(await repository.putBlob(BLOB))).toEqual(BLOB);
    expect(storage.seen.map((it) => it.headers.authorization)).toEqual([undefined, undefined]);
  });

  test("do not answer another host's challenge", async () => {
    const other = await mock(({ headers }) => challenge(`Bearer realm="http://${headers.host}/token"`));
    const registry = await basicRegistry(() => ({ status: 307, headers: { location: `http://${other.host}/a` } }));
    expect(await failureOf(open(registry).getManifest('a'))).toContain('HTTP 401');
    expect(other.seen.map(({ url }) => url)).toEqual(['/a']);
  });

  test('do not follow a token service to another host', async () => {
    const other = await mock();
    const redirect = () => ({ status: 307, headers: { location: `http://${other.host}/a` } });
    const identity = open(await tokenRegistry({ identitytoken: 'refresh' }, redirect));
    expect(await failureOf(identity.getManifest('a'))).toContain('redirects a login');
    await failureOf(open(await tokenRegistry(undefined, redirect)).getManifest('a'));
    expect(other.seen.map((it) => [it.method, it.headers.authorization])).toEqual([['GET', undefined]]);
  });

  test.each([AUTH, PASSWORD, encodeURIComponent(PASSWORD), PASSWORD.slice(0, 10), 'signature-123', '/a?key=unseen'])(
    'are not shown when an error says %s',
    async (echo) => {
      const replies = {
        POST: { status: 202, headers: { location: '/up?sig=signature-123' } },
        PUT: registryError(400, 'INVALID', `got ${echo}`),
      };
      const registry = await basicRegistry(({ method }) => replies[method]);
      const failure = await failureOf(open(registry).putBlob(BLOB));
      expect(failure).toContain('HTTP 400, INVALID');
      expect(failure).not.toContain(echo);
    },
  );
});
