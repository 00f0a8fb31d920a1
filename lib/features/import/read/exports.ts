import { copyData, type DataMap, groupBy, valueAt } from '../../../core/data';
import { type Problem, warning } from '../../../core/problem';
import { count } from '../../../core/text';
import type { ManifestInFile } from '../../../formats/manifest-reader';
import { groupKindOf, type KubeObject } from '../../../kubernetes/objects';

const SERVER_FIELDS = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const TRACKING_KEYS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  'argocd.argoproj.io/tracking-id',
];
/** With the selector, they hold a Job's uid. The server refuses them in a new Job. */
const JOB_LABELS = ['controller-uid', 'batch.kubernetes.io/controller-uid'];

const CLUSTER_KINDS = /^(?:Event|Node|CSINode|Lease|VolumeAttachment|PodMetrics|NodeMetrics)(?:\.[\w.]*k8s\.io)?$/;
const CLUSTER_OBJECTS =
  /^(?:ConfigMap\/.*\/(?:kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)|(?:Service|Endpoints|EndpointSlice)\/default\/kubernetes|Namespace\/\/(?:default|kube-(?:system|public|node-lease))|PriorityClass\/\/system-.*)$/;
const CLUSTER_SECRETS = ['kubernetes.io/service-account-token', 'helm.sh/release.v1'];
/** Labels and annotations by which a controller marks what it made, without being its owner. */
const MAKERS_MARKS = [
  'kubernetes.io/bootstrapping',
  'kube-aggregator.kubernetes.io/automanaged',
  'pv.kubernetes.io/provisioned-by',
  'cert-manager.io/certificate-name',
];

/** Of the objects that were saved from a cluster, as by `kubectl get -o yaml`, keeps only what people wrote. */
export function cleanExports(paths: readonly (readonly ManifestInFile[])[], warnings: Problem[]): ManifestInFile[][] {
  const [made, saved]: [KubeObject[], KubeObject[]] = [[], []];
  const cleaned = paths.map((manifests) => {
    const all = manifests.map(({ object }) => object);
    return manifests.flatMap((manifest) => {
      const { object } = manifest;
      const isExported = Boolean(object.metadata.uid || object.metadata.resourceVersion);
      const owners = listAt(object, 'metadata', 'ownerReferences');
      const isControlled = owners.some((owner) => valueAt(owner, ['controller']) === true);
      if (!isExported && !isControlled) return manifest;
      const isMade = owners.length > 0 || isMadeByCluster(object, all);
      (isMade ? made : saved).push(object);
      return isMade ? [] : { ...manifest, object: withoutServerFields(object) };
    });
  });
  if (saved.length > 0) {
    const hint = "Look for what else the server chose, such as a Service's clusterIP.";
    const message = `${count(saved.length, 'object')} came from a cluster: status and the server's metadata are left out`;
    warnings.push(warning(message, { hint }));
  }
  if (made.length > 0) {
    const kinds = groupBy(made, ({ kind }) => kind).map((same) => `${same.length} ${same[0]?.kind}`);
    warnings.push(
      warning(`left out ${count(made.length, 'object')} that a controller or the cluster made: ${kinds.join(', ')}`),
    );
  }
  return cleaned;
}

function isMadeByCluster(object: KubeObject, all: readonly KubeObject[]): boolean {
  const { name, namespace = '', labels, annotations } = object.metadata;
  const kind = groupKindOf(object);
  const beside = (wanted: string): KubeObject[] =>
    all.filter((other) => other.kind === wanted && other.metadata.namespace === namespace);
  if (CLUSTER_KINDS.test(kind) || CLUSTER_OBJECTS.test(`${object.kind}/${namespace}/${name}`)) return true;
  if (MAKERS_MARKS.some((key) => key in { ...labels, ...annotations })) return true;
  switch (kind) {
    case 'Secret':
      return CLUSTER_SECRETS.includes(String(object.type));
    case 'ServiceAccount':
      return (
        name === 'default' && !annotations && !object.imagePullSecrets && !('automountServiceAccountToken' in object)
      );
    case 'Endpoints':
      return (
        labels?.['endpoints.kubernetes.io/managed-by'] !== undefined ||
        beside('Service').some((one) => one.metadata.name === name && valueAt(one, ['spec', 'selector']))
      );
    case 'PersistentVolumeClaim':
      return beside('StatefulSet').some((set) =>
        listAt(set, 'spec', 'volumeClaimTemplates').some(
          (claim) => name.replace(/\d+$/, '#') === `${valueAt(claim, ['metadata', 'name'])}-${set.metadata.name}-#`,
        ),
      );
    default:
      return false;
  }
}

function listAt(object: KubeObject, ...path: string[]): unknown[] {
  return [valueAt(object, path) ?? []].flat();
}

/** Removes what the server and the former engine wrote. An old `resourceVersion` would fail every apply. */
function withoutServerFields(object: KubeObject): KubeObject {
  const { status: _status, ...rest } = copyData(object);
  for (const field of SERVER_FIELDS) delete rest.metadata[field];
  for (const key of TRACKING_KEYS) {
    delete rest.metadata.labels?.[key];
    delete rest.metadata.annotations?.[key];
  }
  if (groupKindOf(rest) === 'Job.batch' && !valueAt(rest, ['spec', 'manualSelector'])) {
    delete (rest.spec as DataMap | undefined)?.selector;
    for (const labels of [rest.metadata.labels, valueAt(rest, ['spec', 'template', 'metadata', 'labels'])])
      for (const key of JOB_LABELS) delete (labels as DataMap | undefined)?.[key];
  }
  return rest;
}
