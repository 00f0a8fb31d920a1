import * as fs from 'node:fs';
import * as path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { succeeds } from '../../core/files';
import { changedAt, changedFiles, type Stamps, stampSources } from '../../project/stamps';

/** An editor may empty a file and then fill it, and git changes many files in turn. */
const QUIET_MS = 15;
/** Some mounted folders send no events, and neither does a folder that had no file. */
const POLL_MS = 1000;

/** Tells which of a project's files have been saved. Events only wake it: what has changed is read from the disk. */
export class Saves {
  private seen: Stamps;
  private imported: readonly string[] = [];
  private readonly watchers = new Map<string, fs.FSWatcher>();
  private events = 0;
  private wake = (): void => {};

  constructor(private root: string) {
    this.seen = this.stamp();
  }

  /** Follows what a load, which began at `since`, has found: the fleet's root, and the files that its code imports. */
  follow(root: string, imported: readonly string[], since: number): void {
    const known = root === this.root ? this.seen : new Map<string, string>();
    [this.root, this.imported] = [root, imported];
    this.seen = new Map([...[...this.stamp()].filter(([, stamp]) => changedAt(stamp) < since), ...known]);
  }

  /** Waits for a change, and gives its files by their path from the root. It gives none once `signal` is aborted. */
  async next(signal?: AbortSignal): Promise<string[]> {
    this.watchFolders();
    while (!signal?.aborted) {
      const { events } = this;
      await sleep(QUIET_MS);
      if (this.events !== events) continue;
      const stamps = this.stamp();
      const changed = changedFiles(this.seen, stamps);
      this.seen = stamps;
      if (changed.length > 0) return changed;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(() => this.wake(), POLL_MS);
        this.wake = (): void => {
          clearTimeout(timer);
          signal?.removeEventListener('abort', this.wake);
          resolve();
        };
        signal?.addEventListener('abort', this.wake);
      });
    }
    return [];
  }

  close(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private stamp(): Stamps {
    return stampSources(this.root, this.imported);
  }

  /** One for each folder, since a recursive one would take in node_modules and dist/ too. */
  private watchFolders(): void {
    const folders = new Set([...this.seen.keys()].map((file) => path.posix.dirname(file)));
    for (const [folder, watcher] of this.watchers) {
      if (folders.has(folder)) continue;
      watcher.close();
      this.watchers.delete(folder);
    }
    for (const folder of [...folders].filter((one) => !this.watchers.has(one))) {
      const onEvent = (_type: string, name: string | null): void => {
        // A file that is written without a pause, such as a log, must not hold up the others.
        if (name === null || this.seen.has(path.posix.join(folder, name))) this.events++;
        this.wake();
      };
      succeeds(() => {
        const watcher = fs.watch(path.resolve(this.root, folder), onEvent);
        this.watchers.set(
          folder,
          watcher.on('error', () => {}),
        );
      });
    }
  }
}
