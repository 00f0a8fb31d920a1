import { createRequire } from 'node:module';
import * as path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { DataMap } from '../../core/data';
import { PLACE } from './format';
import { packageOf, SHARED_PACKAGES } from './package-versions';

interface BundlePlaces {
  /** The bundle's path in stack traces. */
  readonly file: string;
  /** The template's working copy, from which packages are found. */
  readonly home: string;
  /** The release's `files/`. */
  readonly files: string;
}

/** Runs a release's code without any module cache, and gives its exports. */
export function runBundle(code: string, places: BundlePlaces, requireOwn?: (name: string) => unknown): DataMap {
  const theirs = createRequire(path.join(places.home, 'index.ts'));
  const module = { exports: {} };
  const scope = {
    module,
    exports: module.exports,
    require: (name: string): unknown => {
      // A path that is worked out at run time was not bundled, and must not lead to the working copy.
      if (name.startsWith('.')) return theirs(path.join(places.files, name));
      const isOurs = SHARED_PACKAGES.includes(packageOf(name)) && tryResolve(theirs, name) === undefined;
      return isOurs && requireOwn ? requireOwn(name) : theirs(name);
    },
    [PLACE]: (source: string): DataMap => describeFile(path.join(places.files, source), theirs),
  };
  const url = pathToFileURL(places.file).href.replaceAll("'", '%27');
  // biome-ignore lint/security/noGlobalEval: unlike node:vm, it stays in the caller's realm, such as jest's.
  const run = globalThis.eval(`(function (${Object.keys(scope).join(', ')}) { ${code}\n})\n//# sourceURL=${url}`);
  run(...Object.values(scope));
  return module.exports;
}

/** Replaces a bundled source's `import.meta`, `__dirname`, `__filename` and `require.resolve`. */
export function describeFile(filename: string, packages?: NodeJS.Require): DataMap {
  const requireResolve = (name: string): string =>
    ((name.startsWith('.') ? undefined : packages) ?? createRequire(filename)).resolve(name);
  return {
    filename,
    dirname: path.dirname(filename),
    url: pathToFileURL(filename).href,
    requireResolve,
    resolve: (name: string): string =>
      name.startsWith('.') ? new URL(name, pathToFileURL(filename)).href : pathToFileURL(requireResolve(name)).href,
  };
}

export function tryResolve(from: NodeJS.Require, name: string): string | undefined {
  try {
    return from.resolve(name);
  } catch {
    return undefined;
  }
}
