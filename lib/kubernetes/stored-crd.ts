import { type DataMap, isMap } from '../core/data';
import type { KubeObject } from './objects';

/** Keys for which the server keeps `false`, zero or an empty value. It drops those of all others. */
const KEPT_EMPTY = new Set(
  [
    'served storage schema openAPIV3Schema subresources status default example items not externalDocs',
    'additionalProperties additionalItems minimum maximum multipleOf minLength maxLength minItems maxItems',
    'minProperties maxProperties deprecationWarning optionalOldSelf x-kubernetes-preserve-unknown-fields',
  ].flatMap((line) => line.split(' ')),
);
/** They hold the user's data, and no part of the CRD's own structure. */
const DATA = new Set(['default', 'example', 'enum']);
/** They hold schemas under names that the user chose. */
const BY_NAME = new Set(['properties', 'patternProperties', 'definitions']);

/** A copy of a CRD whose `versions` lack the empty fields that the server does not store, such as `properties: {}`. */
export function asStoredCrd(crd: KubeObject): KubeObject {
  const { spec } = crd;
  return isMap(spec) ? { ...crd, spec: { ...spec, versions: withoutEmpty(spec.versions) } } : crd;
}

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (!isMap(value)) return value;
  const kept = Object.entries(value).filter(([key, child]) => KEPT_EMPTY.has(key) || !isEmpty(child));
  return Object.fromEntries(
    kept.map(([key, child]) => {
      if (DATA.has(key)) return [key, child];
      return [key, BY_NAME.has(key) && isMap(child) ? eachWithoutEmpty(child) : withoutEmpty(child)];
    }),
  );
}

function eachWithoutEmpty(schemas: DataMap): DataMap {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, withoutEmpty(schema)]));
}

function isEmpty(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}
