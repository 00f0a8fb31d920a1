import { object, selector, values, variants } from './variants';

const apiGroup = 'rbac.authorization.k8s.io';
const rbac = (kind, body) => object(`${apiGroup}/v1`, kind, body, 'Shop:reader');
const rule = { apiGroups: [''], resources: ['pods'], resourceNames: ['a'], verbs: ['get'] };
const urls = { nonResourceURLs: ['/healthz'], verbs: ['get'] };
const roleRef = { apiGroup, kind: 'ClusterRole', name: 'system:view' };
const subjects = [
  { kind: 'ServiceAccount', name: 'shop', namespace: 'a' },
  { kind: 'User', name: 'A/b@example.com' },
  { apiGroup, kind: 'Group', name: 'a' },
];

export default [
  ...variants(
    rbac('Role', { rules: [rule] }),
    [{ rules: undefined }],
    [{ 'rules[0].verbs': [] }, { 'rules[0].apiGroups': undefined }, { 'rules[0].resources': [] }, { rules: [urls] }],
  ),
  ...variants(
    rbac('ClusterRole', { rules: [rule, urls], aggregationRule: { clusterRoleSelectors: [selector] } }),
    [],
    [{ rules: [{ ...rule, ...urls }] }, { aggregationRule: {} }],
  ),
  ...variants(
    rbac('RoleBinding', { roleRef, subjects }),
    [{ 'subjects[0].namespace': undefined, roleRef: { kind: 'Role', name: 'a' } }],
    [
      { 'roleRef.apiGroup': `${apiGroup}/v1` },
      { 'roleRef.name': 'a/b' },
      { 'subjects[0].apiGroup': apiGroup },
      ...values('subjects[1].kind', 'user', undefined),
    ],
  ),
  ...variants(
    rbac('ClusterRoleBinding', { roleRef, subjects }),
    [],
    [{ 'roleRef.kind': 'Role' }, { 'subjects[0].namespace': undefined }],
  ),
];
