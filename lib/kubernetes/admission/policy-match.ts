import type { StringMap } from '../../core/data';
import type { KubeObject } from '../objects';
import { type LabelSelector, matches, type Selector } from '../selector';
import type { MatchResources, ResourceRule } from './policy-model';

/** The address of a kind in the API. */
export interface Resource {
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  readonly isNamespaced: boolean;
}

export type Operation = 'CREATE' | 'UPDATE';

const NAME_LABEL = 'kubernetes.io/metadata.name';

export function matchesResource(
  match: MatchResources | undefined,
  resource: Resource,
  name: string,
  operation: Operation,
): boolean {
  const { resourceRules = [], excludeResourceRules = [], matchPolicy } = match ?? {};
  const has = (list: readonly string[] = [], word: string): boolean => list.includes('*') || list.includes(word);
  const covers = (rule: ResourceRule): boolean =>
    has(rule.operations, operation) &&
    has(rule.apiGroups, resource.group) &&
    // The server converts an object to the version that the policy names.
    (matchPolicy !== 'Exact' || has(rule.apiVersions, resource.version)) &&
    (rule.resources ?? []).some((it) => has([it.replace(/\/\*$/, '')], resource.resource)) &&
    (!rule.resourceNames?.length || rule.resourceNames.includes(name)) &&
    rule.scope !== (resource.isNamespaced ? 'Cluster' : 'Namespaced');
  return (resourceRules.length === 0 || resourceRules.some(covers)) && !excludeResourceRules.some(covers);
}

/** Whether a policy that matches an object is written for the object's own API version. */
export function matchesVersion({ resourceRules = [] }: MatchResources, { version }: Resource): boolean {
  return resourceRules.some(({ apiVersions = [] }) => apiVersions.includes('*') || apiVersions.includes(version));
}

export function matchesLabels(selector: LabelSelector | undefined, labels: StringMap = {}): boolean {
  return matches(requirementsOf(selector), labels);
}

/** Of a Namespace that the fleet cannot see, only the name is known. Where that does not decide, there is no answer. */
export function matchesNamespace(
  selector: LabelSelector | undefined,
  name: string | undefined,
  namespace: KubeObject | undefined,
): boolean | undefined {
  if (namespace !== undefined) return matchesLabels(selector, namespace.metadata.labels);
  const all = requirementsOf(selector);
  const decided = all.filter(({ key }) => key === NAME_LABEL && name !== undefined);
  if (!matches(decided, { [NAME_LABEL]: name ?? '' })) return false;
  return decided.length === all.length ? true : undefined;
}

function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): Selector {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({
    key,
    operator: 'In' as const,
    values: [value],
  }));
  return [...equalities, ...matchExpressions];
}
