import type { StringMap } from '../../core/data';

/** A line of the page's table. It holds what can be searched; the rest waits in its cluster's details. */
export interface ReportRow {
  readonly id: string;
  readonly namespace: string;
  readonly labels: StringMap;
  readonly wave?: string;
  readonly release?: string;
  readonly held?: true;
  readonly expiresAt?: string;
  readonly expired?: true;
  /** As `queue=billing replicas=2`. */
  readonly values: string;
}

/** All that the page shows. Its assets read these keys, and nothing else does. */
export interface ReportContent {
  readonly title: string;
  /** What the page unpacks at once. */
  readonly overview: object;
  /** From `pack`, by cluster: what it unpacks when an instance is opened. */
  readonly details: ReadonlyMap<string, string>;
}
