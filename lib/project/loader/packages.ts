import * as fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import * as path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { OnResolveArgs, OnResolveResult, Plugin } from 'esbuild';
import type { DataMap } from '../../core/data';
import { readText } from '../../formats/text';
import { packageOf, SHARED_PACKAGES } from '../../resolve/releases/package-versions';
import { tryResolve } from '../../resolve/releases/run-bundle';

/** The name by which a bundle reaches the functions that give it its packages. */
export const PACKAGES = '__fleetPackages';

const NAMESPACE = 'package';

/** Keeps installed packages out of a bundle: each becomes a shim that calls a function added to `loaders`. */
export function externalPackages(loaders: (() => unknown)[]): Plugin {
  const shims = new Map<string, string>();
  const call = (load: () => unknown): string => `${PACKAGES}[${loaders.push(load) - 1}]()`;

  function required(id: string, load: () => unknown): OnResolveResult {
    if (!shims.has(id)) shims.set(id, `module.exports = ${call(load)};`);
    return { path: id, namespace: NAMESPACE };
  }

  async function imported(file: string): Promise<OnResolveResult> {
    const id = pathToFileURL(file).href;
    const exports = (await import(id)) as DataMap;
    const names = Object.keys(exports).map((name) => JSON.stringify(name));
    const lines = names.map((name, at) => `const x${at} = all[${name}]; export { x${at} as ${name} };`);
    shims.set(id, [`const all = ${call(() => exports)};`, ...lines].join('\n'));
    return { path: id, namespace: NAMESPACE };
  }

  return {
    name: 'external-packages',
    setup(build): void {
      async function resolve(args: OnResolveArgs): Promise<OnResolveResult | undefined> {
        const { path: name, importer, kind, resolveDir } = args;
        if (args.pluginData === NAMESPACE || path.isAbsolute(name)) return undefined;
        if (isBuiltin(name)) return required(name, () => require(name));
        const theirs = createRequire(importer);
        const file = tryResolve(theirs, name);
        if (SHARED_PACKAGES.includes(packageOf(name))) {
          if (file !== undefined) return required(file, () => theirs(name));
          return tryResolve(require, ownName(name)) === undefined ? undefined : required(name, () => requireOwn(name));
        }
        // What lies outside node_modules is the user's own source: a tsconfig path, or a workspace.
        const found = await build.resolve(name, { importer, kind, resolveDir, pluginData: NAMESPACE });
        if (!(found.path || file)?.split(path.sep).includes('node_modules')) return undefined;
        const wantsImport = file === undefined || isEsModule(file) || isEsModule(importer);
        if (kind !== 'require-call' && wantsImport && isEsModule(found.path)) return imported(found.path);
        const target = file ?? found.path;
        return required(target, () => theirs(target));
      }
      build.onResolve({ filter: /^[^.]/ }, resolve);
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path: id }) => ({ contents: shims.get(id) }));
    },
  };
}

/** The file or the name of the package that one of a bundle's inputs stands for, if it is a shim. */
export function packageFileOf(input: string): string | undefined {
  if (!input.startsWith(`${NAMESPACE}:`)) return undefined;
  const id = input.slice(NAMESPACE.length + 1);
  return id.startsWith('file:') ? fileURLToPath(id) : id;
}

/** This installation's copy of a shared package. */
export function requireOwn(name: string): unknown {
  return require(ownName(name));
}

function ownName(name: string): string {
  return name === 'cdk8s-fleet' ? '../../index' : name;
}

function isEsModule(file: string): boolean {
  if (!/\.[jt]s$/.test(file)) return /\.m[jt]s$/.test(file);
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = path.join(folder, 'package.json');
    if (fs.existsSync(manifest)) return JSON.parse(readText(fs.readFileSync(manifest), manifest)).type === 'module';
  }
  return false;
}
