import * as path from 'node:path';
import type { Plugin } from 'esbuild';

/** The text of files that are not on disk yet, or not with this text, by absolute path. */
export type UnsavedFiles = ReadonlyMap<string, string>;

/** Lets a relative import find a TypeScript file that is only in memory. */
export function unsavedModules(unsaved: UnsavedFiles): Plugin {
  return {
    name: 'unsaved-modules',
    setup(build): void {
      if (unsaved.size === 0) return;
      build.onResolve({ filter: /^\./ }, ({ path: name, resolveDir }) => {
        const stem = path.resolve(resolveDir, name).replace(/\.[jt]s$/, '');
        const file = [`${stem}.ts`, path.join(stem, 'index.ts')].find((one) => unsaved.has(one));
        return file === undefined ? undefined : { path: file };
      });
    },
  };
}
