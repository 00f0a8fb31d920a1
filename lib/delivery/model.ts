import type { Delivery, Split } from './settings';

/** Where one cluster's artifact is. */
export interface ArtifactAddress {
  readonly type: 'oci';
  /** With the host, and with the cluster's name unless the tag has it. */
  readonly repository: string;
  /** The tag that the cluster follows. */
  readonly tag: string;
  /** What the cluster's other tags start with. Empty when it has the repository to itself. */
  readonly tagPrefix: string;
  readonly insecure: boolean;
}

/** Where one cluster's folder is in git. */
export interface GitAddress {
  readonly type: 'git';
  readonly url: string;
  readonly branch: string;
  /** From the top of the repository, such as `dist/prod-eu`. */
  readonly path: string;
}

/** One cluster's delivery, with the fleet's settings and the defaults filled in. */
export interface ResolvedDelivery {
  readonly engine: Delivery['engine'];
  readonly source: ArtifactAddress | GitAddress;
  readonly intervalMs: number;
  readonly split: Split | undefined;
  readonly namespace: string;
  /** The cluster that holds the sync objects: its hub, or itself. */
  readonly host: string;
  /** As the user gave them, for what only one engine reads. */
  readonly settings: Delivery;
}
