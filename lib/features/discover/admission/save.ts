import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import pMap from 'p-map';
import { groupBy } from '../../../core/data';
import { fail, failOnErrors, problemsOf } from '../../../core/errors';
import { type Problem, warning } from '../../../core/problem';
import { serverVersion } from '../../../exec/kubectl';
import { changeSources } from '../../../fleet/change-sources';
import { isCrd, type KubeObject } from '../../../kubernetes/objects';
import { requireRoot } from '../../../project/entries';
import { resolveProject } from '../../../project/resolve-project';
import type { ResolvedCluster } from '../../../resolve/model';
import { ADMISSION_FOLDER, indexFileOf, objectsFileOf, readAdmissionIndex } from '../../../resolve/saved-admission';
import type { DiscoveredItem, DiscoverOptions, DiscoverResult } from '../discover';
import { listAdmission, TIMEOUT_MS } from './list';

const AT_ONCE = 8;
const SAVED_NAME = /-[\da-f]{12}\.json$/;

/**
 * Saves what each cluster admits by. It does not synthesize: the output stays the same, and what was found must be saved
 * even if it refuses the fleet. A cluster that cannot be read keeps its files.
 */
export async function discoverAdmission(
  options: DiscoverOptions,
): Promise<Omit<DiscoverResult, 'failedSources' | 'replies'>> {
  if (options.sources?.length || options.prune) {
    fail('--admission asks every cluster, and no source', { hint: 'Leave out --source and --prune.' });
  }
  const {
    problems: _,
    found,
    ...result
  } = await changeSources(options, async (draft) => {
    const fleet = resolveProject(draft.project, draft);
    failOnErrors(fleet.problems);
    requireRoot(fleet);
    const texts = new Map<string, string>();
    const found = await pMap(fleet.clusters, (cluster) => ask(cluster, texts), { concurrency: AT_ONCE });
    const discovered = fleet.clusters.map(({ name }): DiscoveredItem => {
      const [before, after] = [draft.edits.read(indexFileOf(name)), texts.get(indexFileOf(name))];
      const state =
        after === undefined ? 'failed' : before === null ? 'added' : isSame(before, after) ? 'unchanged' : 'changed';
      return { source: 'admission', id: name, state };
    });
    for (const [file, text] of texts) if (!isSame(draft.edits.read(file), text)) draft.edits.write(file, text);
    for (const file of unusedFiles(draft.project.root, texts, fleet.clusters)) draft.edits.write(file, null);
    return { details: { discovered, found }, isSourcesOnly: true };
  });
  return { ...result, problems: found.flat() };
}

/** A checkout's line endings and an editor's byte-order mark are no change. */
function isSame(before: string | null, after: string): boolean {
  return before?.replaceAll('\r\n', '\n').trim() === after.trim();
}

/** Adds the text of a cluster's files to `texts`, unless a listing fails. */
async function ask({ name, definition }: ResolvedCluster, texts: Map<string, string>): Promise<Problem[]> {
  const context = definition.context ?? name;
  const problems: Problem[] = [];
  try {
    const kubernetesVersion = /\d+\.\d+/.exec(await serverVersion(context, TIMEOUT_MS))?.[0];
    const objects = groupBy(await listAdmission(context, problems), stemOf).map((group) => {
      const text = `${JSON.stringify(group, null, isCrd(group[0]) ? 1 : 2)}\n`;
      const file = `${stemOf(group[0] as KubeObject)}-${createHash('sha256').update(text).digest('hex').slice(0, 12)}`;
      texts.set(objectsFileOf(file), text);
      return file;
    });
    texts.set(indexFileOf(name), `${JSON.stringify({ kubernetesVersion, objects }, null, 2)}\n`);
    const declared = /\d+\.\d+/.exec(definition.kubernetesVersion ?? '')?.[0];
    if (declared !== undefined && declared !== kubernetesVersion) {
      const hint = 'The checks use the kubernetesVersion. Correct it, or remove it.';
      problems.push(warning(`it runs ${kubernetesVersion}, and its kubernetesVersion is ${declared}`, { hint }));
    }
  } catch (thrown) {
    problems.push(...problemsOf(thrown));
  }
  return problems.map((problem) => ({ ...problem, message: `cluster "${name}": ${problem.message}` }));
}

/** Clusters share single CRDs and policies. Small and numerous objects get one file for each kind. */
function stemOf({ kind, metadata }: KubeObject): string {
  const prefix = { CustomResourceDefinition: 'crd', ValidatingAdmissionPolicy: 'policy' }[kind];
  return prefix ? `${prefix}-${metadata.name.slice(0, 100)}` : kind.toLowerCase();
}

/** The files of clusters that have left the fleet, and those that no cluster names any more. */
function unusedFiles(root: string, texts: ReadonlyMap<string, string>, clusters: readonly ResolvedCluster[]): string[] {
  const wanted = new Set(texts.keys());
  for (const { name } of clusters.filter(({ name }) => !texts.has(indexFileOf(name)))) {
    wanted.add(indexFileOf(name));
    for (const file of readAdmissionIndex(root, name)?.objects ?? []) wanted.add(objectsFileOf(file));
  }
  const filesIn = (folder: string, pattern: RegExp): string[] => {
    const names = fs.existsSync(path.join(root, folder)) ? fs.readdirSync(path.join(root, folder)) : [];
    return names.filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`);
  };
  const stored = [
    ...filesIn(`${ADMISSION_FOLDER}/clusters`, /\.json$/),
    ...filesIn(`${ADMISSION_FOLDER}/objects`, SAVED_NAME),
  ];
  return stored.filter((file) => !wanted.has(file));
}
