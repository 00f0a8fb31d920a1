import { ENGINES, engineNamed, isProtectedFromPruning } from '../../delivery';
import type { EngineName } from '../../delivery/settings';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import { transitionRules, updatePolicies } from './cel-rules';
import { lossOnRemoval, lossOnUpdate } from './data-loss';
import { claimSize, immutableData, immutableFields, podLimits, serviceAddress } from './immutable-fields';
import { lostReferences } from './lost-references';
import { isRunning, outagesOnRemoval, outagesOnUpdate } from './outages';
import {
  emptyParameters,
  exposedHeadless,
  filledVolumes,
  storedVersion,
  toOnDelete,
  toRecreate,
} from './refused-updates';

export { restartsPods } from './outages';

/** `immutable-field` and `refused-update` are refused by the server. It accepts the others, which do harm. */
export type HazardType = 'immutable-field' | 'refused-update' | 'data-loss' | 'outage' | 'plain-secret';

/** What can go wrong when one object is changed or removed. */
export interface Hazard {
  readonly type: HazardType;
  readonly field?: string;
  readonly message: string;
  readonly hint: string;
  /** An outage that people also cause on purpose, such as scaling to zero. */
  readonly mayBeMeant?: boolean;
}

/** One cluster, as it will be after the change. Pass the same list for all of its objects: it is indexed once. */
export interface HazardContext {
  readonly kubernetesVersion?: string | undefined;
  /** Absent if the fleet writes no sync objects. */
  readonly engine?: EngineName | undefined;
  readonly isEngineNew?: boolean;
  /** What it has besides its files: the fleet's CRDs, and the objects that were saved from it. */
  readonly installed?: readonly KubeObject[] | undefined;
  readonly objects: readonly KubeObject[];
  /** Those of them that are new. They show whether a removal is a rename. */
  readonly added?: ReadonlySet<KubeObject>;
}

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
  [transitionRules],
  [updatePolicies],
  [lossOnUpdate],
  [outagesOnUpdate],
  [lostReferences],
];
const REMOVAL_RULES: readonly RemovalRule[] = [lossOnRemoval, outagesOnRemoval];

/** The hazards of changing or removing (no `after`) one object. `syncObject` is the one that applies it. */
export function findHazards(
  before: KubeObject,
  after: KubeObject | undefined,
  cluster: HazardContext,
  syncObject?: KubeObject,
): Hazard[] {
  if (after === undefined) return isKept(before, cluster) ? [] : REMOVAL_RULES.flatMap((rule) => rule(before, cluster));
  const kind = groupKindOf(after);
  const hazards = UPDATE_RULES.flatMap(([rule, kinds]) =>
    !kinds || kinds.includes(kind) ? rule(before, after, cluster) : [],
  );
  const engines = cluster.engine === undefined ? ENGINES : [engineNamed(cluster.engine)];
  const update = { object: after, isRefused: hazards.some(isRefusal), syncObject };
  if (!engines.some((engine) => engine.recreates(update))) return hazards;
  // Protection from pruning does not stop this deletion.
  const losses = lossOnRemoval(before).map((loss) => ({
    ...loss,
    message: `the engine is told to recreate it, and ${loss.message}`,
    hint: 'Leave the object as it is, or take away the annotation that recreates it.',
  }));
  return [...hazards.filter((hazard) => !isRefusal(hazard)), ...losses];
}

/** What is at stake when an object goes from the file `from` to one under another sync object. */
export function hazardsOfMove(object: KubeObject, from: string, cluster: HazardContext): Hazard[] {
  const isLoss = lossOnRemoval(object).length > 0;
  if (isKept(object, cluster) || !(isLoss || isRunning(object))) return [];
  const message = `it moves from ${from} to another sync object, and the old one may delete it first`;
  return [
    { type: isLoss ? 'data-loss' : 'outage', message, hint: 'First deliver a change that protects it from pruning.' },
  ];
}

function isRefusal({ type }: Hazard): boolean {
  return type === 'immutable-field' || type === 'refused-update';
}

/** Whether the engine leaves an object on the cluster after it has left the files. */
export function isKept(object: KubeObject, { engine, isEngineNew }: HazardContext): boolean {
  return engine === undefined || isEngineNew ? isProtectedFromPruning(object) : engineNamed(engine).keeps(object);
}
