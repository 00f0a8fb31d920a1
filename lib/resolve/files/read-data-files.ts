import type { Cluster } from '../../config/cluster';
import type { Instance } from '../../config/instance';
import { append } from '../../core/data';
import { fail, problemsOf } from '../../core/errors';
import type { Problems } from '../../core/field';
import { withKeysOfAll } from '../../core/schema-node';
import { closest } from '../../core/text';
import type { Templates } from '../rollout/model';
import { joinClusters, overDiscovered, readClusterFile } from './cluster-file';
import { csvEntries } from './csv-entries';
import { listDataFiles, type Overlay, readDataFile, roleOf } from './data-folder';
import { readMark } from './discovery-mark';
import { EMPTY_LIST_HINT, type Entry, instanceOf, listEntries, soleEntry } from './entries';

export interface DataFiles {
  /** Those of TypeScript, with what each `cluster.yaml` adds. */
  readonly clusters: readonly Cluster[];
  /** By cluster. */
  readonly instances: ReadonlyMap<string, readonly Instance[]>;
}

/** By path, the instances of each file that had no problem, and what they were read from. */
export type ParsedLists = Map<string, { text: string; releases: string; instances: Instance[] }>;

/** Reads everything under `clusters/`. A problem in one file goes to `problems`, and the others are still read. */
export function readDataFiles(
  root: string,
  overlay: Overlay,
  declared: readonly Cluster[],
  templates: Templates,
  problems: Problems,
  parsed?: ParsedLists,
): DataFiles {
  const collect = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch (thrown) {
      for (const problem of problemsOf(thrown)) problems.list.push(problem);
      return [];
    }
  };
  const templateNames = [...templates.keys()].filter((name) => typeof name === 'string');
  const files = collect(() => listDataFiles(root, overlay)).flatMap((file) =>
    collect(() => {
      const role = roleOf(file, templateNames);
      return role ? [{ file, ...role }] : [];
    }),
  );
  const clusters = [...declared];
  const known = new Set([...declared.map(({ name }) => name), ...files.flatMap((f) => (f.template ? [] : f.cluster))]);
  const instances = new Map<string, Instance[]>();
  const discovered: Cluster[] = [];

  function read(role: (typeof files)[number]): Instance[] {
    const { file, cluster, template, name, format } = role;
    if (!known.has(cluster)) {
      const match = closest(cluster, [...known].map(String));
      const hint = match
        ? `Did you mean "${match}"?`
        : `Add clusters/${cluster}/cluster.yaml, or list it in the fleet.`;
      fail(`the fleet has no cluster "${cluster}"`, { file, hint });
    }
    const text = readDataFile(root, file, overlay);
    const mark = readMark(text, file, role);
    if (template === undefined) {
      const fromFile = readClusterFile(text, file, cluster, problems);
      const at = clusters.findIndex((one) => one.name === cluster);
      if (mark) discovered.push(fromFile);
      else if (at < 0) clusters.push(fromFile);
      else clusters[at] = joinClusters(clusters[at] as Cluster, fromFile, problems);
      return [];
    }
    const { schemas, pinned } = templates.get(template) ?? {};
    if (schemas === undefined || pinned === undefined) return [];
    // A header is matched with the schemas of the pinned releases too.
    const releases = [...pinned.keys()].join();
    const earlier = parsed?.get(file);
    if (earlier?.text === text && earlier.releases === releases) return earlier.instances;
    const problemsBefore = problems.list.length;
    let entries: Entry[];
    if (name !== undefined) entries = [soleEntry(text, file, name)];
    else if (format !== 'csv') entries = listEntries(text, file);
    else if (text.trim() === '') fail('the file is empty', { file, line: 1, hint: EMPTY_LIST_HINT });
    else entries = csvEntries(text, file, withKeysOfAll(schemas), problems.list);
    const ofMark = mark && {
      discoveredBy: mark.source,
      isEphemeral: mark.ephemeral,
      isKeptExpired: Boolean(mark.since),
    };
    const origin = { file, format, isWholeFile: name !== undefined, ...ofMark };
    const found = entries.flatMap((entry) => instanceOf(entry, template, origin, problems));
    if (problems.list.length === problemsBefore) parsed?.set(file, { text, releases, instances: found });
    return found;
  }

  for (const file of files) for (const instance of collect(() => read(file))) append(instances, file.cluster, instance);
  for (const found of discovered) {
    const at = clusters.findIndex((one) => one.name === found.name);
    if (at < 0) clusters.push(found);
    else clusters[at] = overDiscovered(clusters[at] as Cluster, found);
  }
  return { clusters, instances };
}
