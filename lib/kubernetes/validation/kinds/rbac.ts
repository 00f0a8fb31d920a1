import type { ClusterRole, RoleBinding, Subject } from 'kubernetes-types/rbac/v1';
import type { Field } from '../rule';
import { needFormat, PATH_SEGMENT, SUBDOMAIN } from '../rules/formats';
import { checkLabelSelector } from '../rules/metadata';
import { checkChoice, each, forbid, need, needChoice } from '../rules/values';

/** The namespaced and the cluster-wide kind have the same fields. */
type AnyKind<T> = Omit<T, 'kind'> & { kind: string };

const GROUP = ['rbac.authorization.k8s.io'];

export function checkRole({ kind, rules, aggregationRule }: AnyKind<ClusterRole>, root: Field): void {
  each(rules, root.at('rules'), ({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }, field) => {
    need(verbs, field.at('verbs'), 'List at least one verb, such as "get".');
    if (nonResourceURLs?.length) {
      forbid(kind === 'Role', field.at('nonResourceURLs'), 'outside a ClusterRole');
      const hasResources = apiGroups?.length || resources?.length || resourceNames?.length;
      forbid(hasResources, field.at('nonResourceURLs'), 'in a rule about resources');
    } else {
      need(apiGroups, field.at('apiGroups'), 'List at least one API group. The core group is "".');
      need(resources, field.at('resources'), 'List at least one resource, such as "pods".');
    }
  });
  if (!aggregationRule) return;
  const field = root.at('aggregationRule').at('clusterRoleSelectors');
  need(aggregationRule.clusterRoleSelectors, field, 'Give at least one selector.');
  each(aggregationRule.clusterRoleSelectors, field, checkLabelSelector);
}

export function checkBinding({ kind, roleRef, subjects }: AnyKind<RoleBinding>, root: Field): void {
  const isNamespaced = kind === 'RoleBinding';
  const field = root.at('roleRef');
  checkChoice(roleRef?.apiGroup || undefined, GROUP, field.at('apiGroup'));
  needChoice(roleRef?.kind, isNamespaced ? ['Role', 'ClusterRole'] : ['ClusterRole'], field.at('kind'));
  needFormat(roleRef?.name, PATH_SEGMENT, field.at('name'));
  each(subjects, root.at('subjects'), (subject, place) => checkSubject(subject, isNamespaced, place));
}

function checkSubject({ kind, name, apiGroup, namespace }: Subject, isNamespaced: boolean, field: Field): void {
  needChoice(kind, ['ServiceAccount', 'User', 'Group'], field.at('kind'));
  if (kind === 'ServiceAccount') {
    needFormat(name, SUBDOMAIN, field.at('name'));
    forbid(apiGroup, field.at('apiGroup'), 'for a ServiceAccount');
    if (!isNamespaced) need(namespace, field.at('namespace'), "Give the ServiceAccount's namespace.");
  } else {
    need(name, field.at('name'));
    checkChoice(apiGroup || undefined, GROUP, field.at('apiGroup'));
  }
}
