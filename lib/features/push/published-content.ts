import * as fs from 'node:fs';
import * as path from 'node:path';
import type { ArtifactFiles } from '../../oci/artifact-layer';
import type { OutputFolder } from '../../output/output-folder';

/** What editors, file managers, merges and git leave about. */
const LEFTOVER =
  /(?:^|\/)(?:\.git(?:ignore|attributes|keep|modules)?|\.DS_Store|Thumbs\.db|desktop\.ini|\.[_#][^/]*|#[^/]*#)(?:\/|$)|(?:~|\.(?:sw[a-p]|tmp|bak|orig|rej))$/;

export function isLeftover(file: string): boolean {
  return LEFTOVER.test(file);
}

/** A cluster's folder, as its artifact holds it. */
export interface ClusterContent {
  readonly files: ArtifactFiles;
  /** Those of the files that were not generated. */
  readonly handWritten: readonly string[];
  /** Links, pipes and the like, which no artifact can hold. */
  readonly irregular: readonly string[];
}

/** Generated files come as synth wrote them, whatever a checkout did to their line ends; others byte for byte. */
export function readClusterContent(dist: OutputFolder, cluster: string): ClusterContent {
  const scanned = dist.scan(cluster);
  const files = new Map<string, Buffer>([...scanned.files].map(([name, text]) => [name, Buffer.from(text)]));
  const handWritten: string[] = [];
  const irregular: string[] = [];
  for (const name of [...scanned.foreign.keys()].sort()) {
    if (isLeftover(name)) continue;
    const file = path.join(dist.folder, cluster, name);
    if (name !== '' && fs.lstatSync(file).isFile()) {
      handWritten.push(name);
      files.set(name, fs.readFileSync(file));
    } else irregular.push(name);
  }
  return { files, handWritten, irregular };
}
