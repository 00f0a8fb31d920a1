import type { FieldPath } from '../core/data';
import { groupKindOf, groupOf, type KubeObject } from './objects';

/** Lists by their path without indexes, each with the fields that tell its items apart. */
type MergedLists = Readonly<Record<string, readonly string[]>>;

const BUILT_IN_GROUP =
  /^(?:|apps|autoscaling|batch|policy|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

const NAME = ['name'];
const METADATA: MergedLists = { 'metadata.finalizers': [], 'metadata.ownerReferences': ['uid'] };
const CONTAINER: MergedLists = {
  env: NAME,
  ports: ['containerPort', 'protocol'],
  volumeDevices: ['devicePath'],
  volumeMounts: ['mountPath'],
};
const POD: MergedLists = {
  ...METADATA,
  ...under('spec', {
    containers: NAME,
    ephemeralContainers: NAME,
    hostAliases: ['ip'],
    imagePullSecrets: NAME,
    initContainers: NAME,
    resourceClaims: NAME,
    schedulingGates: NAME,
    topologySpreadConstraints: ['topologyKey', 'whenUnsatisfiable'],
    volumes: NAME,
    ...under('containers', CONTAINER),
    ...under('ephemeralContainers', CONTAINER),
    ...under('initContainers', CONTAINER),
  }),
};
const WORKLOAD = under('spec.template', POD);
const WEBHOOKS: MergedLists = { webhooks: NAME, 'webhooks.matchConditions': NAME };

const LISTS_BY_KIND = new Map<string, MergedLists>([
  ['Pod', POD],
  ['PodTemplate', under('template', POD)],
  ['ReplicationController', WORKLOAD],
  ['Service', { 'spec.ports': ['port', 'protocol'] }],
  ['ServiceAccount', { secrets: NAME }],
  ['DaemonSet.apps', WORKLOAD],
  ['Deployment.apps', WORKLOAD],
  ['ReplicaSet.apps', WORKLOAD],
  ['StatefulSet.apps', WORKLOAD],
  ['Job.batch', WORKLOAD],
  ['CronJob.batch', under('spec.jobTemplate', { ...METADATA, ...WORKLOAD })],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', WEBHOOKS],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', WEBHOOKS],
  ['ValidatingAdmissionPolicy.admissionregistration.k8s.io', { 'spec.matchConditions': NAME, 'spec.variables': NAME }],
]);

/**
 * The fields that identify an item of the list at `path`: the merge key, then any field that tells apart items which share
 * it. Empty for a list that merges as a set of scalars, and undefined for one that is replaced whole.
 */
export function mergeKeysOf(
  object: Pick<KubeObject, 'apiVersion' | 'kind'>,
  path: FieldPath,
): readonly string[] | undefined {
  if (!BUILT_IN_GROUP.test(groupOf(object.apiVersion))) return undefined;
  const field = path.filter((key) => typeof key === 'string').join('.');
  const lists = [METADATA, LISTS_BY_KIND.get(groupKindOf(object)) ?? {}];
  return lists.find((candidates) => Object.hasOwn(candidates, field))?.[field];
}

function under(prefix: string, lists: MergedLists): MergedLists {
  return Object.fromEntries(Object.entries(lists).map(([field, keys]) => [`${prefix}.${field}`, keys]));
}
