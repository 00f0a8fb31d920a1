import type { Cluster } from '../../config/cluster';
import type { Fleet } from '../../config/fleet';
import { parseDuration } from '../../core/duration';
import type { Problems } from '../../core/field';
import type { ResolvedDelivery } from '../../delivery/model';
import type { Delivery } from '../../delivery/settings';
import { Inspection } from '../findings';
import { ENGINE_KEYS, inspectDelivery, inspectFit } from './inspect';

/** Gives each cluster's delivery: its own settings laid over the fleet's. With a fault, or with none set, nothing. */
export function deliveryResolver(
  fleet: Fleet,
  managed: readonly string[],
  problems: Problems,
): (cluster: Cluster) => ResolvedDelivery | undefined {
  const ofFleet = new Inspection(problems.about(fleet));
  if (fleet.delivery !== undefined) {
    inspectDelivery(fleet.delivery, managed, ofFleet);
    if (ofFleet.isValid) inspectFit(fleet.delivery, ofFleet);
  }
  return ({ name, delivery: own, locate }) => {
    if (own === false || !ofFleet.isValid) return undefined;
    if (own === undefined) return fleet.delivery && resolved(fleet.delivery, name);
    const inspect = new Inspection(problems.about({ locate }));
    inspectDelivery(own, managed, inspect);
    if (!inspect.isValid) return undefined;
    const settings = { ...inherited(fleet.delivery, own), ...withoutUndefined(own) } as Delivery;
    inspectFit(settings, inspect);
    return inspect.isValid ? resolved(settings, name) : undefined;
  };
}

/** A cluster with another engine or source takes none of the settings that were meant for the fleet's. */
function inherited(base: Delivery | undefined, own: Partial<Delivery>): Partial<Delivery> {
  if (base === undefined) return {};
  const hasOwnEngine = own.engine !== undefined && own.engine !== base.engine;
  const hasOwnKindOfSource = own.source !== undefined && 'oci' in own.source !== 'oci' in base.source;
  const dropped = [
    ...(hasOwnEngine ? ['namespace', ...ENGINE_KEYS[base.engine]] : []),
    ...(hasOwnKindOfSource ? ['insecure', 'secretRef', 'certSecretRef', 'provider'] : []),
  ];
  return Object.fromEntries(Object.entries(base).filter(([key]) => !dropped.includes(key)));
}

function withoutUndefined(settings: Partial<Delivery>): Partial<Delivery> {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
}

function resolved(settings: Delivery, cluster: string): ResolvedDelivery {
  const { engine, interval = '1m', split, hub, namespace = engine === 'flux' ? 'flux-system' : 'argocd' } = settings;
  const intervalMs = parseDuration(interval) as number;
  const source = addressOf(settings, cluster);
  return { engine, source, intervalMs, split: split || undefined, namespace, host: hub || cluster, settings };
}

function addressOf({ source, insecure = false }: Delivery, cluster: string): ResolvedDelivery['source'] {
  if ('git' in source) {
    const { url, branch = 'main', path = 'dist' } = source.git;
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    return { type: 'git', url, branch, path: [...parts, cluster].join('/') };
  }
  const { tag = 'latest', tagPerCluster } = source.oci;
  const base = source.oci.repository.replace(/^oci:\/\/|\/$/g, '');
  const [repository, tagPrefix] = tagPerCluster ? [base, `${cluster}-`] : [`${base}/${cluster}`, ''];
  return { type: 'oci', repository, tag: tagPrefix + tag, tagPrefix, insecure };
}
