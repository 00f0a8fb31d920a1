import { execFileSync } from 'node:child_process';
import { streamFiles } from '../../lib/exec/git-stream';
import { tempProject } from '../support';

const TEXTS = ['', 'one\n', 'é\n'.repeat(200_000), '\n', `${'0'.repeat(40)} missing\n`];
const project = tempProject(Object.fromEntries(TEXTS.map((text, index) => [`file-${index}`, text])));
const folder = { top: project.root, prefix: '' };
const git = (...args: string[]) => execFileSync('git', args, { cwd: project.root, encoding: 'utf8' });
let files: { path: string; blob: string }[];

beforeAll(() => {
  git('init', '--quiet');
  const paths = TEXTS.map((_, index) => `file-${index}`);
  const blobs = git('hash-object', '-w', '--no-filters', ...paths).split('\n');
  files = paths.map((path, index) => ({ path, blob: blobs[index] }));
});

test('gives each text whole and in order, wherever the stream is cut', async () => {
  const order = Array.from({ length: 5000 }, (_, index) => (index % 2000 === 2 ? 2 : [0, 1, 3, 4][index % 4]));
  const found: number[] = [];
  await streamFiles(
    folder,
    order.map((index) => files[index]),
    (file, text) => found.push(file === files[TEXTS.indexOf(text)] ? TEXTS.indexOf(text) : -1),
  );
  expect(found).toEqual(order);
});

test('names a file that git has lost, and ends git', async () => {
  const lost = { path: 'lost.yaml', blob: '1'.repeat(40) };
  const many = [files[1], lost, ...Array(50).fill(files[2])];
  await expect(streamFiles(folder, many, () => {})).rejects.toThrow('lost the committed content of lost.yaml');
});

test('fails when git does', async () => {
  const broken = { top: tempProject({ '.git': 'gitdir: nowhere' }).root, prefix: '' };
  await expect(streamFiles(broken, files, () => {})).rejects.toThrow(/git cat-file failed: .*not a git repository/);
});
