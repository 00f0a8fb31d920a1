import type { NamespaceDiscovery } from '../../../config/discovery';
import type { StringMap } from '../../../core/data';
import type { ResolvedCluster } from '../../../resolve/model';
import { isDeleting, listPicked } from './listed';

export interface ListedNamespace {
  readonly name: string;
  readonly labels: StringMap;
  readonly isDeleting: boolean;
}

export async function listNamespaces(source: NamespaceDiscovery, cluster: ResolvedCluster): Promise<ListedNamespace[]> {
  const context = cluster.definition.context ?? cluster.name;
  const picked = await listPicked({ context, resources: ['namespaces'] }, source.selector);
  // Kubernetes keeps this prefix for itself, and a selector such as `!internal` would pick those too.
  return picked
    .filter(({ metadata }) => !metadata.name.startsWith('kube-'))
    .map((one) => ({ name: one.metadata.name, labels: one.metadata.labels ?? {}, isDeleting: isDeleting(one) }));
}
