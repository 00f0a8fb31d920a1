import { gunzipSync } from 'node:zlib';
import { digestOf } from '../../lib/core/digest';
import {
  contentDigestOf,
  packLayer,
  publicUrlOf,
  readManifest,
  unpackLayer,
  writeManifest,
} from '../../lib/oci/artifact';

const filesOf = (texts: Record<string, string>) =>
  new Map(Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)]));

test('a layer gives its files back, and does not depend on their order, the clock or the system', async () => {
  const files = filesOf({ 'web/b.yaml': 'b', [`${'long/'.repeat(60)}größe.yaml`]: 'ü', 'empty.txt': '' });
  const layer = await packLayer(files);
  expect(await unpackLayer(layer)).toEqual(files);
  expect(await packLayer(new Map([...files].reverse()))).toEqual(layer);
  expect(layer.toString('hex', 0, 10)).toBe('1f8b08000000000000ff');
  const header = gunzipSync(layer).toString('latin1', 100, 148);
  expect(header.match(/\d+/g)?.map(Number)).toEqual([644, 0, 0, 0, 0]);
  expect((await unpackLayer(await packLayer(new Map()))).size).toBe(0);
});

test('the content digest is the documented one', () => {
  const stream = ['a', '2', 'üb', '0', ''].join('\0');
  expect(contentDigestOf(filesOf({ b: '', a: 'ü' }))).toBe(digestOf(Buffer.from(stream)));
});

test.each([40, 64])('a manifest keeps a commit of %i digits', (length) => {
  const [commit, layer, content] = ['a'.repeat(length), Buffer.from('x'), contentDigestOf(new Map())];
  const manifest = writeManifest('eu', content, layer, { commit });
  expect(readManifest(manifest)).toEqual({
    cluster: 'eu',
    commit,
    contentDigest: content,
    digest: digestOf(manifest),
    layerDigest: digestOf(layer),
  });
});

test.each(['', 'null', '[]', '{"annotations":7}'])('%j is not our manifest', (text) => {
  expect(readManifest(Buffer.from(text))).toBeUndefined();
});

test.each([
  ['https://ci:secret@git.example.com/acme/fleet.git', 'https://git.example.com/acme/fleet'],
  ['https://secret@git.example.com:8443/acme/fleet/?token=secret', 'https://git.example.com:8443/acme/fleet'],
  ['git@git.example.com:acme/fleet.git', 'https://git.example.com/acme/fleet'],
  ['ssh://git:secret@git.example.com:2222/acme/fleet', 'https://git.example.com/acme/fleet'],
  ['https://ci:12/secret@git.example.com/acme/fleet', undefined],
  ['ci:secret@git.example.com:acme/fleet', undefined],
  ['/srv/fleet', undefined],
  ['C:\\fleet', undefined],
  ['file:///srv/fleet', undefined],
])('the remote %s is published as %s', (remote, url) => {
  expect(publicUrlOf(remote)).toBe(url);
});
