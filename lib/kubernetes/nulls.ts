import { type DataMap, isMap, setOwn, valueAt } from '../core/data';
import { groupOf, type KubeObject } from './objects';
import { type CrdSchema, schemaAt } from './validation/custom/crd-schema';
import { builtInType, metadataType, NEWEST_MINOR, type Type } from './validation/schema/types';

// A chart prints a null wherever a value is unset. Helm and kubectl get by with that, and the engines do not.

/** Puts an empty text for each null in a map of texts, such as labels or a ConfigMap's data, as the server does. */
export function fillNullTexts(object: KubeObject): void {
  const type = builtInType(object.apiVersion, object.kind, NEWEST_MINOR);
  if (type === undefined) fill(object.metadata, metadataType(NEWEST_MINOR));
  else fill(object, type);
}

function fill(data: unknown, type: Type | undefined): void {
  if (type === undefined || typeof data !== 'object' || data === null) return;
  const holdsTexts = type.form === 'map' && (type.item?.form === 'string' || type.item?.form === 'bytes');
  for (const [key, value] of Object.entries(data)) {
    if (value === null && holdsTexts) setOwn(data as DataMap, key, '');
    else fill(value, type.at(key));
  }
}

/** Removes the null fields of a custom resource that its CRD has no place for, as the server does on a create. */
export function dropNullFields(object: KubeObject, crd: KubeObject): void {
  const versions = [valueAt(crd, ['spec', 'versions'])].flat();
  const version = versions.find(
    (one) => `${groupOf(object.apiVersion)}/${valueAt(one, ['name'])}` === object.apiVersion,
  );
  drop(object, valueAt(version, ['schema', 'openAPIV3Schema']) as CrdSchema | undefined);
}

function drop(data: unknown, schema: CrdSchema | undefined): void {
  if (!isMap(schema as unknown) || schema === undefined) return;
  if (Array.isArray(data)) for (const item of data) drop(item, schema.items);
  if (!isMap(data)) return;
  for (const [key, value] of Object.entries(data)) {
    const child = schemaAt(schema, key);
    if (value === null && child && !child.nullable) delete data[key];
    else drop(value, child);
  }
}
