import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import { differences } from './find-marked';
import { clearTextFields } from './objects';

/** A place in an instance's objects that gives a secret value away. With no object, it is the list of objects itself. */
export interface Leak {
  readonly object?: KubeObject;
  readonly path: FieldPath;
}

const DIGEST = /^[\da-f]{16,}$/;
/** A shorter text, such as `postgres`, may be both a weak password and a part of an image's name. */
const SHORTEST_DISTINCTIVE = 12;

/**
 * Where objects differ from those that were rendered with other secret values, apart from the data of Secrets. Whether
 * a Secret may be in clear text is a check of its own. With `allowsDigests`, an annotation may hold a digest if a Secret
 * changed too: charts restart their pods that way, and it tells no more than the Secret beside it.
 */
export function leaksBetween(
  real: readonly KubeObject[],
  other: readonly KubeObject[],
  allowsDigests: boolean,
): Leak[] {
  if (real.length !== other.length) return [{ path: [] }];
  const changes = real.flatMap((object, index) =>
    differences(object, other[index]).map((path) => ({ object, path, twin: other[index] })),
  );
  const leaks = changes.filter((change) => !isSecretData(change));
  if (!allowsDigests || leaks.length === changes.length) return leaks;
  return leaks.filter(({ object, twin, path }) => {
    const [a, b] = [valueAt(object, path), valueAt(twin, path)].map(String) as [string, string];
    // A value that is only written in hex grows with a longer stand-in.
    return !(path.at(-2) === 'annotations' && a.length === b.length && DIGEST.test(a) && DIGEST.test(b));
  });
}

/**
 * Where objects hold one of the texts whole. Code that keeps a value from an earlier render never sees the stand-in,
 * and neither does a patch that repeats the value.
 */
export function copiesIn(objects: readonly KubeObject[], texts: readonly string[]): Leak[] {
  const distinctive = texts.filter((text) => text.length >= SHORTEST_DISTINCTIVE);
  if (distinctive.length === 0) return [];
  const holds = (value: unknown): boolean =>
    typeof value === 'string' && distinctive.some((one) => value.includes(one));
  const pathsIn = (value: unknown, path: FieldPath): FieldPath[] => {
    if (Array.isArray(value)) return value.flatMap((item, index) => pathsIn(item, [...path, index]));
    if (!isMap(value)) return holds(value) ? [path] : [];
    return Object.keys(value).flatMap((key) => (holds(key) ? [path] : pathsIn(value[key], [...path, key])));
  };
  return objects
    .flatMap((object) => pathsIn(object, []).map((path) => ({ object, path })))
    .filter((leak) => !isSecretData(leak));
}

/** Leaves out repeats, and the places inside another, whose paths may hold a key that was made from a secret. */
export function outermostLeaks(leaks: readonly Leak[]): Leak[] {
  const kept = new Map<KubeObject | undefined, Map<string, Leak>>();
  for (const leak of leaks.toSorted((a, b) => a.path.length - b.path.length)) {
    const ofObject = kept.get(leak.object) ?? new Map<string, Leak>();
    kept.set(leak.object, ofObject);
    const isInside = [...leak.path, ''].some((_key, depth) => ofObject.has(formatPath(leak.path.slice(0, depth))));
    if (!isInside) ofObject.set(formatPath(leak.path), leak);
  }
  return [...kept.values()].flatMap((ofObject) => [...ofObject.values()]);
}

function isSecretData({ object, path }: Required<Leak>): boolean {
  return (path[0] === 'data' || path[0] === 'stringData') && clearTextFields(object).length > 0;
}
