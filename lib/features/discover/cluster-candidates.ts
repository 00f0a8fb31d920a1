import type { InventoryDiscovery, KubeconfigDiscovery } from '../../config/discovery';
import { append, compareText } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel, toNamePart } from '../../kubernetes/names';
import { listArgo } from './kinds/argo';
import { listClusterApi } from './kinds/cluster-api';
import { listKubeconfig } from './kinds/kubeconfig';
import type { ListedCluster } from './kinds/listed';
import { listSveltos } from './kinds/sveltos';
import type { Ledger } from './ledger';

export type ClusterSource = InventoryDiscovery | KubeconfigDiscovery;

export interface Candidate {
  readonly source: ClusterSource;
  readonly listed: ListedCluster;
}

export interface Candidates {
  /** By the name that they would have in the fleet. */
  readonly byName: ReadonlyMap<string, readonly Candidate[]>;
  /** The sources whose listing is whole and not empty, so that what it lacks is gone. */
  readonly trusted: ReadonlySet<string>;
}

const INVENTORIES = { sveltos: listSveltos, 'cluster-api': listClusterApi, argo: listArgo };

/** Leaves room for templates to make longer names from a cluster's. */
const MAX_STEM = 32;

export async function findCandidates(ledger: Ledger, sources: readonly ClusterSource[]): Promise<Candidates> {
  const byName = new Map<string, Candidate[]>();
  const trusted = new Set<string>();
  for (const source of sources) {
    try {
      const all = await (source.from === 'kubeconfig' ? listKubeconfig(source) : INVENTORIES[source.from](source));
      if (all.length === 0) {
        ledger.reportEmpty(source.name, 'it lists no cluster', ledger.ownedBy(source.name));
        continue;
      }
      const named = all
        .filter(({ isDeleting }) => !isDeleting)
        .sort((a, b) => compareText(a.object, b.object))
        .map((listed) => [nameOf(source, listed), listed] as const);
      for (const [name, listed] of named) append(byName, name, { source, listed });
      trusted.add(source.name);
      ledger.hasFound = true;
    } catch (thrown) {
      ledger.reportThrown(source.name, thrown, '`clusterName`');
    }
  }
  return { byName, trusted };
}

function nameOf({ clusterName }: ClusterSource, { name, namespace, labels, object }: ListedCluster): string {
  if (clusterName === undefined) return legalName(name);
  const given = clusterName({ name, namespace, labels });
  if (isDnsLabel(given)) return given;
  return fail(`\`clusterName\` gave ${quote(given)} for ${quote(object)}, which is not a legal name`, {
    hint: DNS_LABEL_RULE,
  });
}

/** Depends on this one name alone, so that no cluster is renamed when another comes or goes. */
function legalName(name: string): string {
  const hash = sha256Hex(name).slice(0, 6);
  // The end of an ARN or a path is the part that tells clusters apart.
  const stem = toNamePart(name).slice(-MAX_STEM).replace(/^-+/, '');
  return isDnsLabel(name) ? name : `${stem || 'cluster'}-${hash}`;
}
