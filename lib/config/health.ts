import { isMap, ownValue } from '../core/data';
import type { Field } from '../core/field';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';

export interface Health {
  readonly state: 'healthy' | 'progressing' | 'unhealthy';
  /** Why it is not healthy. */
  readonly reason?: string;
  /** When it became healthy, as a timestamp. A soak counts from then. @default by its conditions, or its last status */
  readonly since?: string;
}

/** Judges a live object. If it gives nothing, the usual rules for the kind apply. */
export type HealthCheck = (live: KubeObject) => Health | undefined;

/** By `Kind.group`, or by `Kind` alone. With `false`, objects of the kind are not read. */
export type HealthChecks = Readonly<Record<string, HealthCheck | false>>;

export function healthCheckFor(checks: HealthChecks | undefined, object: KubeObject): HealthCheck | false | undefined {
  return checks && (ownValue(checks, groupKindOf(object)) ?? ownValue(checks, object.kind));
}

export function checkHealthChecks(checks: unknown, field: Field): void {
  if (!isMap(checks)) {
    field.error('expected a map from kinds to functions', "Write { 'Kind.group': (live) => ({ state: 'healthy' }) }.");
    return;
  }
  for (const [key, check] of Object.entries(checks)) {
    if (!/^[A-Z][A-Za-z0-9]*(?:\.[a-z0-9-]+)*$/.test(key)) {
      field.at(key).error('this is not a kind', 'Write Kind or Kind.group, such as Certificate.cert-manager.io.');
    } else if (check !== false && typeof check !== 'function') {
      field.at(key).error('expected a function or false', "Write (live) => ({ state: 'healthy' }).");
    } else if (check && key === 'Secret') {
      field.at(key).error('status never reads Secrets', 'Judge the object that makes the Secret instead.');
    }
  }
}
