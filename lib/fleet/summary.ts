import type { Problem } from '../core/problem';
import { type ChangeKind, type ClusterComparison, changesOf, isInstanceId } from '../output/compare';
import type { Build } from './build';

/** Sorted ids of what differs between the sources and `dist/`. */
export interface Changes {
  readonly added: readonly string[];
  readonly changed: readonly string[];
  readonly removed: readonly string[];
}

/** How the sources differ from `dist/`. Its own `added`, `changed` and `removed` hold instance ids. */
export interface OutputSummary extends Changes {
  /** The same for the files that belong to no instance, as `<cluster>/_fleet/<name>`. */
  readonly shared: Changes;
  /** How many clusters were rendered. */
  readonly clusters: number;
  /** How many instances were rendered. */
  readonly instances: number;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

/** What happened to each id that differs from a baseline, gathered a cluster at a time. */
export class ChangedIds extends Map<string, ChangeKind> {
  add(comparison: ClusterComparison): void {
    for (const [id, kind] of changesOf(comparison)) this.set(id, kind);
  }

  summarize({ counts, warnings }: Build, otherWarnings: readonly Problem[] = []): OutputSummary {
    return {
      ...this.byKind(isInstanceId),
      shared: this.shared(),
      clusters: counts.clusters,
      instances: counts.instances,
      problems: [...warnings, ...otherWarnings],
    };
  }

  /** Those of the files that belong to no instance. */
  shared(): Changes {
    return this.byKind((id) => !isInstanceId(id));
  }

  private byKind(isWanted: (id: string) => boolean): Changes {
    const ids = [...this.keys()].filter(isWanted).sort();
    const those = (kind: ChangeKind): string[] => ids.filter((id) => this.get(id) === kind);
    return { added: those('added'), changed: those('changed'), removed: those('removed') };
  }
}

/** Every id in a summary, with those of the shared files last. */
export function idsIn(summary: OutputSummary): string[] {
  return [summary, summary.shared].flatMap(({ added, changed, removed }) => [...added, ...changed, ...removed]);
}
