import { formatPath, memoize } from '../../core/data';
import { Admission } from '../../kubernetes/admission';
import { isCustom } from '../../kubernetes/custom-kinds';
import { isCrd, type KubeObject } from '../../kubernetes/objects';
import { ClusterApi } from '../../kubernetes/validation/cluster-api';
import { isEncrypted } from '../../secrets/objects';
import type { Hazard, HazardContext } from './index';

const apiOf = memoize(
  ({ kubernetesVersion, installed = [], objects }: HazardContext) =>
    new ClusterApi(kubernetesVersion, [...installed, ...objects].filter(isCrd)),
  new WeakMap(),
);

const admissionOf = memoize(
  (cluster: HazardContext) => new Admission(apiOf(cluster), cluster.objects, cluster.installed),
  new WeakMap(),
);

/** The ValidatingAdmissionPolicies that match an `UPDATE`, and so may compare `object` with `oldObject`. */
export function updatePolicies(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  if (isEncrypted(before) || isEncrypted(after)) return [];
  return admissionOf(cluster)
    .checkUpdate(before, after)
    .filter(({ severity }) => severity === 'error')
    .map(({ message, hint }) => ({ type: 'refused-update', message, hint: hint ?? 'Keep the old value.' }));
}

/** The rules of a CRD that compare a custom resource with the one it replaces, such as `self == oldSelf`. */
export function transitionRules(before: KubeObject, after: KubeObject, cluster: HazardContext): Hazard[] {
  // Between API versions the server converts the old object first.
  if (!isCustom(after) || before.apiVersion !== after.apiVersion) return [];
  return apiOf(cluster)
    .checkUpdate(before, after)
    .map(({ path, message, hint }) => ({
      type: 'refused-update',
      ...(path.length > 0 && { field: formatPath(path) }),
      message: `its CRD refuses this update: ${message}`,
      hint: `Keep the old value, or give the object a new name. ${hint}`,
    }));
}
