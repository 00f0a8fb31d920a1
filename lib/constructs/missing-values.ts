import type { ApiObject } from 'cdk8s';
import { type FieldPath, formatPath, isMap, valueAt } from '../core/data';
import { error, type Problem } from '../core/problem';
import { type KubeObject, objectName } from '../kubernetes/objects';

/** On an object, it says that `undefined` is meant: as a word in its text, or as a host or label that is left out. */
export const ALLOW_UNDEFINED = 'checks.cdk8s-fleet/allow-undefined';

type Effect = (path: FieldPath) => string | undefined;

const everyHost =
  (key: string, what: string): Effect =>
  (path) =>
    path.at(-1) === key ? `the ${what} would match every host` : undefined;

const widerSelector =
  (key: string): Effect =>
  (path) =>
    path.at(-2) === key ? 'the selector would pick more' : undefined;

/** The kinds in which a field that is left out lets more traffic in, and what leaving out each field does. */
const WIDENING = new Map<string, Effect>([
  ['Ingress', everyHost('host', 'rule')],
  ['Gateway', (path) => (path.length === 4 ? everyHost('hostname', 'listener')(path) : undefined)],
  ['HTTPRoute', everyHost('hostnames', 'route')],
  ['GRPCRoute', everyHost('hostnames', 'route')],
  ['TLSRoute', everyHost('hostnames', 'route')],
  ['NetworkPolicy', widerSelector('matchLabels')],
  ['Service', widerSelector('selector')],
]);

export function allowsUndefined({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[ALLOW_UNDEFINED] === 'true';
}

/** The same finding in a release that was frozen before it was an error. */
export function asWarning(problem: Problem): Problem {
  return { ...problem, severity: 'warning', hint: `${problem.hint} From the next release on, this is an error.` };
}

/** cdk8s drops a key whose value is `undefined`, so only the props show that it was meant to have one. */
export function missingValueIn(apiObject: ApiObject, finished: KubeObject): Problem | undefined {
  const effectOf = WIDENING.get(finished.kind);
  if (effectOf === undefined || allowsUndefined(finished)) return undefined;
  const { props } = apiObject as unknown as { props?: { spec?: unknown } };
  // Nearly every instance has a Service, so only its selector is walked.
  const top = finished.kind === 'Service' ? ['spec', 'selector'] : ['spec'];
  for (const path of undefinedPaths(valueAt(props, top), top)) {
    const effect = effectOf(path);
    // A patch may have given the value, or removed the rule.
    if (effect === undefined || valueAt(finished, path) !== undefined) continue;
    if (valueAt(finished, path.slice(0, Math.max(path.findLastIndex(Number.isInteger), 0) + 1)) === undefined) continue;
    return error(`is undefined, so ${effect}`, {
      object: objectName(finished),
      field: formatPath(path),
      hint: `Give the label or value that it is read from. If this is meant, leave the key out, or add the annotation ${ALLOW_UNDEFINED}: "true".`,
    });
  }
  return undefined;
}

function undefinedPaths(value: unknown, path: FieldPath): FieldPath[] {
  if (value === undefined) return [path];
  if (typeof value !== 'object') return [];
  const entries = Array.isArray(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return entries.flatMap(([key, item]) => undefinedPaths(item, [...path, key]));
}
