import { withoutBom } from '../../formats/text';
import { writeInstanceFile } from '../../project/edit/instance-file';
import type { ImportedEntry } from './model';

/** An entry without its name, and without what is empty. */
export function propsOf({ namespace, values, patches }: ImportedEntry): object {
  return { ...(namespace !== undefined && { namespace }), values, ...(patches.length > 0 && { patches }) };
}

/** Entries as the items of a YAML list. */
export function listText(entries: readonly ImportedEntry[]): string {
  const texts = entries.map((entry) => writeInstanceFile({ name: entry.name, ...propsOf(entry) }));
  return texts.map((text) => `- ${text.replace(/\n(?=[^\n])/g, '\n  ')}`).join('');
}

/** A list file with more entries, or nothing if the file is not a plain block list that ends with its last entry. */
export function appendToList(text: string, entries: readonly ImportedEntry[]): string | undefined {
  const lines = withoutBom(text)
    .split(/\r?\n/)
    .filter((line) => !/^\s*(?:#|$)/.test(line));
  const body = lines[0] === '---' ? lines.slice(1) : lines;
  const isPlain = /^-(?: |$)/.test(body[0] ?? '') && !body.some((line) => /^(?:\.\.\.|---)/.test(line));
  if (!isPlain || !text.endsWith('\n')) return undefined;
  return text + listText(entries).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
}
