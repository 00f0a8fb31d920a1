// It runs before anything else is loaded, so it imports only from Node.
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import Module, { createRequire } from 'node:module';
import * as path from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { Script } from 'node:vm';

const LIBRARY = path.dirname(__dirname) + path.sep;
const PACKAGES = `${path.sep}node_modules${path.sep}`;
/** Among the code that it holds, so that whoever can write it could change that code anyway. */
const CACHE_FILE = path.join(LIBRARY, '.cache', `${process.version}-${process.arch}`);
const DIGEST_BYTES = 32;
/** Only Node's own compiler gives `import()` to a module and to the code that it evaluates, or takes a `#!` line. */
const NEEDS_NODE = /\b(?:import|eval|Function)\s*\(|^#!/;

/** A module of this library or of an installed package, as an earlier run left it. */
interface Compiled {
  readonly stamp: string;
  /** The files that its relative `require` calls led to. */
  readonly resolved: Map<string, string>;
  code: Uint8Array | undefined;
}

interface Lookup {
  readonly paths?: readonly string[];
}

/** The two methods of Node's loader that tools such as ts-node and Yarn replace too. */
interface Loader {
  _resolveFilename(request: string, parent: Module | null | undefined, isMain: boolean, options?: Lookup): string;
  prototype: { _compile(this: Module, source: string, file: string, format?: string): unknown };
}

/**
 * Keeps V8's compiled code of the modules that this process loads, and where each was found. Finding and compiling
 * them is most of a small fleet's synth. A module whose file has changed is compiled again.
 */
export function cacheModules(): void {
  const loader = Module as unknown as Loader;
  const { _resolveFilename: resolve } = loader;
  const { _compile: compile } = loader.prototype;
  const cache = readCache();
  const loaded = new Map<string, { readonly compiled: Compiled; readonly script: Script }>();
  let isOutdated = false;

  loader._resolveFilename = function (request, parent, isMain, options): string {
    const isPlain = request.startsWith('.') && !options?.paths;
    const known = isPlain ? loaded.get(parent?.filename ?? '')?.compiled.resolved : undefined;
    const earlier = known?.get(request);
    if (earlier !== undefined && (earlier in require.cache || fs.existsSync(earlier))) return earlier;
    const file = resolve.call(this, request, parent, isMain, options);
    known?.set(request, file);
    return file;
  };

  loader.prototype._compile = function (source, file, format): unknown {
    const isInstalled = file.startsWith(LIBRARY) || file.includes(PACKAGES);
    const isPlain = (format ?? 'commonjs') === 'commonjs' && !NEEDS_NODE.test(source);
    if (!isInstalled || !isPlain) return compile.call(this, source, file, format);
    const stamp = hash('sha1', source);
    const earlier = cache.get(file);
    const compiled = earlier?.stamp === stamp ? earlier : { stamp, resolved: new Map(), code: undefined };
    let script: Script;
    try {
      script = new Script(Module.wrap(source), { filename: file, cachedData: compiled.code });
    } catch {
      // Node may yet find that it is an ES module.
      return compile.call(this, source, file, format);
    }
    isOutdated ||= script.cachedDataRejected !== false;
    loaded.set(file, { compiled, script });
    const own = Object.assign((id: string): unknown => this.require(id), createRequire(file));
    return script.runInThisContext().call(this.exports, this.exports, own, this, file, path.dirname(file));
  };

  // At the end, when the code includes every function that has run.
  process.once('exit', () => {
    if (!isOutdated) return;
    for (const [file, { compiled, script }] of loaded)
      cache.set(file, { ...compiled, code: script.createCachedData() });
    writeCache(new Map([...cache].filter(([file]) => fs.existsSync(file))));
  });
}

function readCache(): Map<string, Compiled> {
  try {
    const bytes = fs.readFileSync(CACHE_FILE);
    const content = bytes.subarray(DIGEST_BYTES);
    // V8 runs damaged code without noticing.
    if (hash('sha256', content, 'buffer').equals(bytes.subarray(0, DIGEST_BYTES))) return deserialize(content);
  } catch {
    // There is none before the first run.
  }
  return new Map();
}

function writeCache(cache: ReadonlyMap<string, Compiled>): void {
  const content = serialize(cache);
  try {
    fs.mkdirSync(path.dirname(CACHE_FILE), { recursive: true });
    fs.writeFileSync(CACHE_FILE, Buffer.concat([hash('sha256', content, 'buffer'), content]));
  } catch {
    // An installation that is read-only works without it.
  }
}
