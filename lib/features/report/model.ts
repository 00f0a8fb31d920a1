import type { StringMap } from '../../core/data';
import type { Problem } from '../../core/problem';
import type { ExplainedValue } from '../../resolve/values/explain';
import type { ExplainedPatch } from '../inspect';
import type { Line, Outline } from '../plan';
import type { TemplateRollout } from '../rollout';
import type { ClusterStatus } from '../status';

// All that the page is given. Its code, in `assets/report`, is checked against these types.

export type { Problem } from '../../core/problem';
export type { ExplainedValue, ValueOrigin } from '../../resolve/values/explain';
export type { ExplainedPatch } from '../inspect';
export type { Line, Outline, Part, Section } from '../plan';
export type { HoldSummary, TemplateRollout, WaveSummary } from '../rollout';
export type { ClusterStatus, InstanceStatus } from '../status';

/** What the page unpacks when it opens. */
export interface Overview {
  readonly name: string;
  /** When the report was made. */
  readonly now: string;
  readonly clusters: readonly { readonly name: string; readonly labels: StringMap }[];
  readonly clustersInFleet: number;
  readonly rows: readonly ReportRow[];
  readonly rollouts: readonly TemplateRollout[];
  readonly problems: readonly Problem[];
  readonly plan?: Outline;
  readonly status?: readonly ClusterStatus[];
}

/** What the plan does to an instance. */
export type PlanMark = 'hazard' | 'added' | 'changed' | 'removed' | 'unmanaged' | 'restarts';

export type RowValue = readonly [path: string, value: unknown, patchedTo?: unknown];

/** A line of the page's table. It holds what can be searched; the rest is in its cluster's details. */
export interface ReportRow {
  readonly id: string;
  readonly namespace?: string;
  readonly labels: StringMap;
  readonly wave?: string;
  readonly release?: string;
  readonly held?: true;
  readonly expiresAt?: string;
  /** Why it is not rendered: it had expired when the report was made, or only the plan still knows it. */
  readonly absent?: 'expired' | 'removed';
  readonly values: readonly RowValue[];
  readonly images: readonly string[];
  readonly marks?: readonly PlanMark[];
}

/** By id. The page unpacks them when one of the cluster's instances is opened. */
export type ClusterDetails = Readonly<Record<string, Details>>;

export interface Details {
  /** Absent for a removed instance, and for a shared file. */
  readonly declared?: Declaration;
  /** Its own part of the plan. */
  readonly planned?: readonly Line[];
}

export interface Declaration {
  readonly file?: string;
  readonly line?: number;
  readonly origins: readonly ExplainedValue[];
  readonly patches: readonly ExplainedPatch[];
  readonly ignoredValues: readonly string[];
  readonly objects: readonly ShownObject[];
}

export interface ShownObject {
  readonly kind: string;
  readonly name: string;
  readonly yaml: string;
}
