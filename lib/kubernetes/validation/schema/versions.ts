import editDistance from 'damerau-levenshtein';
import { compareText, type FieldPath, memoize } from '../../../core/data';
import type { FieldProblem } from '../../../core/field';
import { closest, quote, suggest } from '../../../core/text';
import { groupOf } from '../../objects';
import { builtInKinds, builtInType, NEWEST_MINOR, NEWEST_SERVER, OLDEST_MINOR } from './types';
import type { Strictness } from './walk';

const LIVE_HINT = 'Ask the cluster, with "cdk8s-fleet plan --live".';

/** Whether only Kubernetes itself can serve this group. A CRD's group has a dot, and may well end in `.k8s.io`. */
export const isBuiltInGroup = memoize((apiVersion: string): boolean => {
  const group = groupOf(apiVersion);
  const keys = [...Object.keys(builtInKinds()), ...EARLY_REMOVALS.keys()];
  return !group.includes('.') || keys.some((key) => key.startsWith(`${group}/`));
});

/** Why a cluster does not serve a kind of a built-in group, or may not. */
export function availabilityProblem(apiVersion: string, kind: string, minor: number): FieldProblem | undefined {
  const key = `${apiVersion} ${kind}`;
  const nearest = nearestMinor(minor);
  const known = builtInKinds()[key];
  const problem = (severity: FieldProblem['severity'], message: string, hint: string): FieldProblem => {
    return { severity, path: ['apiVersion'], message: `${kind} in ${apiVersion} ${message}`, hint };
  };
  const instead = (otherwise: string): string => {
    const best = bestVersionOf(kind, groupOf(apiVersion), nearest);
    return best === undefined || best === apiVersion ? otherwise : `Use ${best}.`;
  };

  if (known?.in.includes(nearest)) {
    if (minor < OLDEST_MINOR && /^flowcontrol\..*\/v1$/.test(apiVersion)) {
      const message = `is not served by Kubernetes 1.${minor}: it came with 1.29`;
      return problem('error', message, 'Use v1beta3 of this group.');
    }
    if (!known.off?.includes(nearest)) return undefined;
    const hint = instead('Make sure that the API server turns it on, with --runtime-config and its feature gate.');
    return problem('warning', `is off by default in Kubernetes 1.${nearest}`, hint);
  }
  const first = known?.in[0] ?? 0;
  if (first > nearest) {
    if (mayHaveMore(minor)) return problem('warning', `came with Kubernetes 1.${minor} or 1.${first}`, LIVE_HINT);
    const hint = instead("Remove it, or correct the cluster's kubernetesVersion.");
    return problem('error', `is not served by Kubernetes 1.${minor}: it came with 1.${first}`, hint);
  }
  const removal = known ? { minor: Math.max(...known.in.filter((it) => it < nearest)) + 1 } : EARLY_REMOVALS.get(key);
  if (removal === undefined) return unknownApi(apiVersion, kind, minor);
  const hint = removal.hint ?? instead('Remove it: no later version has this kind.');
  if (minor < removal.minor)
    return problem('warning', `has no schema here, and goes in Kubernetes 1.${removal.minor}`, hint);
  return problem('error', `was removed in Kubernetes 1.${removal.minor}`, hint);
}

function unknownApi(apiVersion: string, kind: string, minor: number): FieldProblem {
  const nearest = nearestMinor(minor);
  const isCertain = !mayHaveMore(minor) && (minor >= OLDEST_MINOR || !/alpha|beta/.test(apiVersion));
  const severity = isCertain ? 'error' : 'warning';
  const subject = isCertain ? `Kubernetes 1.${minor}` : `the nearest schema, that of 1.${sourceOf(nearest)},`;
  const message = `${subject} has no kind ${quote(kind)} in ${quote(apiVersion)}`;
  const best = bestVersionOf(kind, groupOf(apiVersion), nearest);
  if (best !== undefined) return { severity, path: ['apiVersion'], message, hint: `Use ${best}.` };
  const all = servedIn(nearest);
  const siblings = all.filter((it) => it.apiVersion === apiVersion).map((it) => it.kind);
  const match = closest(kind, siblings) ?? closest(kind, new Set(all.map((it) => it.kind)));
  if (match !== undefined) {
    const home = siblings.includes(match) ? '' : ` in ${bestVersionOf(match, groupOf(apiVersion), nearest)}`;
    const isTypo = mayHaveMore(minor) && isSlip(kind, siblings);
    return { severity: isTypo ? 'error' : severity, path: ['kind'], message, hint: `Did you mean "${match}"${home}?` };
  }
  if (siblings.length > 0) return { severity, path: ['kind'], message, hint: suggest(kind, siblings) };
  return { severity, path: ['apiVersion'], message, hint: "A custom resource's apiVersion is like example.com/v1." };
}

