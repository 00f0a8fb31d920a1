import { type FieldPath, isMap, valueAt } from '../core/data';
import { sha256 } from '../core/digest';
import type { KubeObject } from './objects';

/** An object has an annotation under this prefix for each field that a controller owns. Its value is a JSON pointer. */
const PREFIX = 'owned-elsewhere.cdk8s-fleet/';
const LONGEST_NAME = 63;

export const REPLICAS = '/spec/replicas';

/** Each field has a key of its own, since a selector can ask for a key, and not for a value with a `/` in it. */
export function ownedAnnotation(pointer: string): string {
  const isPlain = /^(?:\/[A-Za-z0-9]+)+$/.test(pointer) && pointer.length <= LONGEST_NAME;
  const name = isPlain ? pointer.slice(1).replaceAll('/', '.') : `field-${sha256(pointer).toString('hex', 0, 6)}`;
  return PREFIX + name;
}

/** An object's annotations that leave a field to a controller. */
export function ownedFieldsOf({ metadata: { annotations } }: KubeObject): [annotation: string, pointer: string][] {
  const found: [string, string][] = [];
  for (const key in annotations) if (key.startsWith(PREFIX)) found.push([key, String(annotations[key])]);
  return found;
}

export function isOwnedElsewhere({ metadata }: KubeObject, pointer: string): boolean {
  return metadata.annotations?.[ownedAnnotation(pointer)] === pointer;
}

/** The path that a JSON pointer names in an object, or nothing if the object has no value there. */
export function pathAt(object: KubeObject, pointer: string): FieldPath | undefined {
  const path: (string | number)[] = [];
  let value: unknown = object;
  for (const part of pointer.split('/').slice(1)) {
    const isIndex = Array.isArray(value) && /^(?:0|[1-9]\d*)$/.test(part);
    if (!isIndex && !isMap(value)) return undefined;
    const key = isIndex ? Number(part) : part.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(key);
    value = valueAt(value, [key]);
  }
  return value === undefined || value === null ? undefined : path;
}

/** Why no object can leave this field to a controller, if none can. */
export function pointerProblem(pointer: unknown): { readonly message: string; readonly hint: string } | undefined {
  if (typeof pointer !== 'string' || !/^\/./.test(pointer) || /~(?![01])/.test(pointer)) {
    const hint = 'Write it as /spec/replicas, with "~1" for a "/" and "~0" for a "~" inside a key.';
    return { message: 'this is not a JSON pointer to a field', hint };
  }
  const isOwnKey = /^\/metadata\/(?:labels|annotations)\/(?![^/]*cdk8s-fleet~1)./.test(pointer);
  if (isOwnKey || !/^\/(?:apiVersion|kind|metadata)(?:\/|$)/.test(pointer)) return undefined;
  return {
    message: 'the engine and the fleet need this field to find the object',
    hint: 'In metadata, name one label or annotation of your own.',
  };
}
