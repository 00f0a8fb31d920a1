import { SourceMap, type SourceMapping } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import type { OutputFile } from 'esbuild';

const PLACE = /(cdk8s-fleet-bundle-\w+):(\d+):(\d+)/g;
const bundles = new Map<string, { readonly root: string; readonly file: OutputFile; parsed?: SourceMap }>();
let installed: typeof Error.prepareStackTrace | undefined;

/**
 * Gives the script name under which a bundle's stack frames show the user's files and lines. Node's own support parses
 * every map as its script loads; this parses one when a stack is first read, which a good run never does.
 */
export function registerSourceMap(file: OutputFile, root: string): string {
  const name = `cdk8s-fleet-bundle-${Buffer.from(file.hash + root).toString('hex')}`;
  if (!bundles.has(name)) bundles.set(name, { root, file });
  if (installed === undefined || Error.prepareStackTrace !== installed) {
    // In a sandbox such as jest's, Node falls back on the main realm's formatter, which maps the tests' own frames.
    const previous =
      Error.prepareStackTrace ?? (runInThisContext('Error') as typeof Error).prepareStackTrace ?? formatStack;
    installed = (error, frames): unknown => {
      const stack: unknown = previous(error, frames);
      return typeof stack === 'string' ? mapStack(stack) : stack;
    };
    Error.prepareStackTrace = installed;
  }
  return name;
}

/** Rewrites a stack's places in bundles as places in the user's files. */
export function mapStack(stack: string): string {
  return stack.replace(PLACE, originalPlace);
}

function formatStack(error: Error, frames: NodeJS.CallSite[]): string {
  return [Error.prototype.toString.call(error), ...frames].join('\n    at ');
}

function originalPlace(place: string, name: string, line: string, column: string): string {
  const bundle = bundles.get(name);
  if (bundle === undefined) return place;
  bundle.parsed ??= new SourceMap(JSON.parse(bundle.file.text));
  const entry = bundle.parsed.findEntry(Number(line) - 1, Number(column) - 1) as SourceMapping;
  const isUsers = entry.generatedLine === Number(line) - 1 && !/^(?:package:|<stdin>)/.test(entry.originalSource);
  if (!isUsers) return place;
  const file = fileURLToPath(new URL(entry.originalSource, pathToFileURL(`${bundle.root}/`)));
  return `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
}
