import { valueAt } from '../core/data';
import { groupOf, isCrd, type KubeObject } from './objects';
import { isBuiltInGroup } from './validation/schema/versions';

const RBAC = 'rbac.authorization.k8s.io';

export function isCustom({ apiVersion }: KubeObject): boolean {
  return !isBuiltInGroup(apiVersion);
}

/** The kinds, as `Kind.group`, that the CRDs among some objects define. */
export function definedKinds(objects: readonly KubeObject[]): string[] {
  return objects.filter(isCrd).map(({ spec }) => `${valueAt(spec, ['names', 'kind'])}.${valueAt(spec, ['group'])}`);
}

/**
 * The API groups in which a workload among these objects may make CRDs once it runs, with `*` for any. No output shows
 * such a CRD. But its operator must have the right to create CRDs, and rights in their group.
 */
export function groupsMadeAtRunTime(objects: readonly KubeObject[]): string[] {
  const grants = objects.filter(({ kind, apiVersion }) => kind.includes('Role') && groupOf(apiVersion) === RBAC);
  if (grants.length === 0) return [];
  const isAdmin = grants.some(
    ({ kind, roleRef }) => kind === 'ClusterRoleBinding' && valueAt(roleRef, ['name']) === 'cluster-admin',
  );
  const createsCrds = grants
    .flatMap(({ kind, rules }) => (kind === 'ClusterRole' ? listAt(rules) : []))
    .some(
      (rule) =>
        covers(rule, 'apiGroups', 'apiextensions.k8s.io') &&
        covers(rule, 'resources', 'customresourcedefinitions') &&
        covers(rule, 'verbs', 'create'),
    );
  if (!isAdmin && !createsCrds) return [];
  return [...groupsOf(grants.flatMap(({ rules }) => listAt(rules))), ...(isAdmin ? ['*'] : [])];
}

/** The API groups, with `*` for any, whose objects the server refuses while a webhook among these objects is down. */
export function groupsBehindWebhooks(objects: readonly KubeObject[]): string[] {
  return objects
    .flatMap(({ kind, webhooks }) => (kind.endsWith('WebhookConfiguration') ? listAt(webhooks) : []))
    .filter((webhook) => valueAt(webhook, ['failurePolicy']) !== 'Ignore')
    .flatMap((webhook) => groupsOf(listAt(webhook, 'rules')));
}

function groupsOf(rules: readonly unknown[]): string[] {
  return rules.flatMap((rule) => listAt(rule, 'apiGroups')).map(String);
}

function covers(rule: unknown, key: string, wanted: string): boolean {
  return listAt(rule, key).some((item) => item === wanted || item === '*');
}

/** The objects have not been checked yet. */
function listAt(value: unknown, ...path: string[]): readonly unknown[] {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list : [];
}
