import * as path from 'node:path';
import { displayPath } from '../../core/call-site';
import { append } from '../../core/data';
import { fail } from '../../core/errors';
import type { Draft } from '../../fleet/change-sources';
import { createFile, schemaComments } from '../../fleet/entry-edits';
import { writeInstanceFile } from '../../project/edit/instance-file';
import { editorSchemas } from '../../project/editor-schemas';
import { entriesOf, ownFileOf } from '../../project/entries';
import type { ResolvedFleet } from '../../resolve/model';
import { appendToList, listText, propsOf } from './list-text';
import type { ImportedEntry } from './model';
import type { PlacedOriginal } from './place';
import { registerTemplate } from './register';

function hasSchemas({ edits }: Draft): boolean {
  return edits.read('schemas/cluster.json') !== null;
}

function schemaLine(draft: Draft, schema: string): string {
  return hasSchemas(draft) ? `# yaml-language-server: $schema=../../schemas/${schema}\n` : '';
}

/** Adds the template to the fleet's file, whose absolute path is `entry`. */
export function writeRegistration({ edits, project }: Draft, entry: string, template: string): void {
  const file = displayPath(project.root, entry);
  const folder = path.posix.relative(path.posix.dirname(file), `apps/${template}`);
  const isEsModule = /\.m[jt]s$/.test(file) || /"type"\s*:\s*"module"/.test(edits.read('package.json') ?? '');
  edits.write(file, registerTemplate(edits.read(file) ?? '', file, { template, folder, isEsModule }));
}

export function writeNewClusters(draft: Draft, fleet: ResolvedFleet, originals: readonly PlacedOriginal[]): void {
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

/** Each cluster's entries go to its list, or to files of their own where that list is not one to add to. */
export function writeEntries(
  draft: Draft,
  fleet: ResolvedFleet,
  template: string,
  originals: readonly PlacedOriginal[],
  entries: readonly ImportedEntry[],
): void {
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const byCluster = new Map<string, ImportedEntry[]>();
  for (const { cluster, name } of originals) append(byCluster, cluster, byName.get(name) as ImportedEntry);
  const origins = [...entriesOf(fleet).values()].map(({ declared }) => declared.origin);
  for (const [cluster, own] of byCluster) {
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
      createFile(
        draft,
        ownFileOf({ cluster, template, name: entry.name }),
        writeInstanceFile(propsOf(entry), comments),
      );
    }
  }
}

/** The editor schemas that a new template adds or changes, if the project keeps any. */
export function writeSchemas(draft: Draft, fleet: ResolvedFleet, template: string): void {
  if (!hasSchemas(draft)) return;
  const schemas = editorSchemas([...fleet.templates.values()], ({ name }) => fleet.rollouts.get(name)?.pinned ?? []);
  for (const name of [`${template}.instance.json`, `${template}.list.json`, 'cluster.json']) {
    draft.edits.write(`schemas/${name}`, `${JSON.stringify(schemas.get(name), undefined, 2)}\n`);
  }
}
