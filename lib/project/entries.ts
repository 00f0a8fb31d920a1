import * as fs from 'node:fs';
import * as path from 'node:path';
import { displaySource } from '../core/call-site';
import { fail } from '../core/errors';
import { formatSource, type Source } from '../core/problem';
import { withKeysOfAll } from '../core/schema-node';
import { quote } from '../core/text';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { type OnProblem, readValues } from '../resolve/values/read-values';
import { distOf, type Project } from './project';
import { selectClusters } from './select';
import type { SourceEdits } from './source-edits';

interface InstanceId {
  readonly cluster: string;
  readonly template: string;
  readonly name: string;
}

export function splitId(id: string): InstanceId {
  const parts = String(id).split('/');
  const [cluster = '', template = '', name = ''] = parts;
  if (parts.length !== 3 || parts.some((part) => /^\.*$|[*?\\\0]/.test(part))) {
    fail(`${quote(id)} is not the id of one instance`, { hint: 'Write <cluster>/<template>/<name>.' });
  }
  return { cluster, template, name };
}

/** Every declared instance by id, expired or not. */
export function entriesOf(fleet: ResolvedFleet): Map<string, PlacedInstance> {
  const all = fleet.clusters.flatMap(({ instances, expired }) => [...instances, ...expired]);
  return new Map(all.map((placed) => [placed.id, placed]));
}

/** The values that the entry itself sets, with their types. */
export function ownValuesOf({ declared, stage }: PlacedInstance, onProblem?: OnProblem): unknown {
  return readValues(declared.props.values ?? {}, withKeysOfAll(stage.rollout.schemas), onProblem);
}

export function placeOf(fleet: ResolvedFleet, { declared }: PlacedInstance): Source | undefined {
  return displaySource(fleet.folder, declared.locate());
}

export function ownFileOf({ cluster, template, name }: InstanceId): string {
  return `clusters/${cluster}/${template}/${name}.yaml`;
}

export function requireRoot(fleet: ResolvedFleet): void {
  if (fleet.definition.root !== undefined) return;
  fail('the fleet has no `root`, so it reads no data files', {
    hint: "Add root: path.join(__dirname, '..') to defineFleet().",
  });
}

/** The cluster that a new file goes to. */
export function targetCluster(fleet: ResolvedFleet, name: string): ResolvedCluster {
  requireRoot(fleet);
  return selectClusters(fleet, { clusters: [name] })[0] as ResolvedCluster;
}

/** Whether `dist/` holds an instance, in a shard's folder or not. */
export function isInOutput(project: Project, { cluster, template, name }: InstanceId): boolean {
  const folder = path.join(distOf(project), cluster, template);
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.some((file) => path.basename(file) === `${name}.yaml`);
}

export function failOnExisting(fleet: ResolvedFleet, placed: PlacedInstance): never {
  const place = placeOf(fleet, placed);
  const hasExpired = placed.expiresAt !== undefined && new Date(placed.expiresAt) <= fleet.now;
  return fail(`it exists already, at ${formatSource(place)}${hasExpired ? ', though it has expired' : ''}`, {
    ...place,
    instance: placed.id,
    hint: `Choose another name, edit that entry, or run "cdk8s-fleet ${hasExpired ? 'expire' : `remove ${placed.id}`}" first.`,
  });
}

/** Never replaces a file, not even one that is too broken to declare anything. */
export function createFile({ edits }: { readonly edits: SourceEdits }, file: string, text: string): void {
  if (edits.read(file) !== null)
    fail('the file exists already', { file, hint: 'Fix or delete it, or choose another name.' });
  edits.write(file, text);
}

/** The comment that makes an editor check a one-instance file, if the project has a schema for it. */
export function schemaComments({ root }: Project, template: string): string[] {
  const schema = `schemas/${template}.instance.json`;
  return fs.existsSync(path.join(root, schema)) ? [`# yaml-language-server: $schema=../../../${schema}`] : [];
}
