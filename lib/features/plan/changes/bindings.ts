import { type DataMap, type FieldPath, formatPath, valueAt } from '../../../core/data';
import { HIDDEN } from '../../../secrets/values';
import { type Bindings, escapeText } from './patterns';

/** What is an instance's own, and so may stand as a placeholder. */
export interface Identity {
  readonly id: string;
  readonly namespace: string | undefined;
  /** From the old and the new header, so without secrets. They are one object if the header is unchanged. */
  readonly oldValues: DataMap | undefined;
  readonly newValues: DataMap | undefined;
}

/** The placeholders for the old or the new side of an instance's changes. They are worked out when first needed. */
export function bindingsOf(identity: Identity, side: 'oldValues' | 'newValues'): (withEdited: boolean) => Bindings {
  const known: Bindings[] = [];
  return (withEdited) => {
    const isAll = withEdited || identity.oldValues === identity.newValues;
    known[Number(isAll)] ??= collect(identity, identity[side], isAll);
    return known[Number(isAll)] as Bindings;
  };
}

function collect({ id, namespace, oldValues, newValues }: Identity, values: unknown, isAll: boolean): Bindings {
  const [cluster = '', , name = ''] = id.split('/');
  const bindings = new Map([['name', escapeText(name)]]);
  if (namespace) bindings.set('namespace', escapeText(namespace));
  bindings.set('cluster', escapeText(cluster));
  const visit = (value: unknown, path: FieldPath): void => {
    if (typeof value === 'object') {
      for (const [key, item] of Object.entries(value ?? {})) visit(item, [...path, Array.isArray(value) ? +key : key]);
    } else if (value !== undefined && value !== '' && value !== HIDDEN) {
      if (!isAll && valueAt(oldValues, path) !== valueAt(newValues, path)) return;
      bindings.set(escapeText(formatPath(['values', ...path])), escapeText(String(value)));
    }
  };
  visit(values, []);
  return bindings;
}
