import { types } from 'node:util';
import { z } from 'zod';
import { isMap, type StringMap } from '../core/data';
import { duration } from '../core/settings';
import type { ClusterView } from '../kubernetes/cluster-view';
import type { KubeObject } from '../kubernetes/objects';
import type { Where } from '../kubernetes/selector';
import { selectorSchema } from '../kubernetes/settings';
import type { HttpClient } from '../oci/http';
import { commonSettings, type DiscoverySettings } from './source';

/** What every source of instances sets. */
export interface InstanceDiscoverySettings extends DiscoverySettings {
  /** One of the fleet's `templates`. */
  readonly template: { readonly name: string };
  /** The clusters that get its instances. @default every managed one */
  readonly where?: Where;
  /** The longest that an instance lives, such as `8h`. @default no limit */
  readonly ttl?: string;
  /** The most instances that it has at once, on all clusters together. @default 100 if it is ephemeral, else no limit */
  readonly max?: number;
  /** Its instances go with no approval, and their data with them. @default true for pull requests, and objects with a `ttl` */
  readonly ephemeral?: boolean;
  /** The namespaces that a row may name in full, because the clusters have no others of such names. @default none */
  readonly ownNamespaces?: RegExp;
  /** The namespaces that the template's `namespace` function may give although others use them. @default none */
  readonly sharedNamespaces?: RegExp;
}

const namespacePattern = z.custom<RegExp>(types.isRegExp, 'a regular expression such as /^team-/').optional();

export const instanceSettings = {
  ...commonSettings,
  template: z.custom<{ readonly name: string }>(isMap, "one of the fleet's `templates`"),
  where: selectorSchema.optional(),
  ttl: duration('30m, 8h or 7d', 1000).optional(),
  max: z.int('a whole number, 0 or more').min(0, 'a whole number, 0 or more').optional(),
  ephemeral: z.boolean().optional(),
  ownNamespaces: namespacePattern,
  sharedNamespaces: namespacePattern,
};

/** What one listing of instances works with. */
export interface Asked {
  /** One for a source with `objectsOf`, and otherwise all that `where` picks. */
  readonly clusters: readonly { readonly view: ClusterView; readonly context: string }[];
  /** Aborts when the listing has taken too long. */
  readonly signal: AbortSignal;
  readonly http: () => HttpClient;
}

/** An instance that a source asks for. Nothing in it is trusted. */
export interface ListedInstance {
  /** A row that lacks one of these two could be any instance's, so its listing removes nothing. */
  readonly cluster: string | undefined;
  readonly name: string | undefined;
  /** What it is made from, if another thing could give the same name. */
  readonly object?: string;
  /** A namespace that exists, and that the fleet will not own. @default the template's */
  readonly namespace?: string;
  /** When its `ttl` starts. @default when it was first listed */
  readonly since?: Date;
  readonly isDeleting?: boolean;
  /** The object that is told the outcome, and is deleted at the deadline. */
  readonly request?: KubeObject;
  /** Runs the user's code. If it throws, this instance alone is set aside. */
  read(): ListedEntry;
}

export interface ListedEntry {
  readonly values: unknown;
  readonly labels?: StringMap;
  /** The keys of `labels` to store. @default none */
  readonly copyLabels?: readonly string[];
  /** The source's `ttl` caps both of these. */
  readonly lifetimeMs?: number;
  readonly expiresAt?: Date;
}
