import type { AnyTemplate } from '../../config/template';
import type { Verifier } from '../../config/verify';
import type { SchemaNode } from '../../core/schema-node';
import type { TimeWindow } from '../../core/time-window';
import type { Selector } from '../../kubernetes/selector';
import type { LoadedRelease } from '../releases';

/** A wave, or a held instance, on a release. */
export interface Pin {
  readonly release: string;
  /** When it was pinned, in UTC to the second. */
  readonly since?: string;
  /** The release that a rollback returns to. */
  readonly previous?: string;
  /** Whether the promotion skipped its checks. */
  readonly forced?: boolean;
  readonly reason?: string;
  /** What the checks found that let the release through, each line with the name of its wave. */
  readonly verified?: readonly string[];
  /** Set on the last wave until it has passed its own checks. After that, no failure rolls it back. */
  readonly onTrial?: boolean;
}

/** While there is one, `promote` changes nothing. */
export interface Pause {
  readonly since?: string;
  readonly reason: string;
}

/** What `rollout.yaml` says. */
export interface RolloutState {
  /** By wave. One that follows the head has a pin only after a rollback. */
  readonly waves: Readonly<Record<string, Pin>>;
  /** By instance id. */
  readonly holds: Readonly<Record<string, Pin>>;
  /** Releases that are never promoted again. */
  readonly rolledBack: readonly string[];
  /** Since when the waves that follow the head are known to have a release. It pins nothing. */
  readonly head?: Pick<Pin, 'release' | 'since'>;
  readonly paused?: Pause;
}

export interface ResolvedWave {
  readonly name: string;
  readonly selector: Selector;
  readonly percent: number;
  readonly followsHead: boolean;
  readonly soakMs: number;
  /** A number of instances, or a share such as `2%`. */
  readonly tolerate: number | string;
  /** With none, any time will do. */
  readonly windows: readonly TimeWindow[];
  readonly verify: readonly Verifier[];
  readonly rollsBack: boolean;
}

/** How one template is staged. */
export interface Rollout {
  /** The working copy. */
  readonly template: AnyTemplate;
  /** The template's or the fleet's. With neither, there is one, named `all`. */
  readonly waves: readonly ResolvedWave[];
  readonly hasWaves: boolean;
  /** Undefined until the first release. */
  readonly state: RolloutState | undefined;
  /** Every release that exists, oldest first. */
  readonly available: readonly string[];
  /** Those that a wave or a hold is pinned to. */
  readonly pinned: ReadonlyMap<string, LoadedRelease>;
  /** The values' schemas of the working copy and of the pinned releases. */
  readonly schemas: readonly SchemaNode[];
}

/** Which version of its template an instance renders from. */
export interface Stage {
  /** Undefined where no waves are defined. */
  readonly wave: string | undefined;
  /** A release's name, or `head`. Undefined until the template's first release. */
  readonly release: string | undefined;
  readonly isHeld: boolean;
  readonly template: AnyTemplate;
  /** A release's frozen copy of the template's folder. */
  readonly frozenFolder: string | undefined;
  readonly rollout: Rollout;
}

/** Templates by name, with their waves and releases. One with errors maps to undefined. */
export type Templates = ReadonlyMap<string, Rollout | undefined>;
