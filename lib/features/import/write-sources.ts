import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { groupBy } from '../../core/data';
import { fail } from '../../core/errors';
import type { Draft } from '../../fleet/change-sources';
import { withoutBom } from '../../formats/text';
import { writeInstanceFile } from '../../project/edit/instance-file';
import { editorSchemas } from '../../project/editor-schemas';
import { createFile, entriesOf, ownFileOf, schemaComments } from '../../project/entries';
import type { ResolvedFleet } from '../../resolve/model';
import type { ImportedEntry, ImportRun, PlacedOriginal } from './model';
import { registerTemplate } from './register-template';

function hasSchemas({ edits }: Draft): boolean {
  return edits.read('schemas/cluster.json') !== null;
}

function schemaLine(draft: Draft, schema: string): string {
  return hasSchemas(draft) ? `# yaml-language-server: $schema=../../schemas/${schema}\n` : '';
}

/** Adds the template to the fleet's file, whose absolute path is `entry`. */
export function writeRegistration({ draft: { edits, project }, template }: ImportRun, entry: string): void {
  const file = displayPath(project.root, entry);
  const folder = path.posix.relative(path.posix.dirname(file), `apps/${template}`);
  const isEsModule = /\.m[jt]s$/.test(file) || /"type"\s*:\s*"module"/.test(edits.read('package.json') ?? '');
  edits.write(file, registerTemplate(edits.read(file) ?? '', file, { template, folder, isEsModule }));
}

export function writeNewClusters({ draft, fleet, originals }: ImportRun): void {
  for (const cluster of new Set(originals.map((original) => original.cluster))) {
    if (fleet.unmanaged.some(({ name }) => name === cluster)) {
      fail(`the cluster "${cluster}" has managed: false, so it takes no instances`, {
        hint: 'Remove that setting, or choose another cluster.',
      });
    }
    if (fleet.clusters.some(({ name }) => name === cluster)) continue;
    createFile(draft, `clusters/${cluster}/cluster.yaml`, `${schemaLine(draft, 'cluster.json')}labels: {}\n`);
  }
}

/**
 * Appends each cluster's entries to its list. If that list is discovered or cannot be appended to, each entry gets its
 * own file.
 */
export function writeEntries(
  { draft, fleet, template, originals }: ImportRun,
  entries: readonly ImportedEntry[],
): void {
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const origins = [...entriesOf(fleet).values()].map(({ declared }) => declared.origin);
  for (const group of groupBy(originals, ({ cluster }) => cluster)) {
    const { cluster } = group[0] as PlacedOriginal;
    const own = group.map(({ name }) => byName.get(name) as ImportedEntry);
    const file = `clusters/${cluster}/${template}.yaml`;
    const before = draft.edits.read(file);
    const text =
      before === null ? schemaLine(draft, `${template}.list.json`) + listText(own) : appendToList(before, own);
    if (text !== undefined && !origins.some((origin) => origin?.file === file && origin.discoveredBy)) {
      draft.edits.write(file, text);
      continue;
    }
    const comments = schemaComments(draft.project, template);
    for (const entry of own) {
      const ownFile = ownFileOf({ cluster, template, name: entry.name });
      createFile(draft, ownFile, writeInstanceFile(propsOf(entry), comments));
    }
  }
}

/** Writes the editor schemas that a new template adds or changes, if the project has a `schemas/` folder. */
export function writeSchemas({ draft, template }: ImportRun, fleet: ResolvedFleet): void {
  if (!hasSchemas(draft)) return;
  const schemas = editorSchemas([...fleet.rollouts.values()]);
  for (const name of [`${template}.instance.json`, `${template}.list.json`, 'cluster.json']) {
    draft.edits.write(`schemas/${name}`, `${JSON.stringify(schemas.get(name), undefined, 2)}\n`);
  }
}

/** An entry's props: all but its name, leaving out an unset namespace and an empty list of patches. */
export function propsOf({ namespace, values, patches }: ImportedEntry): object {
  return { ...(namespace !== undefined && { namespace }), values, ...(patches.length > 0 && { patches }) };
}

/** Entries as the items of a YAML list. */
function listText(entries: readonly ImportedEntry[]): string {
  const texts = entries.map((entry) => writeInstanceFile({ name: entry.name, ...propsOf(entry) }));
  return texts.map((text) => `- ${text.replace(/\n(?=[^\n])/g, '\n  ')}`).join('');
}

/** Returns undefined unless the file is a block list that ends with its last entry. */
function appendToList(text: string, entries: readonly ImportedEntry[]): string | undefined {
  const lines = withoutBom(text)
    .split(/\r?\n/)
    .filter((line) => !/^\s*(?:#|$)/.test(line));
  const body = lines[0] === '---' ? lines.slice(1) : lines;
  const isPlain = /^-(?: |$)/.test(body[0] ?? '') && !body.some((line) => /^(?:\.\.\.|---)/.test(line));
  if (!isPlain || !text.endsWith('\n')) return undefined;
  return text + listText(entries).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n');
}
