import { argo } from './argo';
import { clusterApi } from './cluster-api';
import { fromFunction } from './function';
import type { InstanceDiscoverySettings } from './instance-source';
import { kubeconfig } from './kubeconfig';
import { namespaces } from './namespaces';
import { objects } from './objects';
import { pullRequests } from './pull-requests';
import type { DiscoverySource } from './source';
import { sveltos } from './sveltos';

/** Every source. The type and the check of the fleet's `discovery` follow from this list. */
export const SOURCES = [
  sveltos,
  clusterApi,
  argo,
  kubeconfig,
  namespaces,
  objects,
  pullRequests,
  fromFunction,
] as const;

type SettingsOf<One> = One extends DiscoverySource<infer Settings> ? Settings : never;

export type Discovery = SettingsOf<(typeof SOURCES)[number]>;

/** The settings of any source that lists instances. */
export type InstanceDiscovery = Extract<Discovery, InstanceDiscoverySettings>;

/** The settings of any source that lists clusters. */
export type ClusterDiscovery = Exclude<Discovery, InstanceDiscovery>;

export function sourceOf<Settings extends { readonly from: unknown }>({
  from,
}: Settings): DiscoverySource<Settings> | undefined {
  const source = typeof from === 'function' ? fromFunction : SOURCES.find((one) => one.from === from);
  return source as DiscoverySource<Settings> | undefined;
}

export function findsInstances(settings: Discovery): settings is InstanceDiscovery {
  return sourceOf(settings)?.listInstances !== undefined;
}

export function isEphemeral(settings: InstanceDiscovery): boolean {
  return settings.ephemeral ?? sourceOf(settings)?.isEphemeral?.(settings) ?? false;
}
