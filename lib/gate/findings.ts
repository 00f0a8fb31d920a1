import { isGenerated } from '../formats/header';
import { type ClusterComparison, isInstanceId } from '../output/compare';
import type { ResolvedCluster } from '../resolve/model';
import type { Approval } from './approvals';
import { type ChangeSet, type ClusterContext, isAbandoned, toChangeSet } from './change-set';
import type { HazardType } from './hazards';
import { templateOf } from './limits';
import { invalidHandWritten } from './rules/hand-written';
import { objectHazards, unreadableFiles } from './rules/object-hazards';
import { removals, unprunedRemovals } from './rules/removals';
import { strandedCluster } from './rules/stranded';
import { unstagedRestarts } from './rules/unstaged';
import { upgradeRestarts } from './rules/upgrade';

/** One thing that a change does to an object of a cluster. */
export interface Finding {
  /**
   * A `removal` counts towards the limits, and so does a restart that is `unstaged`, or comes from `unreleased` code. An
   * `unpruned` object leaves the files, and may stay on the cluster.
   */
  readonly type: HazardType | 'removal' | 'unpruned' | 'unstaged' | 'unreleased';
  /** What lets it pass. An outage that may well be meant needs nothing. */
  readonly needs: Approval | undefined;
  /** The instance or `_fleet/` file that it happens to. */
  readonly id: string;
  /** The object's kind, by which a glob can approve it. The removal of a whole instance has none. */
  readonly kind: string | undefined;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  readonly field?: string;
  readonly message: string;
  readonly hint?: string;
  /** Tells it from a later finding of the same kind on the same object, which needs its own trailer. */
  readonly outcome?: string;
  /** For a Namespace in `_fleet/`, the instances that go with it. Approving them all approves it. */
  readonly owners?: readonly string[];
}

/** What the rules found on one cluster. It holds no text and no objects, so it can be kept for every cluster. */
export interface ClusterFindings {
  readonly cluster: string;
  readonly context: ClusterContext;
  /** No instance has an object any more. */
  readonly isEmpty: boolean;
  /** How many instances each template had in the baseline. Hand-written files count as those of `_fleet`. */
  readonly sizes: ReadonlyMap<string, number>;
  /** The ids that have no file any more. */
  readonly gone: ReadonlySet<string>;
  readonly findings: readonly Finding[];
}

type Rule = (change: ChangeSet) => Finding[];

const RULES: readonly Rule[] = [
  removals,
  unprunedRemovals,
  objectHazards,
  unreadableFiles,
  invalidHandWritten,
  strandedCluster,
  unstagedRestarts,
  upgradeRestarts,
];

/** Runs every rule. The gate and the plan both read these findings, so they cannot disagree. */
export function findingsOf(change: ChangeSet): ClusterFindings {
  const { cluster, now, hasLeftFleet, kubernetesVersion, engine, instances, unchanged, former, files, gone } = change;
  return {
    cluster,
    context: { now, hasLeftFleet, kubernetesVersion, engine, instances },
    isEmpty: !files.some((file) => isInstanceId(file.id) && file.objects.length > 0),
    sizes: sizesOf([...unchanged, ...former].filter(({ id, text }) => isInstanceId(id) || !isGenerated(text))),
    gone,
    findings: rulesFor(change).flatMap((rule) => rule(change)),
  };
}

function rulesFor(change: ChangeSet): readonly Rule[] {
  const { former, hasLeftFleet } = change;
  if (former.length === 0) return hasLeftFleet ? [] : [invalidHandWritten];
  if (!hasLeftFleet) return RULES;
  // A folder that never had generated files is no cluster's.
  if (!former.some((file) => isGenerated(file.text))) return [];
  return isAbandoned(change) ? [removals] : RULES;
}

export function inspect(comparison: ClusterComparison, context: ClusterContext): ClusterFindings {
  // No rule reads the objects of generated files that replace nothing, and they may not be parsed yet.
  const isOnlyNew = comparison.former.length === 0 && comparison.fresh.every(({ text }) => isGenerated(text));
  return findingsOf(toChangeSet(comparison, context, isOnlyNew ? { pairs: [], unreadable: [] } : undefined));
}

/** A cluster that does not change. Its instances still count in their templates' sizes. */
export function withoutFindings({ name, instances }: ResolvedCluster, context: ClusterContext): ClusterFindings {
  const sizes = sizesOf(instances);
  return { cluster: name, context, isEmpty: instances.length === 0, sizes, gone: new Set(), findings: [] };
}

function sizesOf(counted: readonly { readonly id: string }[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const { id } of counted) sizes.set(templateOf(id), (sizes.get(templateOf(id)) ?? 0) + 1);
  return sizes;
}

/** Equal for the same finding in two comparisons. */
export function keyOf({ type, id, kind, object, field, outcome }: Finding): string {
  return [type, id, kind, object, field, outcome].join('\n');
}
