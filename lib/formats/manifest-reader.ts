import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { failOnErrors } from '../core/errors';
import { error, type Problem } from '../core/problem';
import type { KubeObject } from '../kubernetes/objects';
import { readYamlDocuments } from './yaml-documents';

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
