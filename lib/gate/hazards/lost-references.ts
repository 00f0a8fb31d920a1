import { type KubeObject, objectName } from '../../kubernetes/objects';
import { indexOf, needsOf } from './cluster-index';
import type { Hazard, HazardContext } from './index';

/**
 * A reference that is changed to a name which the output lacks, and so leaves the object that was meant unused. A name
 * alone proves nothing, since its object may come from elsewhere.
 */
export function lostReferences(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  const [was, is] = [needsOf(before), needsOf(after)];
  const only = (some: typeof was, others: typeof was): typeof was =>
    some.filter(({ kind, name }) => name && !others.some((other) => other.kind === kind && other.name === name));
  const dropped = only(was, is);
  if (dropped.length === 0) return [];
  const index = indexOf(cluster);
  const { namespace } = after.metadata;
  const hazards = new Map<string, Hazard>();
  for (const { kind, name } of only(is, was)) {
    const earlier = dropped.filter((need) => need.kind === kind);
    if (earlier.length === 0 || index.find(kind, namespace, name) || isBuiltIn(kind, name)) continue;
    const meant = [
      ...earlier.flatMap((need) => index.find(kind, namespace, need.name) ?? []),
      ...index.siblingsOf(after).filter((sibling) => sibling.kind === kind && cluster.added?.has(sibling)),
    ].find((candidate) => index.usersOf(candidate).length === 0);
    if (meant === undefined) continue;
    const message = `it now needs the ${kind} "${name}", which is not in the output, and nothing uses ${objectName(meant)}`;
    hazards.set(message, { type: 'outage', message, hint: 'Use the same name in both places.' });
  }
  return [...hazards.values()];
}

/** Every namespace has these. */
function isBuiltIn(kind: string, name: unknown): boolean {
  return (kind === 'ServiceAccount' && name === 'default') || (kind === 'ConfigMap' && name === 'kube-root-ca.crt');
}
