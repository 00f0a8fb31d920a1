import { append } from '../../core/data';
import { isInstanceId } from '../../output/compare';
import type { Review } from '../plan';
import type { Details, PlanMark, ReportRow } from './model';

/** A cluster's part of the table, and its details by id. */
export interface ClusterContent {
  readonly rows: readonly ReportRow[];
  readonly details: Readonly<Record<string, Details>>;
}

/** Adds the plan to the instances that it is about, and gives those that it removes a place in the page. */
export class PlannedInstances {
  private readonly marks = new Map<string, PlanMark[]>();
  private readonly idsByCluster = new Map<string, string[]>();

  constructor(private readonly review: Review) {
    const { added, changed, shared, restarted, hazards } = review.result;
    const marked: Record<PlanMark, readonly string[]> = {
      hazard: hazards.map(({ instance }) => instance),
      added: [...added, ...shared.added],
      changed: [...changed, ...shared.changed],
      ...review.gone,
      restarts: restarted,
    };
    for (const [mark, ids] of Object.entries(marked)) for (const id of new Set(ids)) append(this.marks, id, mark);
    for (const id of this.marks.keys()) append(this.idsByCluster, id.split('/')[0] as string, id);
  }

  /** With those that leave the fleet. */
  get clusters(): string[] {
    return [...this.idsByCluster.keys()];
  }

  addTo(cluster: string, { rows, details }: ClusterContent): ClusterContent {
    const ids = this.idsByCluster.get(cluster) ?? [];
    const removed = ids
      .filter((id) => isInstanceId(id) && details[id] === undefined)
      .map((id): ReportRow => ({ id, absent: 'removed', labels: {}, values: [], images: [] }));
    const planned = ids.map((id) => [id, { ...details[id], planned: this.review.lines.get(id) ?? [] }]);
    return {
      rows: [...rows, ...removed].map((row) => ({ ...row, marks: this.marks.get(row.id) })),
      details: { ...details, ...Object.fromEntries(planned) },
    };
  }
}
