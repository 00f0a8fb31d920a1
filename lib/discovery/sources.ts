import { argo } from './argo';
import { clusterApi } from './cluster-api';
import { kubeconfig } from './kubeconfig';
import { type NamespaceSettings, namespaces } from './namespaces';
import type { DiscoverySource } from './source';
import { sveltos } from './sveltos';

/** Every source. The type and the check of the fleet's `discovery` follow from this list. */
export const SOURCES = [sveltos, clusterApi, argo, kubeconfig, namespaces] as const;

type SettingsOf<One> = One extends DiscoverySource<infer Settings> ? Settings : never;

/** The settings of any source that lists clusters. */
export type ClusterDiscovery = Exclude<SettingsOf<(typeof SOURCES)[number]>, NamespaceSettings>;

export function sourceOf<Settings extends { readonly from: string }>({
  from,
}: Settings): DiscoverySource<Settings> | undefined {
  return SOURCES.find((source) => source.from === from) as DiscoverySource<Settings> | undefined;
}
