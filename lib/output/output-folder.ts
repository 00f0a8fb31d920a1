import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { codeOf, fail, messageOf } from '../core/errors';
import { refuseLinks } from '../core/files';
import { isGenerated } from '../formats/header';
import { type Baseline, type ClusterFiles, normalizeText } from './compare';

/** Everything in a cluster's folder. Paths are relative to it, and the empty path is the folder itself. */
export interface ClusterFolder {
  readonly files: ClusterFiles;
  readonly folders: ReadonlySet<string>;
  /** What was not generated, and so is never changed. */
  readonly foreign: ReadonlyMap<string, 'file' | 'link'>;
}

/** `dist/` as it is on disk. Links inside it are listed and never followed. */
export class OutputFolder implements Baseline {
  readonly clusters: readonly string[];
  private readonly entries: ReadonlyMap<string, fs.Dirent>;
  private readonly shown: string;

  constructor(
    readonly folder: string,
    root: string,
  ) {
    this.shown = displayPath(root, folder);
    // Git holds only the link, so the deletion guard would find no baseline behind it.
    if (this.shown === 'dist') refuseLinks(root, 'dist');
    let entries: fs.Dirent[] = [];
    try {
      entries = fs.readdirSync(folder, { withFileTypes: true });
    } catch (thrown) {
      if (codeOf(thrown) !== 'ENOENT') unreadable(this.shown, thrown);
    }
    this.entries = new Map(entries.map((entry) => [entry.name, entry]));
    this.clusters = entries
      .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
      .map((entry) => entry.name)
      .sort();
  }

  read(cluster: string): ClusterFiles {
    return this.scan(cluster).files;
  }

  describe(cluster: string, file: string): string {
    return path.posix.join(this.shown, cluster, file);
  }

  scan(cluster: string): ClusterFolder {
    const files = new Map<string, string>();
    const folders = new Set<string>();
    const foreign = new Map<string, 'file' | 'link'>();
    const base = path.join(this.folder, cluster);
    let current = '';
    const visit = (entry: fs.Dirent, file: string): void => {
      current = file;
      if (entry.isDirectory()) {
        folders.add(file);
        for (const child of fs.readdirSync(`${base}/${file}`, { withFileTypes: true })) {
          visit(child, file === '' ? child.name : `${file}/${child.name}`);
        }
        return;
      }
      const isManifest = entry.isFile() && file.endsWith('.yaml');
      const text = isManifest ? normalizeText(fs.readFileSync(`${base}/${file}`, 'utf8')) : '';
      if (isGenerated(text)) files.set(file, text);
      else foreign.set(file, entry.isSymbolicLink() ? 'link' : 'file');
    };
    try {
      const entry = this.entries.get(cluster);
      if (entry) visit(entry, '');
      // Where the file system ignores case, a folder of another spelling is in the way.
      else if (fs.existsSync(base)) foreign.set('', 'file');
    } catch (thrown) {
      unreadable(this.describe(cluster, current), thrown);
    }
    return { files, folders, foreign };
  }
}

function unreadable(file: string, thrown: unknown): never {
  return fail(`the earlier output cannot be read: ${messageOf(thrown)}`, {
    file,
    hint: 'Make it readable, or move it away.',
  });
}
