import { withoutBom } from '../formats/text';

/** The texts of a cluster's generated files, by their path in its folder. */
export type ClusterFiles = ReadonlyMap<string, string>;

/** Earlier output to compare with. What exists and cannot be read is thrown, never left out. */
export interface Baseline {
  /** The folders that may hold a cluster, sorted. */
  readonly clusters: readonly string[];
  /** Reads one cluster. A baseline that knows its files' hashes takes equal texts from `rendered` instead. */
  read(cluster: string, rendered: ClusterFiles): ClusterFiles;
  /** How messages name one of its files. */
  describe(cluster: string, path: string): string;
}

/** Undoes what a checkout or an editor on Windows does to a file. */
export function normalizeText(text: string): string {
  return withoutBom(text).replaceAll('\r\n', '\n');
}
