import type { StringMap } from '../core/data';

/** A cluster as templates see it. */
export interface ClusterView {
  readonly name: string;
  readonly labels: StringMap;
  readonly kubernetesVersion: string | undefined;
  /** The path of a file in `clusters/<cluster>/files/`. */
  readonly file: (path: string) => string;
}
