import * as fs from 'node:fs';
import { isBuiltin } from 'node:module';
import * as path from 'node:path';
import type { BuildFailure, Loader, Message, OnLoadResult, Plugin } from 'esbuild';
import { displayPath } from '../../../core/call-site';
import { FleetError } from '../../../core/errors';
import type { Problem } from '../../../core/problem';
import { withoutBom } from '../../../formats/text';
import { OWN_PLACE, toProblem } from '../../../project/loader/load-module';
import { PLACE } from '../../../resolve/releases/format';
import { packageOf, SHARED_PACKAGES } from '../../../resolve/releases/package-versions';
import { isInstalled, type OtherFolder, otherFolderOf, usesThisLibrary } from './other-folders';

interface Bundle {
  readonly code: string;
  /** The real paths of the files in it. */
  readonly inputs: readonly string[];
  readonly packages: readonly string[];
  /** The folders beside the template's own that the code may read. */
  readonly folders: readonly OtherFolder[];
}

const BANNER = `// A frozen release, made by "cdk8s-fleet release". Its digest is checked, so do not edit it.
// biome-ignore-all format: frozen
// biome-ignore-all lint: frozen
// biome-ignore-all assist: frozen
/* eslint-disable */
// @ts-nocheck
"use strict";
`;
const ASKING = 'asking';

/** Joins a template's entry, its local imports and its packages of templates into one readable CommonJS file. Both paths are real ones. */
export async function bundleTemplate(root: string, entry: string): Promise<Bundle> {
  const esbuild = require('esbuild') as typeof import('esbuild');
  const packages = new Set<string>();
  const home = path.dirname(entry);
  /** The files that ask where they are. */
  const readers: string[] = [];
  try {
    const { outputFiles, metafile } = await esbuild.build({
      entryPoints: [entry],
      absWorkingDir: root,
      write: false,
      bundle: true,
      metafile: true,
      format: 'cjs',
      platform: 'node',
      target: 'node20',
      charset: 'utf8',
      conditions: [],
      define: OWN_PLACE,
      keepNames: true,
      ignoreAnnotations: true,
      logLevel: 'silent',
      plugins: [keepPackagesOut(home, packages), frozenPlaces(root, home, readers)],
    });
    const inputs = Object.keys(metafile.inputs).map((file) => path.resolve(root, file.replace(/ with \{.*\}$/, '')));
    const code = withoutProjectType(outputFiles[0]?.text ?? '');
    // An included template reads its folder with `file()`. One that is imported only for `ref` or the fleet view does not.
    const included = /\binclude\b/.test(code) ? inputs.filter((file) => !isInstalled(file)) : [];
    const others = [...readers, ...included].flatMap((file) => otherFolderOf(root, home, file) ?? []);
    const folders = [...new Map(others.map((one) => [one.frozen, one])).values()];
    return { code: BANNER + code, inputs, packages: [...packages], folders };
  } catch (thrown) {
    const { errors } = thrown as Partial<BuildFailure>;
    throw errors === undefined ? thrown : new FleetError(errors.map(explain));
  }
}

function explain(message: Message): Problem {
  const problem = toProblem(message);
  if (typeof message.detail === 'string') return { ...problem, hint: message.detail };
  if (!/top-level await/i.test(message.text)) return problem;
  const hint = 'Use a synchronous call such as readFileSync, or pass the result in as a value.';
  return { ...problem, message: 'a release is loaded synchronously, so it cannot hold a top-level await', hint };
}

/** Removes the traces of `"type"` in package.json and `strict` in tsconfig.json, so that they do not change the digest. `"type"` stays where a default import needs it. */
function withoutProjectType(code: string): string {
  return code
    .replace(/^"use strict";\n/, '')
    .replace(/^( {2}"[^"\n]+"\(.*\) \{\n) {4}"use strict";\n/gm, '$1')
    .replace(/^( *(?:var )?([\w$]+) = __toESM\(require\("[^"]+"\)), 1\);$/gm, (line, start: string, name: string) =>
      code.includes(`${name}.default`) ? line : `${start});`,
    );
}

function keepPackagesOut(home: string, packages: Set<string>): Plugin {
  return {
    name: 'keep-packages-out',
    setup(build): void {
      build.onResolve({ filter: /^[^.]/ }, async ({ path: name, importer, kind, resolveDir, pluginData }) => {
        if (pluginData === ASKING || path.isAbsolute(name) || isBuiltin(name)) return undefined;
        if (!SHARED_PACKAGES.includes(packageOf(name))) {
          // What lies outside node_modules is the user's own source: a tsconfig path, or a workspace.
          const found = await build.resolve(name, { importer, kind, resolveDir, pluginData: ASKING });
          if (!isInstalled(found.path) || usesThisLibrary(found.path)) return undefined;
          if (isInstalled(importer)) {
            // A release finds packages from the template's folder, where another package's dependency may not be.
            const fromHome = await build.resolve(name, { kind, resolveDir: home, pluginData: ASKING });
            if (fromHome.path !== found.path) return undefined;
          }
        }
        packages.add(packageOf(name));
        return { path: name, external: true };
      });
    },
  };
}

function frozenPlaces(root: string, home: string, readers: string[]): Plugin {
  return {
    name: 'frozen-places',
    setup(build): void {
      build.onLoad({ filter: /\.[cm]?[jt]s$/, namespace: 'file' }, async ({ path: file }): Promise<OnLoadResult> => {
        const text = fs.readFileSync(file, 'utf8');
        const contents = withoutBom(text).replace(/^#!/, '//').replaceAll('\r\n', '\n');
        const loader = file.slice(-2) as Loader;
        const name = Object.keys(OWN_PLACE).find((one) => contents.includes(one));
        if (name === undefined) return { contents, loader };
        // The name may only be in a comment or a string.
        const { code } = await build.esbuild.transform(contents, { loader, define: OWN_PLACE });
        if (!code.includes('__fleetFile')) return { contents, loader };
        const other = otherFolderOf(root, home, file);
        if (other || file.startsWith(home + path.sep)) {
          readers.push(file);
          const place = other ? `${other.frozen}/${displayPath(other.real, file)}` : displayPath(home, file);
          const declaration = `var __fleetFile = ${PLACE}(${JSON.stringify(place)});`;
          return { contents: declaration + contents, loader };
        }
        const folder = displayPath(root, home);
        const problem = {
          text: `this file uses ${name} and lies outside ${folder}/, so what it reads cannot be frozen`,
          location: { file, line: contents.slice(0, contents.indexOf(name)).split('\n').length },
          detail: `Move or link what it reads into ${folder}/, and have the template pass it the path from file().`,
        };
        return { errors: [problem] };
      });
    },
  };
}
