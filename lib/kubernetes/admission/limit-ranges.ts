import type { LimitRange, LimitRangeItem, PersistentVolumeClaimSpec } from 'kubernetes-types/core/v1';
import type { Field } from '../../core/field';
import type { KubeObject } from '../objects';
import { formatNanos } from '../quantity';
import { type Amounts, amountsOf, containersAt, podAmounts } from './pod-resources';
import { podSpecOf } from './requests';

/** Gives a pod's containers the default resources of the namespace, in place, as the server does before other checks. */
export function applyLimitRanges(object: KubeObject, ranges: readonly LimitRange[], root: Field): void {
  const pod = podSpecOf(object);
  if (pod === undefined) return;
  for (const [container, field] of containersAt(pod, root.at('spec'))) {
    for (const { metadata, spec } of ranges) {
      const item = spec?.limits?.find(({ type }) => type === 'Container');
      const { requests, limits } = container.resources ?? {};
      if (item?.default) container.resources = { ...container.resources, limits: { ...item.default, ...limits } };
      if (item?.defaultRequest) {
        container.resources = { ...container.resources, requests: { ...item.defaultRequest, ...requests } };
      }
      for (const [name, limit] of amountsOf(item?.default)) {
        if (limits?.[name] !== undefined || (amountsOf(requests).get(name) ?? 0n) <= limit) continue;
        const message = `it is above the default limit of ${item?.default?.[name]} in the LimitRange "${metadata?.name}"`;
        field.atPath(['resources', 'requests', name]).error(message, `Set resources.limits.${name} too.`);
      }
    }
  }
}

/** Checks a pod or a claim against the least and the most that the namespace allows. */
export function checkLimitRanges(object: KubeObject, ranges: readonly LimitRange[], root: Field): void {
  const pod = podSpecOf(object);
  const spec = root.at('spec');
  for (const range of ranges) {
    for (const item of range.spec?.limits ?? []) {
      const check = (requests: Amounts, limits: Amounts | undefined, field: Field): void =>
        checkItem(item, `the LimitRange "${range.metadata?.name}"`, requests, limits, field);
      if (pod && item.type === 'Pod') check(podAmounts(pod, 'requests'), podAmounts(pod, 'limits'), spec);
      else if (pod && item.type === 'Container') {
        for (const [{ resources }, field] of containersAt(pod, spec)) {
          check(amountsOf(resources?.requests), amountsOf(resources?.limits), field.at('resources'));
        }
      } else if (item.type === 'PersistentVolumeClaim' && object.kind === item.type) {
        const { resources } = object.spec as PersistentVolumeClaimSpec;
        check(amountsOf(resources?.requests), undefined, spec.at('resources'));
      }
    }
  }
}

/** A claim has no `limits`, and its request counts as one. */
function checkItem(
  item: LimitRangeItem,
  owner: string,
  requests: Amounts,
  limits: Amounts | undefined,
  field: Field,
): void {
  const report = (side: 'requests' | 'limits', name: string, bound: string, like: string | undefined): void => {
    const amount = (side === 'requests' ? requests : limits)?.get(name);
    const found = amount === undefined ? 'is not set' : `is ${formatNanos(amount, like)}`;
    const place = item.type === 'Pod' ? field : field.at(side).at(name);
    const subject = item.type === 'Pod' ? `the pod's sum of ${side}.${name}` : 'it';
    place.error(`${subject} ${found}, and ${owner} asks for ${bound} ${like}`, `Set it to ${bound} ${like}.`);
  };
  for (const [name, least] of amountsOf(item.min)) {
    if ((requests.get(name) ?? -1n) < least) report('requests', name, 'at least', item.min?.[name]);
    else if ((limits?.get(name) ?? least) < least) report('limits', name, 'at least', item.min?.[name]);
  }
  for (const [name, most] of amountsOf(item.max)) {
    if (((limits ?? requests).get(name) ?? most + 1n) > most) {
      report(limits ? 'limits' : 'requests', name, 'at most', item.max?.[name]);
    } else if ((requests.get(name) ?? most) > most) report('requests', name, 'at most', item.max?.[name]);
  }
  for (const [name, ratio] of amountsOf(limits && item.maxLimitRequestRatio)) {
    const [request = 0n, limit = 0n] = [requests.get(name), limits?.get(name)];
    if (request > 0 && limit > 0 && limit * 10n ** 9n <= ratio * request) continue;
    const message = `${owner} asks for a ${name} limit of at most ${item.maxLimitRequestRatio?.[name]} times the request`;
    field.error(message, 'Set both above zero, and closer to each other.');
  }
}
