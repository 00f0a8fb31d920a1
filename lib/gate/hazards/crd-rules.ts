import { formatPath, memoize } from '../../core/data';
import { isCustom } from '../../kubernetes/custom-kinds';
import { isCrd, type KubeObject } from '../../kubernetes/objects';
import { ClusterApi } from '../../kubernetes/validation/cluster-api';
import type { Hazard, HazardContext } from './index';

const apiOf = memoize(
  ({ kubernetesVersion, crds = [], objects }: HazardContext) =>
    new ClusterApi(kubernetesVersion, [...crds, ...objects.filter(isCrd)]),
  new WeakMap(),
);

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
