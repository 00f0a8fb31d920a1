import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath } from '../core/call-site';
import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { codeOf, fail, failOnErrors, problemsOf } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { KubeObject } from '../kubernetes/objects';
import { enterFolder, readAtMost } from './bounded-files';
import { readText } from './text';
import { indentWrappedLines } from './wrapped-lines';
import { FieldLines, readYaml, type YamlRules } from './yaml-reader';
import { resolvePlainScalar } from './yaml-scalars';

interface YamlDocument {
  readonly value: unknown;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: FieldPath): number;
}

export type ReadOptions = Pick<YamlRules, 'allowsOddSpaces'>;

/** An object of a YAML file, and its place in the file. */
export interface Manifest {
  readonly object: KubeObject;
  readonly line: number;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: FieldPath): number;
}

const REQUIRED: readonly FieldPath[] = [['apiVersion'], ['kind'], ['metadata', 'name']];
const NAMESPACE: FieldPath = ['metadata', 'namespace'];
const TYPED_TAG = /^tag:yaml\.org,2002:(?:int|float|bool|null)$/;

const KUBERNETES_RULES: YamlRules = {
  maxDepth: 200,
  maxAliasedValues: 250_000,
  hints: {
    duplicateKey: 'Keep one of the two, or put "---" between two objects.',
    aliases: 'Look for an alias inside its own anchor, or for aliases of aliases.',
  },
  readScalar({ source, tag, type }, key, report): unknown {
    if (tag === 'tag:yaml.org,2002:binary') return Buffer.from(source, 'base64').toString();
    if (tag === undefined ? type !== 'PLAIN' : !TYPED_TAG.test(tag)) return source;
    const value = resolvePlainScalar(source);
    if (Number.isNaN(value)) return report('Kubernetes has no infinity or NaN', 'Quote the value if it is text.');
    return typeof value === 'bigint' ? exactInteger(value, key) : value;
  },
};

/** An integer that a JavaScript number would change, as the API server keeps it. */
export function exactInteger(value: bigint, key: string | undefined): number | bigint {
  // CRDs give the bounds of int64 in these two fields, which are floats on the server. So is whatever int64 cannot hold.
  return key === 'maximum' || key === 'minimum' || value >= 2n ** 63n ? Number(value) : value;
}

/** Reads every document of a file as Kubernetes does. */
export function readYamlDocuments(text: string, file: string, options?: ReadOptions): YamlDocument[] {
  const read = (source: string): YamlDocument[] => {
    const lines = new FieldLines();
    const values = readYaml(source, file, { ...KUBERNETES_RULES, ...options }, lines);
    return values.map((value, index) => ({ value, lineOf: (path) => lines.get([index, ...path]) }));
  };
  const isSyntax = (thrown: unknown): boolean => problemsOf(thrown).some(({ message }) => /^not valid/.test(message));
  try {
    return read(text);
  } catch (thrown) {
    if (!isSyntax(thrown)) throw thrown;
    try {
      return read(indentWrappedLines(text));
    } catch (again) {
      // The first error is the nearer one to a quote or a bracket that was never closed.
      throw isSyntax(again) ? thrown : again;
    }
  }
}

/** Reads a file that need not hold objects, and stops at the limit. */
export function readYamlFile(target: string, file: string): YamlDocument[] {
  return readYamlDocuments(readText(readAtMost(target, MAX_MEBIBYTES) ?? tooLarge(file), file), file);
}

/** Reads the objects of a YAML or JSON file as Kubernetes does. Lists are flattened, and empty documents ignored. */
export function readManifests(text: string, file: string, options?: ReadOptions): Manifest[] {
  const problems: Problem[] = [];
  const manifests = readYamlDocuments(text, file, options).flatMap(({ value, lineOf }) =>
    value === null ? [] : manifestsOf(value, lineOf, file, problems),
  );
  failOnErrors(problems);
  return manifests;
}

