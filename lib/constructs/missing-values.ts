import type { ApiObject } from 'cdk8s';
import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { fail } from '../core/errors';
import { type KubeObject, objectName } from '../kubernetes/objects';

/** On an object, it says that `undefined` is meant: as a word in its text, or as a host or label that is left out. */
export const ALLOW_UNDEFINED = 'checks.cdk8s-fleet/allow-undefined';

/** The kinds in which a field that is left out lets more traffic in, and what leaving out each field does. */
const WIDENING = new Map<string, (path: FieldPath) => string | undefined>([
  ['Ingress', (path) => (path.at(-1) === 'host' ? 'the rule would match every host' : undefined)],
  ['NetworkPolicy', (path) => (path.at(-2) === 'matchLabels' ? 'the selector would pick more' : undefined)],
]);

export function allowsUndefined({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[ALLOW_UNDEFINED] === 'true';
}

/** cdk8s drops a key whose value is `undefined`, so only the props show that it was meant to have one. */
export function refuseMissingValues(apiObject: ApiObject, finished: KubeObject): void {
  const effectOf = WIDENING.get(finished.kind);
  if (effectOf === undefined || allowsUndefined(finished)) return;
  const { props } = apiObject as unknown as { props?: { spec?: unknown } };
  for (const path of undefinedPaths(props?.spec, ['spec'])) {
    const effect = effectOf(path);
    // A patch may have given the value, or removed the rule.
    if (effect === undefined || valueAt(finished, path) !== undefined) continue;
    if (valueAt(finished, path.slice(0, Math.max(path.findLastIndex(Number.isInteger), 0) + 1)) === undefined) continue;
    fail(`is undefined, so ${effect}`, {
      object: objectName(finished),
      field: formatPath(path),
      hint: `Give the label or value that it is read from. If this is meant, leave the key out, or add the annotation ${ALLOW_UNDEFINED}: "true".`,
    });
  }
}

function undefinedPaths(value: unknown, path: FieldPath): FieldPath[] {
  if (value === undefined) return [path];
  const entries = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) => undefinedPaths(item, [...path, key]));
}
