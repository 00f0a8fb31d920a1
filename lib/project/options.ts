/** How far a long run has come. */
export interface Progress {
  /** Such as `Rendering`. */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** What every command takes. */
export interface CommandOptions {
  /** The project's folder, or one inside it. @default the current folder */
  readonly cwd?: string;
  /** The clock that expiry is measured against. @default `FLEET_NOW`, or else the present */
  readonly now?: Date;
  readonly onProgress?: (progress: Progress) => void;
}

/** Narrows a command to some clusters. */
export interface ClusterSelection {
  /** Names of clusters. @default all */
  readonly clusters?: readonly string[];
  /** A label selector over the clusters' labels. */
  readonly where?: string;
}
