import type {
  PersistentVolumeClaimSpec,
  PodSpec,
  ResourceQuota,
  ScopedResourceSelectorRequirement,
  ServiceSpec,
} from 'kubernetes-types/core/v1';
import type { Field } from '../../core/field';
import { groupKindOf, type KubeObject } from '../objects';
import { formatNanos } from '../quantity';
import { type LabelRequirement, matches } from '../selector';
import { type Amounts, amountsOf, containersAt, ownResourcesOf, podAmounts } from './pod-resources';
import { podSpecOf, type Request } from './requests';

const ONE = 10n ** 9n;
/** A quota on one of these makes every container name it. */
const REQUIRED = /^(?:(requests|limits)\.)?(cpu|memory)$/;

/** Adds up what the objects of a namespace take of one quota. What else runs there can only add to it. */
export class QuotaUse {
  private readonly hard: Amounts;
  private readonly scopes: readonly ScopedResourceSelectorRequirement[];
  /** Every namespace gets the ConfigMap kube-root-ca.crt. */
  private readonly lasting: Amounts = amountsOf({ configmaps: 1, 'count/configmaps': 1 });
  private readonly transient: Amounts = new Map();
  private readonly exceeded = new Set<string>();

  constructor(private readonly quota: ResourceQuota) {
    const { hard, scopes = [], scopeSelector } = quota.spec ?? {};
    this.hard = amountsOf(hard);
    const named = scopes.map((scopeName) => ({ scopeName, operator: 'Exists' }));
    this.scopes = [...named, ...(scopeSelector?.matchExpressions ?? [])];
  }

  /** Reports the first object with which the sum is too large. `resource` is such as `deployments.apps`. */
  add({ object, copies, isTransient }: Request, resource: string, root: Field): void {
    if (!this.scopes.every((scope) => isInScope(object, scope))) return;
    const owner = `the ResourceQuota "${this.quota.metadata?.name}"`;
    const pod = podSpecOf(object);
    if (pod && !ownResourcesOf(pod)) this.checkNamed(pod, owner, root.at('spec'));
    for (const [name, amount] of usageOf(object, resource)) {
      const most = this.hard.get(name);
      if (most === undefined || amount === 0n || copies === 0) continue;
      if (!isTransient) this.lasting.set(name, (this.lasting.get(name) ?? 0n) + amount * BigInt(copies));
      else if (amount > (this.transient.get(name) ?? 0n)) this.transient.set(name, amount);
      const sum = (this.lasting.get(name) ?? 0n) + (this.transient.get(name) ?? 0n);
      if (sum <= most || this.exceeded.has(name)) continue;
      this.exceeded.add(name);
      const allowed = this.quota.spec?.hard?.[name];
      const message = `with it the namespace needs ${formatNanos(sum, allowed)} of ${name}, and ${owner} allows ${allowed}`;
      root.error(message, 'Raise the quota, or ask for less in this namespace.');
    }
  }

  private checkNamed(pod: PodSpec, owner: string, spec: Field): void {
    for (const key of this.hard.keys()) {
      const [, side = 'requests', name] = REQUIRED.exec(key) ?? [];
      if (name === undefined) continue;
      for (const [{ resources }, field] of containersAt(pod, spec)) {
        if (resources?.[side as 'requests' | 'limits']?.[name] !== undefined) continue;
        const hint = 'Set it, or give the namespace a LimitRange with a default.';
        field.atPath(['resources', side, name]).error(`it is not set, and ${owner} counts it`, hint);
      }
    }
  }
}

/** What one object takes, under every name that a quota can use for it. */
function usageOf(object: KubeObject, resource: string): Amounts {
  const usage = amountsOf({ [`count/${resource}`]: 1, [resource]: 1 });
  const pod = podSpecOf(object);
  if (pod) {
    for (const [name, amount] of podAmounts(pod, 'requests')) usage.set(name, amount).set(`requests.${name}`, amount);
    for (const [name, amount] of podAmounts(pod, 'limits')) {
      if (!name.includes('/') && !name.startsWith('hugepages-')) usage.set(`limits.${name}`, amount);
    }
    // An extended resource is counted only with the prefix.
    for (const name of usage.keys()) if (/^(?!count\/|requests\.).*\//.test(name)) usage.delete(name);
  } else if (groupKindOf(object) === 'Service') {
    const { type, ports = [], allocateLoadBalancerNodePorts } = object.spec as ServiceSpec;
    const open = ports.filter(({ nodePort }) => nodePort || type === 'NodePort' || allocateLoadBalancerNodePorts);
    usage.set('services.nodeports', BigInt(open.length) * ONE);
    if (type === 'LoadBalancer') usage.set('services.loadbalancers', ONE);
  } else if (groupKindOf(object) === 'PersistentVolumeClaim') {
    const { resources, storageClassName } = object.spec as PersistentVolumeClaimSpec;
    const storage = amountsOf(resources?.requests).get('storage') ?? 0n;
    const className = object.metadata.annotations?.['volume.beta.kubernetes.io/storage-class'] ?? storageClassName;
    const prefix = `${className ?? ''}.storageclass.storage.k8s.io/`;
    usage.set('requests.storage', storage).set(`${prefix}requests.storage`, storage).set(`${prefix}${resource}`, ONE);
  }
  return usage;
}

function isInScope(object: KubeObject, { scopeName, operator, values }: ScopedResourceSelectorRequirement): boolean {
  const selects = (name: unknown): boolean =>
    matches([{ key: 'name', operator, values } as LabelRequirement], name ? { name: String(name) } : {});
  if (scopeName === 'VolumeAttributesClass') {
    const claim = object.spec as PersistentVolumeClaimSpec;
    return groupKindOf(object) === 'PersistentVolumeClaim' && selects(claim.volumeAttributesClassName);
  }
  const pod = podSpecOf(object);
  if (pod === undefined) return false;
  if (scopeName === 'PriorityClass') return selects(pod.priorityClassName);
  if (scopeName === 'CrossNamespacePodAffinity')
    return /"namespace(s|Selector)":/.test(JSON.stringify(pod.affinity ?? {}));
  if (scopeName.endsWith('Terminating'))
    return (pod.activeDeadlineSeconds === undefined) === scopeName.startsWith('Not');
  const sums = [podAmounts(pod, 'requests'), podAmounts(pod, 'limits')];
  return sums.some((sum) => sum.get('cpu') || sum.get('memory')) === scopeName.startsWith('Not');
}
