// An entry with `adjusts: true` declares no instance. It changes, for one cluster, one that TypeScript declares.
import type { Instance } from '../config/instance';
import { checkInstance } from '../config/schemas';
import type { Problems } from '../core/field';

const ADJUSTABLE = ['values', 'expiresAt'];

/** A cluster's instances, each with the entry that adjusts it. */
export function withAdjustments(entries: Instance[], cluster: string, problems: Problems): Instance[] {
  if (!entries.some(isAdjustment)) return entries;
  const idOf = ({ template, name }: Instance): string => `${cluster}/${template}/${name}`;
  const instances = entries.filter((entry) => !isAdjustment(entry));
  const positions = new Map(instances.map((instance, at) => [idOf(instance), at]));
  for (const adjustment of entries.filter(isAdjustment)) {
    const field = problems.about(adjustment, idOf(adjustment));
    const at = positions.get(idOf(adjustment)) ?? -1;
    const base = instances[at];
    checkInstance(adjustment, field);
    for (const key of Object.keys(adjustment.props).filter((one) => !ADJUSTABLE.includes(one))) {
      field.at(key).error('this cannot be adjusted', 'Set only `values` and `expiresAt` here.');
    }
    // A cluster's labels can change by discovery, which this must not stop.
    if (base === undefined) {
      field.warn('the entry adjusts an instance that is not on this cluster', 'Correct its name, or delete it.');
    } else if (base.origin !== undefined || base.adjustment !== undefined) {
      field.error(`it has an entry already, at ${problems.placeOf(base.adjustment ?? base)}`, 'Make one of the two.');
    } else if (field.isValid) {
      const { expiresAt } = adjustment.props;
      instances[at] = { ...base, adjustment, ...(expiresAt && { props: { ...base.props, expiresAt } }) };
    }
  }
  return instances;
}

function isAdjustment({ origin }: Instance): boolean {
  return origin?.isAdjustment === true;
}
