import { randomBytes, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { RegistryClient } from '../../lib/oci/registry';
import { AUTH, challenge, dockerConfig, failureOf, mock, open as openMock } from '../oci/mock';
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

  function open(name: string, settings = { caFile: registry.caFile }, insecure = false) {
    const client = new RegistryClient(settings);
    clients.push(client);
    return client.repository({ repository: `${registry.host}/${name}`, insecure });
  }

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
      const [cert, key] = ['certificate.pem', 'key.pem'].map((name) =>
        fs.readFileSync(path.join(registry.env.DOCKER_CONFIG, name)),
      );
      const plain = await mock();
      const location = `http://${plain.host}/a`;
      for (const reply of [challenge(`Bearer realm="${location}"`), { status: 307, headers: { location } }]) {
        const secure = await mock(() => reply, { cert, key });
        dockerConfig({ auths: { [secure.host]: { auth: AUTH } } });
        const read = openMock(secure, { caFile: registry.caFile }).getManifest('a');
        expect(await failureOf(read)).toContain(`plain HTTP, at ${plain.host}`);
      }
      expect(plain.seen).toEqual([]);
    });
  }
});
