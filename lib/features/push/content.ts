import type { ArtifactFiles } from '../../oci/artifact';
import type { OutputFolder } from '../../output/output-folder';

/**
 * A cluster's folder, as its artifact holds it. Generated files come as synth wrote them, whatever a checkout did to
 * their line ends; others byte for byte.
 */
export function readClusterContent(dist: OutputFolder, cluster: string): ArtifactFiles {
  const disk = dist.scan(cluster);
  const generated = [...disk.files].map(([name, text]): [string, Buffer] => [name, Buffer.from(text)]);
  return new Map([...generated, ...dist.handWritten(cluster, disk).files]);
}
