import { sharedNumbers, startThread, type Thread } from '../../core/threads';
import type { ClusterFolder } from '../scan-folder';

export interface ReadWork {
  readonly folder: string;
  readonly clusters: readonly string[];
  /** One number: how many of them have had their turn. */
  readonly taken: Int32Array;
}

export type ReadCluster = readonly [name: string, folder: ClusterFolder];

/** Reads clusters' folders on another thread, shortly before each one's turn. */
export class ReadAhead {
  private readonly thread: Thread<ReadCluster>;
  private readonly places: ReadonlyMap<string, number>;
  private readonly taken = sharedNumbers(1);
  private readonly delivered = new Map<string, ClusterFolder>();

  constructor(folder: string, clusters: readonly string[]) {
    const work: ReadWork = { folder, clusters, taken: this.taken };
    this.places = new Map(clusters.map((name, index) => [name, index]));
    this.thread = startThread(require.resolve('./read-thread'), work);
  }

  /** Nothing if it has not been read yet. */
  take(cluster: string): ClusterFolder | undefined {
    const place = this.places.get(cluster);
    if (place === undefined) return undefined;
    for (const [name, folder] of this.thread.receive()) {
      if (Number(this.places.get(name)) >= place) this.delivered.set(name, folder);
    }
    Atomics.store(this.taken, 0, place + 1);
    Atomics.notify(this.taken, 0);
    const folder = this.delivered.get(cluster);
    this.delivered.delete(cluster);
    return folder;
  }

  stop(): void {
    this.thread.stop();
  }
}
