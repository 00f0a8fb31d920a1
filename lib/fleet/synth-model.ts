import type { Problem } from '../core/problem';
import type { ClusterSelection, CommandOptions } from '../project/options';

/** Approves removals that the deletion guard would refuse. */
export interface DeletionOptions {
  /** Id globs, such as `prod-eu/worker/*`. They add to `FLEET_ALLOW_DELETE` and to `Allow-Delete:` trailers. */
  readonly allowDelete?: readonly string[];
}

export interface SynthOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** Renders, checks and guards, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface CheckOptions extends CommandOptions, ClusterSelection, DeletionOptions {
  /** A git ref. The deletion guard then runs against the `dist/` of that commit. */
  readonly base?: string;
}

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

export interface SynthResult extends OutputSummary {
  readonly dryRun: boolean;
}

export interface CheckResult extends OutputSummary {
  readonly upToDate: boolean;
  /** Instances that have expired since the last synth. They are not in `removed`, and leave `upToDate` true. */
  readonly expired: readonly string[];
}
