import { isMap, valueAt } from '../core/data';
import type { KubeObject } from './objects';

export interface Condition {
  readonly type: string;
  readonly status?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
  readonly lastUpdateTime?: string;
}

/** A custom resource may keep anything under that name. */
export function conditionsOf(object: KubeObject): readonly Condition[] {
  const list = valueAt(object, ['status', 'conditions']);
  return Array.isArray(list) ? list.filter((item) => typeof item?.type === 'string') : [];
}

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

/** The latest of some times, in milliseconds. Those that are absent do not count. */
export function latest(times: readonly (string | number | null | undefined)[]): number | undefined {
  const known = times.map((time) => (typeof time === 'string' ? Date.parse(time) : time)).filter(Number.isFinite);
  return known.length === 0 ? undefined : (known as number[]).reduce((a, b) => Math.max(a, b));
}

/** When an object was last written, apart from its status and scale. An apply that changes nothing does not count. */
export function changedAt({ metadata }: KubeObject): number | undefined {
  const entries = (metadata.managedFields ?? []) as { subresource?: string; time?: string }[];
  const writes = entries.filter(({ subresource }) => !subresource);
  if (writes.length === 0 || writes.some(({ time }) => !time)) return undefined;
  return latest([metadata.creationTimestamp as string, ...writes.map(({ time }) => time)]);
}

/** Whether `whole` has all that `part` has. Empty and false count as absent, since servers drop them. */
export function contains(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part)) return part.every((item, index) => contains(valueAt(whole, [index]), item));
  if (isMap(part)) return Object.entries(part).every(([key, value]) => contains(valueAt(whole, [key]), value));
  return whole === part || (!whole && !part);
}
