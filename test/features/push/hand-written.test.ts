import { inspectHandWritten, readClusterContent } from '../../../lib/features/push/content';
import { writeHeader } from '../../../lib/formats/header';
import { OutputFolder } from '../../../lib/output/output-folder';
import { tempProject } from '../../support';

const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

function inspect(name: string, text: string | Uint8Array) {
  const generated = writeHeader({ id: 'eu/web/a' }) + configMap('a');
  const project = tempProject({ 'dist/eu/web/a.yaml': generated, [`dist/eu/${name}`]: text });
  const content = readClusterContent(new OutputFolder(project.path('dist'), project.root), 'eu');
  return { published: content.handWritten, problems: inspectHandWritten(content, (file) => file) };
}

test.each([
  ['note.yml', configMap('b')],
  ['windows.yaml', `\uFEFF${configMap('b').replaceAll('\n', '\r\n')}`],
  ['README.md', '# Hello'],
])('%s is published', (name, text) => {
  expect(inspect(name, text)).toEqual({ published: [name], problems: [] });
});

test.each(['a.yaml~', 'web/.a.yaml.swp', 'a.yaml.orig', '._a.yaml', '.#a.yaml', '.DS_Store', '.git/config'])(
  '%s is left out',
  (name) => {
    expect(inspect(name, 'junk')).toEqual({ published: [], problems: [] });
  },
);

test.each([
  ['web/kustomization.yaml', configMap('b'), 'Flux and Argo CD would read the whole folder differently'],
  ['.sourceignore', 'web/', 'Flux would read the whole folder differently'],
  ['cloudbuild.yaml', configMap('b'), 'Flux would drop'],
  ['b.json', '{}', 'Flux would ignore'],
  ['values.yaml', 'apiVersion: v1\nmetadata: { name: b }', 'has no kind'],
  ['copy.yaml', configMap('a'), 'web/a.yaml holds this object too'],
  ['twice.yaml', `${configMap('b')}---\n${configMap('b')}`, 'holds this object too'],
  ['latin1.yaml', Buffer.from(`${configMap('b')}data: { a: größe }\n`, 'latin1'), 'UTF-8'],
  ['utf16.yaml', Buffer.from(`\uFEFF${configMap('b')}`, 'utf16le'), 'UTF-8'],
])('%s is refused', (file, text, message) => {
  expect(inspect(file, text).problems).toMatchObject([{ file, message: expect.stringContaining(message) }]);
});
