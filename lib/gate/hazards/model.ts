import type { KubeObject } from '../../kubernetes/objects';

/** `immutable-field` and `refused-update` are refused by the server. It accepts the other two, which do harm. */
export type HazardType = 'immutable-field' | 'refused-update' | 'data-loss' | 'outage';

/** What can go wrong when one object is changed or removed. */
export interface ObjectHazard {
  readonly type: HazardType;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  readonly field?: string;
  readonly message: string;
  readonly hint: string;
}

/** One cluster, as it will be after the change. Pass the same list for all of its objects: it is indexed once. */
export interface HazardContext {
  readonly kubernetesVersion?: string | undefined;
  readonly objects: readonly KubeObject[];
  /** Those of them that are new. They tell a rename from a removal. */
  readonly added?: readonly KubeObject[];
}

export type Finding = Omit<ObjectHazard, 'object'>;

export function outage(field: string | undefined, message: string, hint: string): Finding {
  return { type: 'outage', ...(field !== undefined && { field }), message, hint };
}
