import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { sha256Hex } from '../core/digest';
import { stampOf } from '../core/files';
import { isLeftover } from '../output/hand-written';

/** By path from the project's root, a text that changes whenever the file does. It starts with the time of that change. */
export type Stamps = ReadonlyMap<string, string>;

/** Every file of the project but its output, its packages and its logs, and what its code imports from elsewhere. */
export function stampSources(root: string, imported: readonly string[]): Stamps {
  const stamps = new Map<string, string>();
  walkFolder(root, (file, name, stats) => {
    if (stats?.isDirectory()) return file !== 'dist' && name !== 'node_modules' && !name.startsWith('.');
    if (name === '.gitignore' || !(name.endsWith('.log') || isLeftover(name))) stamps.set(file, stampOf(stats));
    return false;
  });
  for (const file of imported) stamps.set(displayPath(root, file), stampFile(file));
  return stamps;
}

/** One stamp for all that is in a folder. It is asked for each generated file, so it makes no text of the numbers. */
export function stampWholeFolder(folder: string): string {
  const [names, numbers]: [string[], number[]] = [[], []];
  walkFolder(folder, (file, _name, stats) => {
    names.push(file);
    if (!stats?.isDirectory()) numbers.push(stats?.ctimeMs ?? 0, stats?.size ?? 0, stats?.ino ?? 0);
    return true;
  });
  return sha256Hex(Buffer.concat([Buffer.from(names.join('\0')), new Uint8Array(Float64Array.from(numbers).buffer)]));
}

export function stampFile(file: string): string {
  return stampOf(statOf(file));
}

/** The files that are new, changed or gone. */
export function changedFiles(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}

export function changedAt(stamp: string): number {
  return Number.parseFloat(stamp);
}

/** `visit` says whether to enter a folder. */
function walkFolder(top: string, visit: (file: string, name: string, stats: fs.Stats | undefined) => boolean): void {
  // Links are followed, and one may lead to a folder that holds it.
  const walk = (prefix: string, above: readonly string[]): void => {
    for (const name of namesIn(path.join(top, prefix))) {
      const file = prefix + name;
      const stats = statOf(`${top}/${file}`);
      if (!visit(file, name, stats) || !stats?.isDirectory()) continue;
      const identity = `${stats.dev} ${stats.ino}`;
      if (!above.includes(identity)) walk(`${file}/`, [...above, identity]);
    }
  };
  walk('', []);
}

// What cannot be read is reported by whatever needs it.

function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
