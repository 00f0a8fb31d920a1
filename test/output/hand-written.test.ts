import * as fs from 'node:fs';
import * as path from 'node:path';
import { synthFleet } from 'cdk8s-fleet';
import { readClusterContent } from '../../lib/features/push/content';
import { OutputFolder } from '../../lib/output/output-folder';
import { ARGO, FLUX, syncFleet } from '../delivery/sync-fleet';
import { exampleProject, runCli } from '../support';
import { apps, failure, project } from './support';

const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: apps\n`;

function withFile(name: string, text: string | Uint8Array) {
  const p = project();
  p.synth({ eu: apps(1) });
  fs.mkdirSync(path.dirname(p.dist(`eu/${name}`)), { recursive: true });
  fs.writeFileSync(p.dist(`eu/${name}`), text);
  return { ...p, isPublished: () => readClusterContent(new OutputFolder(p.dist(), p.root), 'eu').has(name) };
}

test.each([
  ['note.yml', configMap('b')],
  ['windows.yaml', `\uFEFF${configMap('b').replaceAll('\n', '\r\n')}`],
  ['README.md', '# Hello'],
])('%s is published', (name, text) => {
  const p = withFile(name, text);
  expect([p.synth({ eu: apps(1) }).problems, p.isPublished()]).toEqual([[], true]);
});

test.each(['a.yaml~', 'app/.a.yaml.swp', 'a.yaml.orig', '._a.yaml', '.#a.yaml', '.DS_Store', '.git/config'])(
  '%s is left out',
  (name) => {
    const p = withFile(name, 'junk');
    expect([p.synth({ eu: apps(1) }).problems, p.isPublished()]).toEqual([[], false]);
  },
);

test.each([
  ['app/kustomization.yaml', configMap('b'), 'Flux and Argo CD would read the whole folder differently'],
  ['.sourceignore', 'web/', 'Flux would read the whole folder differently'],
  ['cloudbuild.yaml', configMap('b'), 'Flux would drop'],
  ['b.json', '{}', 'Flux would ignore'],
  ['values.yaml', 'apiVersion: v1\nmetadata: { name: b }', 'has no kind'],
  ['copy.yaml', configMap('i1'), 'app/i1.yaml holds this object too'],
  ['twice.yaml', `${configMap('b')}---\n${configMap('b')}`, 'holds this object too'],
  ['latin1.yaml', Buffer.from(`${configMap('b')}data: { a: größe }\n`, 'latin1'), 'UTF-8'],
  ['utf16.yaml', Buffer.from(`\uFEFF${configMap('b')}`, 'utf16le'), 'UTF-8'],
])('%s stops synth and check', (name, text, message) => {
  const p = withFile(name, text);
  const before = p.state();
  for (const command of [p.synth, p.check]) {
    const { problems } = failure(() => command({ eu: apps(2) }));
    expect(problems).toMatchObject([{ file: `dist/eu/${name}`, message: expect.stringContaining(message) }]);
  }
  expect(p.state()).toEqual(before);
});

test.each([
  [
    'template',
    ['mine.yaml', 'extra/mine.yml', 'web-2/mine.yaml'],
    ['_fleet/mine.yaml', 'web/more/mine.yaml', 'README.md'],
  ],
  [{ shards: 2 }, ['web/mine.yaml', 'web/1-of-4/mine.yaml'], ['web/1-of-2/mine.yaml']],
])('with the split %j, a manifest that no sync object covers is an error', (split, uncovered, fine) => {
  const p = project();
  const synth = (split) => synthFleet(syncFleet({ ...FLUX, split }, undefined, { root: p.root }));
  for (const [index, name] of [...uncovered, ...fine].entries()) {
    fs.mkdirSync(path.dirname(p.dist(`eu/${name}`)), { recursive: true });
    fs.writeFileSync(p.dist(`eu/${name}`), configMap(`mine${index}`));
  }
  expect(synth(false).problems).toEqual([]);
  const { problems } = failure(() => synth(split));
  expect(problems.map(({ file }) => file).sort()).toEqual(uncovered.map((name) => `dist/eu/${name}`).sort());
  expect(problems[0]).toMatchObject({
    message: expect.stringContaining('no sync object covers'),
    hint: expect.stringContaining('_fleet/'),
  });
});

test.each([
  [ARGO, configMap('mine'), 'ServerSideApply=true'],
  [{ ...ARGO, hub: 'hub' }, configMap('mine'), 'ServerSideApply=true'],
  [ARGO, 'apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: mine\n', 'ServerSideApply=false'],
])('under Argo CD, an object must say how it is applied (%#)', (delivery, text, option) => {
  const p = project();
  const synth = () => synthFleet(syncFleet(delivery, undefined, { root: p.root }));
  const annotation = `argocd.argoproj.io/sync-options: ${option}`;
  synth();
  fs.writeFileSync(p.dist('eu/mine.yaml'), text);
  expect(failure(synth).problems).toMatchObject([
    { file: 'dist/eu/mine.yaml', hint: expect.stringContaining(annotation) },
  ]);
  fs.writeFileSync(p.dist('eu/mine.yaml'), `${text}  annotations:\n    ${annotation}\n`);
  expect(synth().problems).toEqual([]);
});

test('a link is an error, and a folder that is no cluster is left alone', () => {
  const p = withFile('../notes/kustomization.yaml', '');
  p.synth({ eu: apps(1) });
  fs.symlinkSync('app/i0.yaml', p.dist('eu/link.yaml'));
  expect(failure(() => p.synth({ eu: apps(1) })).message).toContain('only regular files');
});

test('a command that edits sources changes nothing beside a kustomization.yaml', async () => {
  const p = exampleProject({ 'dist/dev/kustomization.yaml': 'resources: []\n' });
  const before = p.tree('clusters');
  const result = await runCli(['remove', 'dev/worker/webhooks'], { cwd: p.root });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('dist/dev/kustomization.yaml') });
  expect(p.tree('clusters')).toEqual(before);
});