/** The object that a document holds, or the items of its list. */
export function manifestsOf(value: unknown, lineOf: Manifest['lineOf'], file: string, problems: Problem[]): Manifest[] {
  if (!isMap(value)) {
    const hint = 'Write each object as a map with apiVersion, kind and metadata, with "---" between objects.';
    problems.push(error(`expected a Kubernetes object, found ${typeOf(value)}`, { file, line: lineOf([]), hint }));
    return [];
  }
  const items = value.kind === 'List' ? (value.items ?? []) : value.items;
  if (typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(items)) {
    return items.flatMap((item, at) => manifestsOf(item, (path) => lineOf(['items', at, ...path]), file, problems));
  }
  // Charts often leave `namespace:` empty, which Kubernetes takes for none.
  if (isMap(value.metadata) && (value.metadata.namespace ?? '') === '') delete value.metadata.namespace;
  for (const path of valueAt(value, NAMESPACE) === undefined ? REQUIRED : [...REQUIRED, NAMESPACE]) {
    const found = valueAt(value, path) ?? '';
    if (typeof found === 'string' && found !== '') continue;
    const field = formatPath(path);
    const [message, hint] =
      found === ''
        ? [`the object has no ${field}`, 'Give every object an apiVersion, a kind and a metadata.name.']
        : [`expected a string, found ${typeOf(found)}`, 'Put the value in quotes.'];
    problems.push(error(message, { file, line: lineOf(path), field, hint }));
  }
  return [{ object: value as KubeObject, line: lineOf([]), lineOf }];
}

/** Names the type alone, since the value may be a secret. */
function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'a list' : isMap(value) ? 'a map' : `a ${typeof value}`;
}

export interface ManifestInFile extends Manifest {
  /** As messages show it. */
  readonly file: string;
}

const MAX_MEBIBYTES = 64;
const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The folder of the kustomization that a path names, if it names one. */
export function kustomizationAt(target: string): string | undefined {
  if (KUSTOMIZATIONS.includes(path.basename(target)) && fs.existsSync(target)) return path.dirname(target);
  return KUSTOMIZATIONS.some((name) => fs.existsSync(path.join(target, name))) ? target : undefined;
}

/** Reads a path or a descriptor, and stops at the limit. */
export function readManifestFile(source: string | number, file: string, options?: ReadOptions): ManifestInFile[] {
  return readBytes(readAtMost(source, MAX_MEBIBYTES) ?? tooLarge(file), file, options);
}

export function readKustomizeOutput(bytes: Buffer, file: string): ManifestInFile[] {
  if (bytes.length > MAX_MEBIBYTES * 2 ** 20) tooLarge(file);
  return readBytes(bytes, file, { allowsOddSpaces: true });
}

function readBytes(bytes: Buffer, file: string, options?: ReadOptions): ManifestInFile[] {
  return readManifests(readText(bytes, file), file, options).map((manifest) => ({ ...manifest, file }));
}

function tooLarge(file: string): never {
  fail(`the file is larger than ${MAX_MEBIBYTES} MiB`, { file, hint: 'Split it into several files.' });
}

/** The YAML and JSON files at or under a path, by name. A kustomization is not entered: its folder is listed instead. */
export function manifestSourcesAt(target: string, root?: string, above: readonly string[] = []): string[] {
  if (!isFolder(target) || kustomizationAt(target) !== undefined) return [target];
  const file = displayPath(root, target) || '.';
  const names = namesIn(target, file);
  const trail = enterFolder(target, above, file);
  return names
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort()
    .filter((name) => /\.(ya?ml|json)$/i.test(name) || isFolder(path.join(target, name)))
    .flatMap((name) => manifestSourcesAt(path.join(target, name), root, trail));
}

function namesIn(folder: string, file: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch (thrown) {
    return fail(`the folder cannot be read: ${codeOf(thrown)}`, { file, hint: 'Check its permissions.' });
  }
}

/** A link that leads nowhere, or to itself, is not a folder. */
function isFolder(target: string): boolean {
  try {
    return fs.statSync(target).isDirectory();
  } catch (thrown) {
    // A folder that may not be searched must not pass for one with no manifests.
    return codeOf(thrown) === 'EACCES';
  }
}
