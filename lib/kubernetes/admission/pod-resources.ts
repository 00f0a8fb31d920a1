import type { Container, PodSpec, ResourceRequirements } from 'kubernetes-types/core/v1';
import type { Field } from '../../core/field';
import { toNanos } from '../quantity';

/** Amounts in billionths, by the name of the resource. */
export type Amounts = Map<string, bigint>;

export function amountsOf(quantities: Readonly<Record<string, unknown>> = {}): Amounts {
  return new Map(Object.entries(quantities).map(([name, quantity]) => [name, toNanos(quantity) ?? 0n]));
}

/** The init containers and containers of a pod, each with its place below the pod's `spec`. */
export function containersAt(pod: PodSpec, spec: Field): [container: Container, field: Field][] {
  return (['initContainers', 'containers'] as const).flatMap((list) =>
    (pod[list] ?? []).map((container, index): [Container, Field] => [container, spec.at(list).at(index)]),
  );
}

export function ownResourcesOf(pod: PodSpec): ResourceRequirements | undefined {
  return (pod as { resources?: ResourceRequirements }).resources;
}

/** The most that a pod needs at any time: init containers run one by one, each beside the sidecars before it. */
export function podAmounts(pod: PodSpec, side: 'requests' | 'limits'): Amounts {
  const sidecars: Amounts = new Map();
  const peak: Amounts = new Map();
  const raise = (containers: readonly Container[]): void => {
    const running = new Map(sidecars);
    for (const { resources } of containers) add(running, amountsOf(resources?.[side]));
    for (const [name, amount] of running) if (amount >= (peak.get(name) ?? 0n)) peak.set(name, amount);
  };
  for (const container of pod.initContainers ?? []) {
    raise([container]);
    if (container.restartPolicy === 'Always') add(sidecars, amountsOf(container.resources?.[side]));
  }
  raise(pod.containers);
  const own = ownResourcesOf(pod);
  // Without requests of its own, a pod asks for those of its containers, or else for its limits.
  return new Map([...amountsOf(own?.limits), ...peak, ...amountsOf(own?.[side])]);
}

function add(sum: Amounts, more: Amounts): void {
  for (const [name, amount] of more) sum.set(name, (sum.get(name) ?? 0n) + amount);
}
