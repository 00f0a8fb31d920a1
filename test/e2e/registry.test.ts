import { randomBytes, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { RegistryClient } from '../../lib/oci/registry';
import { AUTH, BLOB, challenge, digestOf, dockerConfig, failureOf, mock, open as openMock } from '../oci/mock';
import { mockProxy, named } from '../oci/mock-proxy';
import { tempProject } from '../support';
import { type RegistryOptions, startRegistry, type TestRegistry } from './support';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const SETUPS: RegistryOptions[] = [{}, { auth: 'basic' }, { auth: 'token' }, { auth: 'token', tls: true }];

describe.each(SETUPS)('the real registry with %j', (options) => {
  let registry: TestRegistry;
  const clients: RegistryClient[] = [];
  beforeAll(async () => {
    registry = await startRegistry(options);
  });
  beforeEach(() => {
    process.env.DOCKER_CONFIG = registry.env.DOCKER_CONFIG;
  });
  afterAll(() => {
    for (const client of clients) client.close();
    return registry?.stop();
  });

  function open(
    name: string,
    settings = { caFile: registry.caFile },
    insecure = false,
    { host } = { host: registry.host },
  ) {
    const client = new RegistryClient(settings);
    clients.push(client);
    return client.repository({ repository: `${host}/${name}`, insecure });
  }

  const readFile = (name: string) => fs.readFileSync(path.join(registry.env.DOCKER_CONFIG, name));
  const serverTls = () => ({ cert: readFile('certificate.pem'), key: readFile('key.pem') });

  test('gives back what was pushed, and nothing before', async () => {
    const repository = open('acme/fleet');
    expect(await repository.getManifest('latest')).toBeUndefined();
    const layer = randomBytes(3_000_000);
    const [config, content] = await Promise.all([repository.putBlob(Buffer.from('{}')), repository.putBlob(layer)]);
    const bytes = Buffer.from(
      JSON.stringify({
        schemaVersion: 2,
        mediaType: MANIFEST,
        config: { mediaType: 'application/vnd.oci.image.config.v1+json', digest: config, size: 2 },
        layers: [{ mediaType: 'application/vnd.oci.image.layer.v1.tar+gzip', digest: content, size: layer.length }],
      }),
    );
    const digest = await repository.putManifest('latest', bytes, MANIFEST);

    const reader = open('acme/fleet');
    expect(await reader.getManifest('latest')).toEqual({ digest, bytes });
    expect(await reader.getManifest(digest)).toEqual({ digest, bytes });
    expect(await reader.getManifest('other')).toBeUndefined();
    expect((await reader.getBlob(content)).equals(layer)).toBe(true);
    await expect(open('acme/other').getBlob(content)).rejects.toThrow('BLOB_UNKNOWN');
    await expect(open('acme/other').putManifest('latest', bytes, MANIFEST)).rejects.toThrow('HTTP 400');
  });

  test.each(options.tls ? ['http', 'https'] : ['http'])('is reached through an %s proxy', async (scheme) => {
    const proxy = await mockProxy({ tls: scheme === 'https' ? serverTls() : undefined });
    process.env[options.tls ? 'HTTPS_PROXY' : 'HTTP_PROXY'] = `${scheme}://me:secret@${proxy.host}`;
    const { host } = named('registry.test', registry);
    dockerConfig({ auths: { [host]: { username: registry.username, password: registry.password } } });
    const repository = open('proxied', undefined, !options.tls, { host });
    const layer = randomBytes(3_000_000);
    expect((await repository.getBlob(await repository.putBlob(layer))).equals(layer)).toBe(true);
    expect(proxy.seen[0]).toMatchObject({
      line: options.tls ? `CONNECT ${host}` : `GET http://${host}/v2/`,
      headers: { 'proxy-authorization': `Basic ${btoa('me:secret')}` },
    });
    if (options.tls) expect(proxy.seen.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  if (options.auth) {
    test('wrong or missing credentials never look like an empty repository', async () => {
      const auths = { [registry.host]: { username: registry.username, password: 'not-the-one' } };
      process.env.DOCKER_CONFIG = tempProject({ 'config.json': JSON.stringify({ auths }) }).root;
      await expect(open('new').getManifest('latest')).rejects.toThrow(/refused the credentials from .*config.json/);
      process.env.DOCKER_CONFIG = tempProject().root;
      await expect(open('new').getManifest('latest')).rejects.toThrow(/without credentials.*docker login/s);
      await expect(open('new').putBlob(Buffer.from('a'))).rejects.toThrow('without credentials');
    });
  }

  if (options.tls) {
    test('an unknown authority is named, and is no reason to try plain HTTP', async () => {
      await expect(open('a', { caFile: undefined }).getManifest('a')).rejects.toThrow('unknown authority');
      await expect(open('a', undefined, true).getManifest('a')).rejects.toThrow('take `insecure` away');
    });

    test('a proxy does not weaken the checks of a certificate, and a failure says whose it is', async () => {
      const [proxy, secureProxy] = [await mockProxy(), await mockProxy({ tls: serverTls() })];
      const read = (name: string, caFile?: string) =>
        failureOf(open('a', { caFile }, false, named(name, registry)).getManifest('a'));
      process.env.HTTPS_PROXY = proxy.host;
      expect(await read('registry.test')).toMatch(/of registry.test:\d+ through the proxy .* unknown authority/);
      expect(await read('other.test', registry.caFile)).toMatch(/of other.test:\d+ through the proxy .* is not valid/);
      process.env.HTTPS_PROXY = `https://${secureProxy.host}`;
      expect(await read('registry.test')).toMatch(/certificate of the proxy .* unknown authority/);
      process.env.HTTPS_PROXY = `https://${named('other.test', secureProxy).host}`;
      expect(await read('registry.test', registry.caFile)).toMatch(/certificate of the proxy .* is not valid/);
      expect(secureProxy.seen).toEqual([]);
    });

    test("a redirect gets a tunnel of its own, and no server sees the proxy's credentials", async () => {
      const storage = await mock(() => ({ status: 200, body: BLOB }), serverTls());
      const target = named('storage.test', storage).host;
      const redirect = { status: 307, headers: { location: `https://${target}/a` } };
      const source = await mock(({ url }) => (url === '/v2/' ? undefined : redirect), serverTls());
      const proxy = await mockProxy();
      process.env.https_proxy = `me:secret@${proxy.host}`;
      const { host } = named('registry.test', source);
      expect(await open('a', undefined, false, { host }).getBlob(digestOf(BLOB))).toEqual(BLOB);
      expect(proxy.lines()).toEqual([`CONNECT ${host}`, `CONNECT ${target}`]);
      expect([...source.seen, ...storage.seen].filter(({ headers }) => headers['proxy-authorization'])).toEqual([]);
    });

    test('a CA file may be DER or a Windows text file, and adds to NODE_EXTRA_CA_CERTS', async () => {
      const pem = fs.readFileSync(registry.env.NODE_EXTRA_CA_CERTS, 'utf8');
      const files = tempProject({
        der: new X509Certificate(pem).raw,
        windows: `\ufeff${pem.replaceAll('\n', '\r\n')}`,
        unrelated: rootCertificates[0],
      });
      const read = (name: string) => open('a', { caFile: files.path(name) }).getManifest('a');
      expect([await read('der'), await read('windows')]).toEqual([undefined, undefined]);
      await expect(read('unrelated')).rejects.toThrow('unknown authority');
      const before = process.env;
      process.env = { ...before, ...registry.env };
      const trusting = read('unrelated');
      process.env = before;
      expect(await trusting).toBeUndefined();
    });

    test('an HTTPS registry cannot send the client to plain HTTP, for a token or by a redirect', async () => {
      const plain = await mock();
      const location = `http://${plain.host}/a`;
      for (const reply of [challenge(`Bearer realm="${location}"`), { status: 307, headers: { location } }]) {
        const secure = await mock(() => reply, serverTls());
        dockerConfig({ auths: { [secure.host]: { auth: AUTH } } });
        const read = openMock(secure, { caFile: registry.caFile }).getManifest('a');
        expect(await failureOf(read)).toContain(`plain HTTP, at ${plain.host}`);
      }
      expect(plain.seen).toEqual([]);
    });
  }
});