/** The built-in kinds that a cluster serves with its default settings. */
export function kindsOnByDefault(minor: number): { apiVersion: string; kind: string }[] {
  const current = servedIn(nearestMinor(minor)).filter(
    ({ apiVersion, kind }) => !availabilityProblem(apiVersion, kind, minor),
  );
  const early = [...EARLY_REMOVALS].filter(([key, removal]) => minor < removal.minor && !key.includes('alpha'));
  return [...current, ...early.map(([key]) => kindOf(key))];
}

function kindOf(key: string): { apiVersion: string; kind: string } {
  const [apiVersion, kind] = key.split(' ') as [string, string];
  return { apiVersion, kind };
}

function servedIn(minor: number): { apiVersion: string; kind: string }[] {
  return Object.entries(builtInKinds())
    .filter(([, entry]) => entry.in.includes(minor))
    .map(([key]) => kindOf(key));
}

/** The most mature version of a kind, in the same group if it is there. */
function bestVersionOf(kind: string, group: string, minor: number): string | undefined {
  const rank = (apiVersion: string): number =>
    (groupOf(apiVersion) === group ? 0 : 3) + (apiVersion.includes('alpha') ? 2 : apiVersion.includes('beta') ? 1 : 0);
  return servedIn(minor)
    .filter((it) => it.kind === kind)
    .map((it) => it.apiVersion)
    .sort((a, b) => rank(a) - rank(b) || compareText(b, a))[0];
}

/** Whether a version may have kinds and fields that its schemas here lack. */
function mayHaveMore(minor: number): boolean {
  return minor > NEWEST_SERVER && minor !== NEWEST_MINOR;
}

function sourceOf(nearest: number): number {
  return mayHaveMore(nearest) ? NEWEST_SERVER : nearest;
}

/** Closer than a new field would be to an old one. A plural is not, as `podIPs` came after `podIP`. */
function isSlip(name: string, known: readonly string[]): boolean {
  const [written, meant = ''] = [name, closest(name, known)].map((word) => word?.toLowerCase()) as [string, string?];
  return meant !== '' && written !== `${meant}s` && editDistance(written, meant).steps <= (written.length < 12 ? 1 : 2);
}

/** The nearest version that has schemas. */
export function nearestMinor(minor: number): number {
  return Math.min(Math.max(minor, OLDEST_MINOR), NEWEST_MINOR);
}

/** With another version's schema, what the cluster might accept after all is only a warning. */
export function strictnessFor(apiVersion: string, kind: string, minor: number): Strictness {
  const nearest = nearestMinor(minor);
  const unknownField = (path: FieldPath, known: readonly string[]): FieldProblem => {
    const name = String(path.at(-1));
    const others = minorsWithField(apiVersion, kind, path);
    const isCertain = mayHaveMore(minor)
      ? others.length === 0 && isSlip(name, known)
      : minor === nearest || (minor === 28 && !goneAfter28(apiVersion, path));
    const severity = isCertain ? 'error' : 'warning';
    if (others.length === 0) {
      const message = `unknown field ${quote(name)}${isCertain ? '' : ` in the nearest schema, that of 1.${sourceOf(nearest)}`}`;
      return { severity, path, message, hint: suggest(name, known) };
    }
    const isNewer = (others[0] as number) > nearest;
    if (isNewer && mayHaveMore(minor)) {
      return {
        severity,
        path,
        message: `the field came with Kubernetes 1.${minor} or 1.${others[0]}`,
        hint: LIVE_HINT,
      };
    }
    const when = isNewer ? `came with 1.${others[0]}` : `was last in 1.${others.at(-1)}`;
    const match = closest(name, known);
    const remove = match ? `Did you mean "${match}"? If not, remove` : 'Remove';
    const message = `Kubernetes 1.${minor} has no field ${quote(name)}: it ${when}`;
    return { severity, path, message, hint: `${remove} it, or correct the cluster's kubernetesVersion.` };
  };
  return { changeable: minor === nearest ? 'error' : 'warning', unknownField };
}

