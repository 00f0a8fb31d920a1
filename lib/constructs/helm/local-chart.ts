import * as fs from 'node:fs';
import * as path from 'node:path';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import { enterFolder } from '../../formats/bounded-files';
import { withUnixLineEnds } from '../../formats/text';

export interface LocalChart {
  /** Contents by relative path, sorted. A packaged chart has the one path `''`. */
  readonly files: ReadonlyMap<string, Buffer>;
  readonly digest: string;
}

/** What git and file managers leave in folders on one machine and not on another. */
const LITTER = new Set(['.git', '.DS_Store', 'Thumbs.db']);

/** Reads a chart so that it is the same in any folder and with either kind of line end. */
export function readLocalChart(target: string, shown: string): LocalChart {
  const isArchive = target.endsWith('.tgz') && fs.existsSync(target);
  if (!isArchive && !fs.existsSync(path.join(target, 'Chart.yaml'))) {
    fail(`${shown} is not a chart: ${fs.existsSync(target) ? 'it has no Chart.yaml' : 'it does not exist'}`, {
      hint: "Give a chart's folder, such as file('chart'), or a chart's name with its repo and version.",
    });
  }
  const files = new Map<string, Buffer>();
  const add = (relative: string, above: readonly string[]): void => {
    const file = path.join(target, relative);
    if (!fs.statSync(file).isDirectory()) {
      files.set(relative, withUnixLineEnds(fs.readFileSync(file)));
      return;
    }
    const within = enterFolder(file, above, path.posix.join(shown, relative));
    for (const name of fs.readdirSync(file).sort()) if (!LITTER.has(name)) add(path.posix.join(relative, name), within);
  };
  add('', []);
  return {
    files,
    digest: sha256Hex(JSON.stringify([...files].map(([name, bytes]) => [name.normalize(), sha256Hex(bytes)]))),
  };
}

/** Helm gets this copy, so that it renders exactly what was hashed. */
export function writeLocalChart({ files }: LocalChart, folder: string): string {
  const target = path.join(folder, files.has('') ? 'chart.tgz' : 'chart');
  for (const [name, bytes] of files) {
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.writeFileSync(path.join(target, name), bytes);
  }
  return target;
}
