import { isProtectedFromPruning } from '../../delivery';
import { groupKindOf, type KubeObject, objectName } from '../../kubernetes/objects';
import { lossOnRemoval, lossOnUpdate } from './data-loss';
import { claimSize, immutableData, immutableFields, podLimits, serviceAddress } from './immutable-fields';
import { outagesOnRemoval, outagesOnUpdate } from './outages';
import {
  emptyParameters,
  exposedHeadless,
  filledVolumes,
  storedVersion,
  toOnDelete,
  toRecreate,
} from './refused-updates';

export { restartsPods } from './outages';

/** `immutable-field` and `refused-update` are refused by the server. It accepts the other two, which do harm. */
export type HazardType = 'immutable-field' | 'refused-update' | 'data-loss' | 'outage';

/** What can go wrong when one object is changed or removed. */
export interface ObjectHazard {
  readonly type: HazardType;
  /** As `Kind/namespace/name`. */
  readonly object: string;
  readonly field?: string;
  readonly message: string;
  readonly hint: string;
}

/** One cluster, as it will be after the change. Pass the same list for all of its objects: it is indexed once. */
export interface HazardContext {
  readonly kubernetesVersion?: string | undefined;
  readonly objects: readonly KubeObject[];
  /** Those of them that are new. They show whether a removal is a rename. */
  readonly added?: readonly KubeObject[];
}

/** A hazard as a rule returns it. */
export type Hazard = Omit<ObjectHazard, 'object'>;

type UpdateRule = (before: KubeObject, after: KubeObject, cluster: HazardContext) => Hazard[];
type RemovalRule = (object: KubeObject, cluster: HazardContext) => Hazard[];

/** Each rule, and the kinds that it is for, as `Kind.group`. A rule without kinds sees every object. */
const UPDATE_RULES: readonly (readonly [rule: UpdateRule, kinds?: readonly string[]])[] = [
  [immutableFields],
  [immutableData, ['ConfigMap', 'Secret']],
  [claimSize, ['PersistentVolumeClaim']],
  [serviceAddress, ['Service']],
  [podLimits, ['Pod']],
  [toRecreate, ['Deployment.apps']],
  [toOnDelete, ['StatefulSet.apps']],
  [filledVolumes, ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicaSet.apps', 'CronJob.batch']],
  [emptyParameters, ['StorageClass.storage.k8s.io']],
  [exposedHeadless, ['Service']],
  [storedVersion, ['CustomResourceDefinition.apiextensions.k8s.io']],
  [lossOnUpdate],
  [outagesOnUpdate],
];
const REMOVAL_RULES: readonly RemovalRule[] = [lossOnRemoval, outagesOnRemoval];

/** The hazards of changing, adding (no `before`) or removing (no `after`) one object. */
export function findHazards(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  cluster: HazardContext,
): ObjectHazard[] {
  if (before === undefined || (after === undefined && isProtectedFromPruning(before))) return [];
  const kind = groupKindOf(after ?? before);
  const hazards =
    after === undefined
      ? REMOVAL_RULES.flatMap((rule) => rule(before, cluster))
      : UPDATE_RULES.flatMap(([rule, kinds]) => (!kinds || kinds.includes(kind) ? rule(before, after, cluster) : []));
  return hazards.map(({ type, ...rest }) => ({ type, object: objectName(before), ...rest }));
}
