import type { Container, ResourceRequirements } from 'kubernetes-types/core/v1';
import { memoize } from '../../../core/data';
import { quote } from '../../../core/text';
import { isLabelKey } from '../../names';
import { parseQuantity } from '../../quantity';
import { type Field, supports } from '../rule';
import { each, forbid, needChoice } from '../rules/values';
import type { PodContext } from './index';

type Amounts = ResourceRequirements['limits'];

const isHugePages = (name: string): boolean => name.startsWith('hugepages-');
const isExtended = (name: string): boolean => name.includes('/') && !name.includes('kubernetes.io/');
const hasCpuOrMemory = (amounts: Amounts): boolean => amounts?.cpu !== undefined || amounts?.memory !== undefined;

/**
 * In thousandths, rounded away from zero as the server stores it. NaN if absent, so that no comparison holds.
 * A fleet has few distinct quantities, and parsing is most of what checking them costs.
 */
const millis = memoize((quantity: unknown): number => {
  const exact = Number(((parseQuantity(quantity) ?? NaN) * 1000).toPrecision(15));
  return Math.sign(exact) * Math.ceil(Math.abs(exact));
});

export function checkResources(resources: ResourceRequirements, pod: PodContext, field: Field): void {
  const { limits, requests, claims } = resources;
  const limitsHugePages = checkQuantities(limits, field.at('limits'));
  const requestsHugePages = checkQuantities(requests, field.at('requests'));
  if ((limitsHugePages || requestsHugePages) && !hasCpuOrMemory(limits) && !hasCpuOrMemory(requests)) {
    field.error('huge pages are asked for without cpu or memory', 'Add a request or limit for cpu or memory.');
  }
  for (const name in requests) {
    const request = requests[name];
    const limit = limits?.[name];
    if (isExtended(name) || isHugePages(name)) {
      if (millis(request) === millis(limit)) continue;
      const message = `the request for ${name} is ${quote(request)}, but its limit is ${quote(limit)}`;
      const place = limit === undefined ? field.at('limits') : field.at('requests').at(name);
      place.error(message, 'This resource cannot be overcommitted: set a limit equal to the request.');
    } else if (millis(request) > millis(limit)) {
      const message = `the request for ${name}, ${quote(request)}, is above its limit, ${quote(limit)}`;
      field.at('requests').at(name).error(message, 'Lower the request, or raise the limit.');
    }
  }
  if (claims === undefined || !supports(field, 'resourceClaims')) return;
  const known = pod.spec.resourceClaims?.flatMap((claim) => claim.name || []) ?? [];
  each(claims, field.at('claims'), (claim, at) => needChoice(claim.name, known, at.at('name')));
}

/** Returns whether there are huge pages among them. */
export function checkQuantities(amounts: Amounts, field: Field): boolean {
  let hugePages = false;
  for (const name in amounts) {
    const quantity = amounts[name];
    const amount = millis(quantity);
    if (amount < 0) field.at(name).error(`${quote(quantity)} is negative`, 'Use 0 or more.');
    if (name === 'cpu' || name === 'memory' || name === 'ephemeral-storage') continue;
    const at = field.at(name);
    const isValid = isExtended(name)
      ? !name.startsWith('requests.') && isLabelKey(`requests.${name}`) && isLabelKey(name)
      : isLabelKey(name) && (name.includes('/') || isHugePages(name));
    if (!isValid) {
      const hint = 'Use cpu, memory, ephemeral-storage, hugepages-<size>, or a name with a domain: nvidia.com/gpu.';
      at.error(`${quote(name)} is not a resource of containers`, hint);
    } else if (isExtended(name)) {
      if (amount % 1000 > 0) at.error(`${quote(quantity)} is a fraction of ${name}`, 'Use a whole number.');
    } else if (isHugePages(name)) {
      hugePages = true;
      const page = parseQuantity(name.slice('hugepages-'.length)) ?? 0;
      if (page <= 0 || !Number.isInteger(page) || Math.ceil(amount / 1000) % page > 0) {
        at.error(`${quote(quantity)} is not a whole number of ${name}`, 'Use a multiple of the page size.');
      }
    }
  }
  return hugePages;
}

/** `spec.resources`: the budget that the containers share. */
export function checkPodResources(resources: ResourceRequirements, pod: PodContext, specField: Field): void {
  const field = specField.at('resources');
  const { limits, requests } = resources;
  forbid(resources.claims, field.at('claims'), 'for a whole pod', 'Move the claims to a container.');
  // A Pod takes the cpu and memory that it leaves out from its containers.
  const filledIn = pod.isPod && !hasCpuOrMemory(limits) && !hasCpuOrMemory(requests);
  checkResources({ requests, limits: filledIn ? { cpu: '0', ...limits } : limits }, pod, field);
  for (const part of ['limits', 'requests'] as const) {
    for (const name in resources[part]) {
      if (name === 'cpu' || name === 'memory' || isHugePages(name)) continue;
      field.atPath([part, name]).error(`${quote(name)} cannot be set for a whole pod`, 'Move it to a container.');
    }
  }
  const ceilings = pod.isPod ? { ...limits, ...requests } : requests;
  for (const name in ceilings) {
    if (peakRequest(pod, name) <= millis(ceilings[name])) continue;
    const message = `the containers together request more ${name} than the pod's ${quote(ceilings[name])}`;
    field.at('requests').at(name).error(message, "Raise the pod's amount, or lower the containers' requests.");
  }
  each(pod.spec.containers, specField.at('containers'), (container, at) => {
    for (const name in limits) {
      const limit = container.resources?.limits?.[name];
      if (!(millis(limit) > millis(limits[name]))) continue;
      const message = `${quote(limit)} is above the pod's limit, ${quote(limits[name])}`;
      at.at('resources').at('limits').at(name).error(message, "Lower it, or raise the pod's limit.");
    }
  });
}

/** Init containers run one by one, beside the sidecars that started before them. */
function peakRequest({ spec, isPod }: PodContext, name: string): number {
  const requestOf = ({ resources }: Container): number =>
    millis(resources?.requests?.[name] ?? (isPod ? resources?.limits?.[name] : 0)) || 0;
  let running = 0;
  let peak = 0;
  for (const container of spec.initContainers ?? []) {
    peak = Math.max(peak, running + requestOf(container));
    if (container.restartPolicy === 'Always') running += requestOf(container);
  }
  for (const container of spec.containers ?? []) running += requestOf(container);
  return Math.max(peak, running);
}
