import * as fs from 'node:fs';
import * as path from 'node:path';
import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { displayPath } from '../core/call-site';
import { type DataMap, type FieldPath, formatPath, isMap, setOwn, valueAt } from '../core/data';
import { codeOf, FleetError, fail, failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import { quote } from '../core/text';
import type { KubeObject } from '../kubernetes/objects';
import { enterFolder, readAtMost } from './bounded-files';
import { readText } from './text';
import { Aliases, loadYaml, YamlParser } from './yaml-reader';
import { resolvePlainScalar } from './yaml-scalars';

/** An object of a YAML file, and where it stands. */
export interface Manifest {
  readonly object: KubeObject;
  readonly line: number;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: FieldPath): number;
}

const REQUIRED: readonly FieldPath[] = [['apiVersion'], ['kind'], ['metadata', 'name']];
const NAMESPACE: FieldPath = ['metadata', 'namespace'];

/** Reads the objects of a YAML or JSON file as Kubernetes does. Lists are flattened, and empty documents ignored. */
export function readManifests(text: string, file: string): Manifest[] {
  const manifests: Manifest[] = [];
  const problems: Problem[] = [];

  const collect = (value: unknown, lineOf: Manifest['lineOf']): void => {
    if (!isMap(value)) {
      const hint = 'Write each object as a map with apiVersion, kind and metadata, with "---" between objects.';
      problems.push(error(`expected a Kubernetes object, found ${typeOf(value)}`, { file, line: lineOf([]), hint }));
      return;
    }
    const items = value.kind === 'List' ? (value.items ?? []) : value.items;
    if (typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(items)) {
      for (const [index, item] of items.entries()) collect(item, (path) => lineOf(['items', index, ...path]));
      return;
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
    manifests.push({ object: value as KubeObject, line: lineOf([]), lineOf });
  };

  for (const { value, lineOf } of readYamlDocuments(text, file)) if (value !== null) collect(value, lineOf);
  failOnErrors(problems);
  return manifests;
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
export function readManifestFile(source: string | number, file: string): ManifestInFile[] {
  return readKustomizeOutput(readAtMost(source, MAX_MEBIBYTES) ?? tooLarge(file), file);
}

export function readKustomizeOutput(bytes: Buffer, file: string): ManifestInFile[] {
  if (bytes.length > MAX_MEBIBYTES * 2 ** 20) tooLarge(file);
  return readManifests(readText(bytes, file), file).map((manifest) => ({ ...manifest, file }));
}

function tooLarge(file: string): never {
  fail(`the file is larger than ${MAX_MEBIBYTES} MiB`, { file, hint: 'Split it into several files.' });
}

/** The YAML and JSON files at or under a path, by name. A kustomization is not entered: its folder stands for it. */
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

/** A link that leads nowhere, or to itself, is none. */
function isFolder(target: string): boolean {
  try {
    return fs.statSync(target).isDirectory();
  } catch (thrown) {
    // A folder that may not be searched must not pass for one with no manifests.
    return codeOf(thrown) === 'EACCES';
  }
}

/** One document of a YAML file, as plain data in which no two places share a value. */
export interface YamlDocument {
  readonly value: unknown;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: FieldPath): number;
}

const MAX_ALIASED_VALUES = 250_000;
const MAX_DEPTH = 200;
const TYPED_TAG = /^tag:yaml\.org,2002:(?:int|float|bool|null)$/;

/** Reads every document of a file as Kubernetes does, and throws a `FleetError` with the faults of all of them. */
export function readYamlDocuments(text: string, file: string): YamlDocument[] {
  const parser = new YamlParser(file, MAX_DEPTH);
  const reader = new NodeReader(parser);
  const documents: YamlDocument[] = [];
  for (const { errors, contents } of parser.documents(text)) {
    // Later errors in a document mostly follow from its first.
    if (errors[0] !== undefined) reader.problems.push(parser.syntaxProblem(errors[0]));
    else documents.push({ value: reader.readDocument(contents), lineOf: (path) => reader.lineOf(contents, path) });
  }
  failOnErrors(reader.problems);
  return documents;
}

class NodeReader {
  readonly problems: Problem[] = [];
  private readonly yaml = loadYaml();
  private readonly aliases = new Aliases(MAX_ALIASED_VALUES);

  constructor(private readonly parser: YamlParser) {}

  readDocument(root: ParsedNode | null): unknown {
    this.aliases.startDocument();
    return this.read(root, 0);
  }

  lineOf(root: ParsedNode | null, path: FieldPath): number {
    let node: ParsedNode | null | undefined = root;
    let offset = root?.range[0] ?? 0;
    for (const key of path) {
      if (this.yaml.isSeq(node)) {
        node = node.items[Number(key)] as ParsedNode | undefined;
        offset = node?.range?.[0] ?? offset;
      } else if (this.yaml.isMap(node)) {
        const pairs: YAMLMap.Parsed['items'] = (node as YAMLMap.Parsed).items;
        const pair = pairs.find((item) => (item.key as Scalar).value === String(key));
        offset = pair?.key.range[0] ?? offset;
        node = pair?.value;
      }
    }
    return this.parser.lineAt(offset);
  }

  private report(offset: number, message: string, hint: string): null {
    // What an alias repeats was reported at its anchor.
    if (!this.aliases.isOpen) this.problems.push(this.parser.problemAt(offset, message, hint));
    return null;
  }

  private read(node: ParsedNode | null, depth: number, key?: string): unknown {
    if (node === null) return null;
    const excess = depth > MAX_DEPTH ? `values are nested over ${MAX_DEPTH} levels deep` : this.aliases.visit(node);
    if (excess !== undefined) {
      const hint = 'Look for an alias inside its own anchor, or for aliases of aliases.';
      throw new FleetError([...this.problems, this.parser.problemAt(node.range[0], excess, hint)]);
    }
    if (this.yaml.isAlias(node)) {
      const value = this.aliases.follow(node, (target) => this.read(target, depth, key));
      const hint = 'Define the anchor earlier in this document, or quote a value that starts with "*".';
      return value === undefined ? this.report(node.range[0], 'an alias names no anchor', hint) : value;
    }
    if (this.yaml.isScalar(node)) return this.readScalar(node, key);
    if (this.yaml.isMap(node)) return this.readMap(node, depth);
    return node.items.map((item) => this.read(item, depth + 1));
  }

  private readScalar({ source, tag, type, range }: Scalar.Parsed, key: string | undefined): unknown {
    if (tag === 'tag:yaml.org,2002:binary') return Buffer.from(source, 'base64').toString();
    if (tag === undefined ? type !== 'PLAIN' : !TYPED_TAG.test(tag)) return source;
    const value = resolvePlainScalar(source);
    if (Number.isNaN(value)) {
      return this.report(range[0], 'Kubernetes has no infinity or NaN', 'Quote the value if it is text.');
    }
    if (typeof value !== 'bigint') return value;
    // CRDs give the bounds of int64 here, and the API server rounds these two fields likewise.
    if (key === 'maximum' || key === 'minimum') return Number(value);
    return this.report(range[0], 'an integer is too large to keep exactly', 'Quote it, or keep it below 2^53.');
  }

  private readMap(node: YAMLMap.Parsed, depth: number): DataMap {
    const map: DataMap = {};
    const inherited: DataMap[][] = [];
    for (const pair of node.items) {
      const key = this.read(pair.key, depth + 1);
      const offset = pair.key.range[0];
      if (typeof key === 'object') {
        this.report(offset, 'a key is null, a list or a map', 'Quote the key, or a value such as {{ name }}.');
        continue;
      }
      const name = String(key);
      const value = this.read(pair.value, depth + 1, name);
      if (name === '<<' && (pair.key as Scalar).type === 'PLAIN') {
        const sources = [value].flat();
        if (sources.every(isMap)) inherited.push(sources);
        else this.report(offset, 'the merge key "<<" is given no map', 'Give it a map or a list of maps.');
      } else if (Object.hasOwn(map, name)) {
        this.report(offset, `duplicate key ${quote(name)}`, 'Keep one of the two, or put "---" between two objects.');
      } else {
        setOwn(map, name, value);
      }
    }
    for (const source of inherited.flat()) {
      for (const name of Object.keys(source)) if (!Object.hasOwn(map, name)) setOwn(map, name, source[name]);
    }
    return map;
  }
}
