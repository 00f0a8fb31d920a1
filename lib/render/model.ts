import type { KubeObject } from '../kubernetes/objects';
import type { ResolvedCluster, ResolvedInstance } from '../resolve/model';
import type { MarkedValue } from '../secrets/stand-ins';

export interface RenderedInstance {
  readonly instance: ResolvedInstance;
  readonly objects: KubeObject[];
  /** Those of its Helm releases, which are made as its own namespace is. */
  readonly chartNamespaces?: ReadonlySet<string> | undefined;
  /** The marked values that its render could read, its own and those of other instances, if there are any. */
  readonly marked?: readonly MarkedValue[];
}

/** Objects that belong to no instance. They go to `_fleet/<name>.yaml`. */
export interface SharedObjects {
  readonly name: string;
  /** Another place in the cluster's folder, for what belongs to another unit than the root. */
  readonly path?: string;
  readonly objects: KubeObject[];
}

export interface RenderedCluster {
  readonly cluster: ResolvedCluster;
  readonly instances: readonly RenderedInstance[];
  readonly shared: readonly SharedObjects[];
}

/** One file of a cluster's folder in `dist/`. */
export interface OutputFile {
  /** Relative to the cluster's folder, with `/`. */
  readonly path: string;
  /** The instance's id, or `<cluster>/_fleet/<name>`. */
  readonly id: string;
  readonly text: string;
  readonly objects: readonly KubeObject[];
}
