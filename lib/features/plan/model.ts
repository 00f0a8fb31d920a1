import type { Problem } from '../../core/problem';
import type { OutputSummary } from '../../fleet/summary';
import type { ApprovalOptions } from '../../gate/approvals';
import type { HazardType } from '../../gate/hazards';
import type { GuardVerdict } from '../../gate/verdict';
import type { ClusterSelection, CommandOptions } from '../../project/options';

export interface PlanOptions extends CommandOptions, ClusterSelection, ApprovalOptions {
  /** A git ref, whose `dist/` is compared with. @default `dist/` on disk */
  readonly base?: string;
  /** Sends one instance of each group to each of its clusters, as a server-side dry run. */
  readonly live?: boolean;
  /** With `live`: sends every instance that changes. */
  readonly all?: boolean;
}

/** What a synth would change. It is plain data, and holds no secret. */
export interface PlanResult extends OutputSummary {
  /** The git ref that was compared with, if any. */
  readonly base?: string;
  readonly upToDate: boolean;
  /** How many workloads would replace their pods. */
  readonly restarts: number;
  /** The same for each cluster that has any. */
  readonly restartsByCluster: Readonly<Record<string, number>>;
  /** The sorted ids of the instances and `_fleet/` files that have those workloads. */
  readonly restarted: readonly string[];
  /** What the clusters do with the instances and files that are removed, hand-written ones included. */
  readonly removals: readonly PlanRemoval[];
  readonly hazards: readonly PlanHazard[];
  readonly guard: GuardVerdict;
  /** The changes, grouped by the instances that share them. The largest group comes first. */
  readonly groups: readonly PlanGroup[];
  /** The same changes, split by what they are about. Each topic is grouped on its own. */
  readonly topics: PlanTopics;
  /** Which release the instances of each released template are on, in the order of its waves. */
  readonly stages: readonly PlanStage[];
  /** The released templates whose working copy equals no release, so that no pinned wave can get it yet. */
  readonly unreleased: readonly string[];
  /** For each template that is paused or on its way, or that changes: what verified or undid it, and what it waits for. */
  readonly rollouts: readonly { readonly template: string; readonly notes: readonly string[] }[];
  readonly ignoredValues: readonly PlanIgnoredValues[];
  /** Only with the option `live`. Each refusal and each cluster that did not answer is also an error in `problems`. */
  readonly live?: PlanLive;
}

/** Every change is in one topic. */
export interface PlanTopics {
  /** Objects that leave an instance that stays. */
  readonly removals: readonly PlanGroup[];
  /** Images, containers that come or go, and new objects that have an image. */
  readonly images: readonly PlanGroup[];
  readonly others: readonly PlanGroup[];
}

/**
 * What a cluster does with an object that leaves its files. It stays if it is `protected` from pruning, or `unmanaged`
 * because the cluster leaves the fleet. It may stay if it is `unpruned`, because its sync object goes too.
 */
export type PlanFate = 'deleted' | 'protected' | 'unmanaged' | 'unpruned';

/** Those objects of a removed instance or file that share a fate. */
export interface PlanRemoval {
  readonly instance: string;
  readonly fate: PlanFate;
  readonly kinds: readonly string[];
}

/** What the clusters said of the changes, in dry runs. */
export interface PlanLive {
  /** How many instances and `_fleet/` files were sent. */
  readonly sent: number;
  readonly refusals: readonly PlanRefusal[];
  /** What a dry run cannot judge, such as an object in a namespace that is not there yet. */
  readonly unchecked: readonly PlanRefusal[];
  /** The clusters that could not be asked. */
  readonly unanswered: readonly string[];
}

/** One answer, and the instances that got it. */
export interface PlanRefusal {
  readonly kind: string;
  /** It may hold the placeholders `<name>` and `<namespace>`. */
  readonly message: string;
  readonly instances: readonly string[];
}

/** One difference. Its texts may hold placeholders such as `<name>`, `<values.queue>`, `<hash>` and `<secret>`. */
export interface PlanChange {
  /** The object's kind; `header` for what a file's opening comment records; `file` when only its layout differs. */
  readonly kind: string;
  /** As `Kind/namespace/name`. Empty for `header` and `file`. */
  readonly object: string;
  /** Such as `spec.template.spec.containers[name=main].image`. Empty for a whole object. */
  readonly path: string;
  /** `reordered` has a list's keys in `before` and `after`; `moved` has the id that an object came from or went to. */
  readonly action: 'added' | 'changed' | 'removed' | 'reordered' | 'moved';
  readonly before?: unknown;
  readonly after?: unknown;
  /** For text of several lines, those that differ, after `-` or `+`. `before` and `after` then hold only these. */
  readonly diff?: readonly string[];
  /** If a placeholder in `after` stands for edited values: how many different ones there are, and the rarest few. */
  readonly edits?: { readonly count: number; readonly rarest: readonly unknown[] };
  /** For an object that is removed, what the cluster does with it. */
  readonly fate?: PlanFate;
  /** For a new release, the instance's wave. */
  readonly wave?: string;
  /** For a new release, set if a hold decides the release instead of the wave. */
  readonly held?: true;
  /** In a plan with several groups, set if over half of their instances have this change. */
  readonly common?: true;
}

/** Instances with the same changes. An instance is in one group at most. */
export interface PlanGroup {
  /** Sorted ids, which may be those of `_fleet/` files. */
  readonly instances: readonly string[];
  readonly changes: readonly PlanChange[];
}

/** A released template's instances in one wave and on one release. Held ones are counted apart. */
export interface PlanStage {
  readonly template: string;
  readonly wave?: string;
  /** A release, or `head` for the working copy. */
  readonly release: string;
  readonly held?: true;
  readonly instances: number;
  /** How many of them would change. New ones do not count. */
  readonly changed: number;
}

/** Values that are set but have no effect, because only another version of the template knows them. */
export interface PlanIgnoredValues {
  readonly template: string;
  /** The release that ignores them, or `head`. */
  readonly release: string;
  readonly keys: readonly string[];
  readonly instances: readonly string[];
}

/** A valid change that the server may refuse or that may do harm. `file` and `line` point to the instance. */
export interface PlanHazard extends Problem {
  readonly type: HazardType;
  /** The approval that the gate asks for. An outage that may well be meant has none. */
  readonly needs?: 'data-loss' | 'hazard';
  readonly instance: string;
  readonly object: string;
}
