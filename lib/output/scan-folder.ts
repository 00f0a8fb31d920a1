import * as fs from 'node:fs';
import { isGenerated } from '../formats/header';
import { withBothSides } from '../formats/merge-conflict';
import { type ClusterFiles, normalizeText } from './compare';

/** Everything in a cluster's folder. Paths are relative to it, and the empty path is the folder itself. */
export interface ClusterFolder {
  readonly files: ClusterFiles;
  readonly folders: ReadonlySet<string>;
  /** What was not generated, and so is never changed. */
  readonly foreign: ReadonlyMap<string, 'file' | 'link'>;
}

/** Reads what is at `base`, whose entry in its own folder is `top`. `onEntry` hears of each path before it is read. */
export function scanFolder(
  base: string,
  top: Pick<fs.Dirent, 'isDirectory' | 'isFile' | 'isSymbolicLink'> | undefined,
  onEntry?: (file: string) => void,
): ClusterFolder {
  const files = new Map<string, string>();
  const folders = new Set<string>();
  const foreign = new Map<string, 'file' | 'link'>();
  const visit = (entry: NonNullable<typeof top>, file: string): void => {
    onEntry?.(file);
    if (entry.isDirectory()) {
      folders.add(file);
      for (const child of fs.readdirSync(`${base}/${file}`, { withFileTypes: true })) {
        visit(child, file === '' ? child.name : `${file}/${child.name}`);
      }
      return;
    }
    const isManifest = entry.isFile() && file.endsWith('.yaml');
    const text = isManifest ? withBothSides(normalizeText(fs.readFileSync(`${base}/${file}`, 'utf8'))) : '';
    if (isGenerated(text)) files.set(file, text);
    else foreign.set(file, entry.isSymbolicLink() ? 'link' : 'file');
  };
  if (top) visit(top, '');
  // Where the file system ignores case, a folder of another spelling is in the way.
  else if (fs.existsSync(base)) foreign.set('', 'file');
  return { files, folders, foreign };
}
