import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as path from 'node:path';
import type { BuildFailure, Loader, Message, OutputFile, Plugin } from 'esbuild';
import type { DataMap } from '../../core/data';
import { FleetError } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { noReads, notingReads, type Reads } from '../../exec/read-log';
import { withoutBom } from '../../formats/text';
import { describeFile } from '../../resolve/releases/run-bundle';
import { externalPackages, PACKAGES, packageFileOf } from './packages';
import { registerSourceMap } from './stack-traces';

/** The text of files that are not on disk yet, or not with this text, by absolute path. */
export type UnsavedFiles = ReadonlyMap<string, string>;

/** Redirects the names by which a file finds its own path, which would otherwise give the bundle's. */
export const OWN_PLACE = {
  __dirname: '__fleetFile.dirname',
  __filename: '__fleetFile.filename',
  'import.meta': '__fleetFile',
  'require.resolve': '__fleetFile.requireResolve',
};

interface LoadedModule {
  readonly exports: DataMap;
  /** The absolute paths of all that it imports, and those of them that are the main files of packages. */
  readonly files: readonly string[];
  readonly packages: readonly string[];
  readonly reads: Reads;
}

interface Bundle {
  readonly sourceMap: OutputFile;
  readonly code: OutputFile;
  /** Paths from the root, or `<namespace>:<path>` for what a plugin gave. */
  readonly inputs: readonly string[];
}

/**
 * Runs a TypeScript or JavaScript file and gives its exports. It and its local imports are bundled and run in memory,
 * so nothing is written and no module cache holds an old version.
 */
export async function loadModule(
  entry: string,
  root: string,
  unsaved: UnsavedFiles = new Map(),
): Promise<LoadedModule> {
  const packages: (() => unknown)[] = [];
  const plugins = [externalPackages(packages), ownSources(unsaved)];
  const { sourceMap, code, inputs } = await bundle(entry, root, plugins);
  let exported: DataMap | undefined;
  const scope = {
    [PACKAGES]: packages,
    __fleetDescribe: describeFile,
    __fleetExport: (exports: DataMap): void => {
      exported = exports;
    },
    require: createRequire(entry),
    module: {},
  };
  // The wrapper shares the first line with the banner, so the source map's lines stay right.
  const script = `(async function (${Object.keys(scope).join(', ')}) { 'use strict'; ${code.text}\n})`;
  // biome-ignore lint/security/noGlobalEval: unlike node:vm, it stays in the caller's realm, such as jest's.
  const run = globalThis.eval(`${script}\n//# sourceURL=${registerSourceMap(sourceMap, root)}`);
  const reads = noReads();
  const running = notingReads(reads, () => run(...Object.values(scope)));
  // Code that waits may be asking a server, and what it reads afterwards is not noted.
  if (exported === undefined) reads.isComplete = false;
  await running;
  const own = inputs.filter((input) => input !== '<stdin>' && packageFileOf(input) === undefined);
  const installed = inputs.flatMap((input) => packageFileOf(input) ?? []).filter((file) => path.isAbsolute(file));
  const files = [...own.map((input) => path.resolve(root, input)), ...installed];
  return { exports: exported ?? {}, files, packages: installed, reads };
}

async function bundle(entry: string, root: string, plugins: Plugin[]): Promise<Bundle> {
  const esbuild = require('esbuild') as typeof import('esbuild');
  try {
    const { outputFiles, metafile } = await esbuild.build({
      stdin: { contents: `import * as all from ${JSON.stringify(entry)}; __fleetExport(all);`, resolveDir: root },
      absWorkingDir: root,
      outfile: 'bundle.js',
      write: false,
      metafile: true,
      bundle: true,
      // Only this format allows top-level await. With every package behind a shim, no import statement is left.
      format: 'esm',
      platform: 'node',
      target: `node${process.versions.node}`,
      conditions: [],
      banner: { js: '// bundle' },
      define: OWN_PLACE,
      keepNames: true,
      ignoreAnnotations: true,
      sourcemap: 'external',
      sourcesContent: false,
      logLevel: 'silent',
      logOverride: { 'duplicate-object-key': 'error' },
      plugins,
    });
    const output = (extension: string): OutputFile =>
      outputFiles.find((file) => file.path.endsWith(extension)) as OutputFile;
    return { sourceMap: output('.js.map'), code: output('.js'), inputs: Object.keys(metafile.inputs) };
  } catch (thrown) {
    const { errors } = thrown as Partial<BuildFailure>;
    throw errors === undefined ? thrown : new FleetError(errors.map(toProblem));
  }
}

export function toProblem({ text, location }: Message): Problem {
  const hint = text.startsWith('Could not resolve')
    ? 'Correct the path, or install the package if it is one.'
    : location?.suggestion && `Did you mean "${location.suggestion}"?`;
  return error(text.charAt(0).toLowerCase() + text.slice(1), {
    ...(location && { file: location.file, line: location.line }),
    ...(hint && { hint }),
  });
}

/** Reads unsaved files from memory, and tells each file that asks for its own path where it is. */
function ownSources(unsaved: UnsavedFiles): Plugin {
  return {
    name: 'own-sources',
    setup(build): void {
      build.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: 'file' }, ({ path: file }) => {
        const text = unsaved.get(file) ?? readFileSync(file, 'utf8');
        if (!unsaved.has(file) && !Object.keys(OWN_PLACE).some((name) => text.includes(name))) return undefined;
        const declaration = `var __fleetFile = __fleetDescribe(${JSON.stringify(file)});`;
        return { contents: declaration + withoutBom(text).replace(/^#!/, '//'), loader: file.slice(-2) as Loader };
      });
      if (unsaved.size === 0) return;
      build.onResolve({ filter: /^\./ }, ({ path: name, resolveDir }) => {
        const stem = path.resolve(resolveDir, name).replace(/\.[jt]s$/, '');
        const file = [`${stem}.ts`, path.join(stem, 'index.ts')].find((one) => unsaved.has(one));
        return file === undefined ? undefined : { path: file };
      });
    },
  };
}