/** 1.29 took `claims` from the resources of volume claims, and alpha APIs change freely. */
function goneAfter28(apiVersion: string, path: FieldPath): boolean {
  return apiVersion.includes('alpha') || (path.at(-1) === 'claims' && path.at(-2) === 'resources');
}

function minorsWithField(apiVersion: string, kind: string, path: FieldPath): number[] {
  return (builtInKinds()[`${apiVersion} ${kind}`]?.in ?? []).filter((minor) =>
    path.reduce((type, key) => type?.at(key), builtInType(apiVersion, kind, minor)),
  );
}

const POD_SECURITY = 'Label the namespace for Pod Security Admission instead: pod-security.kubernetes.io/enforce.';
const NO_SUCCESSOR = 'Remove it: it has no successor.';
const RBAC = 'ClusterRole ClusterRoleBinding Role RoleBinding';
const FLOW_CONTROL = 'FlowSchema PriorityLevelConfiguration';

/** The APIs that went before the oldest schema: the first minor version without each, and a hint if no later version has the kind. */
const TABLE: readonly (readonly [minor: number, apiVersion: string, kinds: string, hint?: string])[] = [
  [16, 'extensions/v1beta1', 'DaemonSet Deployment NetworkPolicy ReplicaSet'],
  [16, 'extensions/v1beta1', 'PodSecurityPolicy', POD_SECURITY],
  [16, 'apps/v1beta1', 'ControllerRevision Deployment StatefulSet'],
  [16, 'apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  [19, 'auditregistration.k8s.io/v1alpha1', 'AuditSink', NO_SUCCESSOR],
  [20, 'settings.k8s.io/v1alpha1', 'PodPreset', NO_SUCCESSOR],
  [21, 'batch/v2alpha1', 'CronJob'],
  [21, 'discovery.k8s.io/v1alpha1', 'EndpointSlice'],
  [22, 'admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  [22, 'apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition'],
  [22, 'apiregistration.k8s.io/v1beta1', 'APIService'],
  [22, 'authentication.k8s.io/v1beta1', 'TokenReview'],
  [22, 'authorization.k8s.io/v1beta1', 'LocalSubjectAccessReview SelfSubjectAccessReview'],
  [22, 'authorization.k8s.io/v1beta1', 'SelfSubjectRulesReview SubjectAccessReview'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'extensions/v1beta1', 'Ingress'],
  [22, 'networking.k8s.io/v1beta1', 'Ingress IngressClass'],
  [22, 'rbac.authorization.k8s.io/v1beta1', RBAC],
  [22, 'scheduling.k8s.io/v1beta1', 'PriorityClass'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  [23, 'rbac.authorization.k8s.io/v1alpha1', RBAC],
  [23, 'scheduling.k8s.io/v1alpha1', 'PriorityClass'],
  [24, 'node.k8s.io/v1alpha1', 'RuntimeClass'],
  [25, 'autoscaling/v2beta1', 'HorizontalPodAutoscaler'],
  [25, 'batch/v1beta1', 'CronJob'],
  [25, 'discovery.k8s.io/v1beta1', 'EndpointSlice'],
  [25, 'events.k8s.io/v1beta1', 'Event'],
  [25, 'node.k8s.io/v1beta1', 'RuntimeClass'],
  [25, 'policy/v1beta1', 'PodDisruptionBudget'],
  [25, 'policy/v1beta1', 'PodSecurityPolicy', POD_SECURITY],
  [26, 'autoscaling/v2beta2', 'HorizontalPodAutoscaler'],
  [26, 'flowcontrol.apiserver.k8s.io/v1beta1', FLOW_CONTROL],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2', FLOW_CONTROL],
  [29, 'networking.k8s.io/v1alpha1', 'ClusterCIDR', NO_SUCCESSOR],
];

/** By `apiVersion Kind`. Later removals are read from the schemas. */
const EARLY_REMOVALS = new Map<string, { readonly minor: number; readonly hint?: string }>();
for (const [minor, apiVersion, kinds, hint] of TABLE) {
  for (const kind of kinds.split(' ')) EARLY_REMOVALS.set(`${apiVersion} ${kind}`, { minor, hint });
}
