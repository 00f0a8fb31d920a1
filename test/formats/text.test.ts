import { readText } from '../../lib/formats/text';
import { SourceEdits } from '../../lib/project/source-edits';
import { tempProject } from '../support';
import { problemsOf } from './samples';

test('text loses its byte order mark and keeps its line ends', () => {
  expect(readText(Buffer.from('\ufeffé\r\n\ufffd'), 'a')).toBe('é\r\n\ufffd');
});

test.each([
  ['Latin-1', Buffer.from('a\né', 'latin1'), 2],
  ['UTF-16', Buffer.from('\ufeffa\nb', 'utf16le'), 1],
  ['UTF-16 with no byte order mark', Buffer.from('a\nb', 'utf16le'), 1],
])('a file in %s is neither read nor edited', (_name, bytes, line) => {
  const expected = [{ file: 'a.ts', line, message: 'the file is not UTF-8 text' }];
  expect(problemsOf(() => readText(bytes, 'a.ts'))).toMatchObject(expected);
  const edits = new SourceEdits(tempProject({ 'a.ts': bytes }).root);
  expect(problemsOf(() => edits.write('a.ts', `${edits.read('a.ts')}\n`))).toMatchObject(expected);
});
