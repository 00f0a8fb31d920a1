import { type DataMap, isMap, ownValue } from '../../core/data';
import { error, type Problem } from '../../core/problem';
import type { ResolvedInstance } from '../../resolve/model';
import { namespaceOf } from '../../resolve/resolve-instance';
import type { Claim } from './claim';

const STAND_IN = 'q0';

/** Through the template's `namespace` function, a row's name, labels or values choose where its objects go. */
export function checkNamespace(claim: Claim, instance: ResolvedInstance, users: readonly string[]): Problem[] {
  const { id, source, cluster } = claim;
  const { namespace } = instance;
  const isIn = (pattern: RegExp | undefined): boolean => pattern !== undefined && namespace.search(pattern) >= 0;
  if (users.includes(id) || isIn(source.sharedNamespaces)) return [];
  const isSystem = /^kube-|^default$/.test(namespace) || namespace === cluster?.delivery?.namespace;
  const owner = isSystem ? 'the cluster' : users[0];
  if (owner !== undefined) {
    const hint = "Choose another name. If it is meant to be shared, add it to the source's `sharedNamespaces`.";
    return [error(`its namespace would be "${namespace}", which belongs to ${owner}`, { hint })];
  }
  if (isIn(source.ownNamespaces) || hasFixedPart(claim, instance)) return [];
  const hint =
    "Add a prefix in the template's `namespace` function, or match the names that are free in the source's `ownNamespaces`.";
  return [error(`it chooses the whole name of its namespace, "${namespace}", which the cluster may have`, { hint })];
}

/**
 * The fleet does not know a cluster's other namespaces, so only text of the fleet's own keeps a row out of them. To find
 * such text, the function is asked again with a stand-in for all that the row has chosen.
 */
function hasFixedPart({ source }: Claim, instance: ResolvedInstance): boolean {
  const { props } = instance.declared;
  const prefix = `${source.name}-`;
  const name = (instance.name.startsWith(prefix) ? prefix : '') + STAND_IN;
  const labels = { ...instance.labels, ...replaced(props.labels ?? {}), ...source.labels };
  const isGiven = (key: string): boolean => ownValue((props.values ?? {}) as DataMap, key) !== undefined;
  const given = Object.fromEntries(Object.entries(instance.values).filter(([key]) => isGiven(key)));
  try {
    const namespace = namespaceOf({ ...instance, name, labels }, { ...instance.values, ...replaced(given) });
    return typeof namespace !== 'string' || /[a-z0-9]/i.test(namespace.replaceAll(STAND_IN, ''));
  } catch {
    // It takes only what it knows.
    return true;
  }
}

function replaced<T>(value: T): T {
  if (typeof value === 'string') return STAND_IN as T;
  if (Array.isArray(value)) return value.map(replaced) as T;
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaced(item)])) as T;
}
