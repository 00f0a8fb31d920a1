import { z } from 'zod';
import { nodeOf } from '../../lib/core/schema-node';
import { readManifests } from '../../lib/formats/manifest-reader';
import { readWrittenCell } from '../../lib/formats/written';
import { csvEntries } from '../../lib/resolve/files/csv-entries';
import { listEntries } from '../../lib/resolve/files/entries';

const csv = (text: string) => () => csvEntries(text, 'a.csv', nodeOf(z.object({ x: z.any() })), []);

test('the limits of YAML are for all documents together', () => {
  const comments = `- name: a\n${'\n'.repeat(1_100_000)}`;
  expect(() => listEntries([comments, comments, comments].join('---\n'), 'a.yaml')).toThrow('over 3,000,000 tokens');
  expect(() => readManifests(`[${'"",'.repeat(300_000)}]\n---\n`.repeat(3), 'a.yaml')).toThrow('over 800,000 nodes');
});

test('a JSON file has a limit on its values and on its instances', () => {
  expect(() => listEntries(`[[${'null,'.repeat(2_000_000)}1]]`, 'a.json')).toThrow('over 2,000,000 values');
  expect(() => listEntries(`[${'1,'.repeat(200_000)}1]`, 'a.json')).toThrow('over 200,000 instances');
});

test.each([
  ['1,100,000 lines', `name\n${'a\n'.repeat(1_100_000)}`],
  ['5,000,000 separators', `name\n${','.repeat(5_000_000)}a`],
  ['200,000 instances', `name\n${'a\n'.repeat(200_001)}`],
  ['2,000,000 values', `name,x${'.a'.repeat(60)}\n${'a,1\n'.repeat(40_000)}`],
])('a CSV file has at most %s', (limit, text) => {
  expect(csv(text)).toThrow(`over ${limit}`);
});

test("a spreadsheet's empty rows at the end do not count", () => {
  expect(csv(`name,x\na,\n${`${','.repeat(999)}\n`.repeat(6000)}`)()).toHaveLength(1);
});

test('a cell cannot expand aliases', () => {
  expect(() => readWrittenCell('[&a [1, 2], *a]')).toThrow('aliases');
});
