import type { EditOptions, EditResult } from '../../fleet/edit-model';

export interface PromoteOptions extends EditOptions {
  /** @default every template that can move, and waiting is then no refusal */
  readonly template?: string;
  /** Asks no cluster, and counts the soak from `rollout.yaml`. */
  readonly offline?: boolean;
  /** Passes over the gate. It needs a `template` and a `reason`. */
  readonly force?: boolean;
  /** Recorded in the pin. */
  readonly reason?: string;
  /** How long to wait for each cluster's answer. @default '30s' */
  readonly timeout?: string;
  /** A PEM file with a registry's private CA. */
  readonly caFile?: string;
}

export interface Promotion {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly previous: string;
  /** How many instances get the release. */
  readonly instances: number;
  /** The ids of the wave's instances that a hold keeps where they are. */
  readonly held: readonly string[];
  /** The wave that the gate looked at. Absent when forced, or when no earlier wave has an instance. */
  readonly after?: string;
  readonly forced: boolean;
}

export interface WaitingPromotion {
  readonly template: string;
  readonly wave: string;
  readonly release: string;
  readonly reasons: readonly string[];
  /** When the soak ends, if only that is left. */
  readonly until?: string;
}

export interface PromoteResult extends EditResult {
  readonly promoted: readonly Promotion[];
  /** Empty when a template is named: its refusal is thrown. */
  readonly waiting: readonly WaitingPromotion[];
  /** The templates with nothing to promote. */
  readonly idle: readonly { readonly template: string; readonly reason: string }[];
}
