import * as fs from 'node:fs';
import * as path from 'node:path';

const ENTRIES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `clusters/index.${extension}`);

/** The nearest folder at or above `cwd` that has a `clusters/index.ts`, and that file. */
export function findProject(cwd: string): { root: string; entry: string } | undefined {
  if (!fs.existsSync(cwd)) return undefined;
  for (let root = fs.realpathSync(cwd); ; root = path.dirname(root)) {
    const entry = ENTRIES.map((name) => path.join(root, name)).find((file) => fs.existsSync(file));
    if (entry !== undefined) return { root, entry };
    if (root === path.dirname(root)) return undefined;
  }
}
