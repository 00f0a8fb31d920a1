import type { Construct } from 'constructs';
import { isMap } from '../../core/data';
import { quote } from '../../core/text';
import type * as k8s from '../../kubernetes/api-types';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { buildCompanions, SERVICE_NAME, servicePorts } from './companions';
import type { Layered } from './layers';
import { ReplicatedWorkload } from './replicated-workload';
import type { ObjectSettings, ReplicatedSettings } from './settings';
import {
  checkKeys,
  keysOf,
  MAP,
  mapOf,
  REPLICATED_SHAPES,
  reportConflict,
  reportWrongKind,
  unlessEmpty,
} from './shape';
import type { Workload, WorkloadKind } from './workload';

/** A volume that each pod has to itself, and that outlives it. Kubernetes lets nobody change it later. */
export interface VolumeClaimSettings extends Omit<k8s.PersistentVolumeClaimSpec, 'resources'> {
  /** Its size, such as `10Gi`. */
  storage: string;
  /** Mounts it in the main container. */
  mountPath?: string;
  subPath?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export interface HeadlessServiceSettings extends ObjectSettings {
  /** Gives pods their DNS names before they are ready, so that they can form a quorum. @default true */
  publishNotReadyAddresses?: boolean;
}

/** Everything that a `TemplatedStatefulSet` can be told, once its layers are merged. */
export interface StatefulSetSettings extends ReplicatedSettings {
  /** By name. The default `accessModes` is `ReadWriteOnce`. */
  volumeClaims?: Record<string, VolumeClaimSettings>;
  /** The Service that gives each pod its DNS name. A string refers to one. @default one named `<name>-headless` */
  headlessService?: string | HeadlessServiceSettings;
  updateStrategy?: k8s.StatefulSetUpdateStrategy;
  /** Further fields of the StatefulSet's spec, such as `podManagementPolicy`. */
  spec?: Omit<
    k8s.StatefulSetSpec,
    'replicas' | 'selector' | 'serviceName' | 'template' | 'updateStrategy' | 'volumeClaimTemplates'
  >;
}

export interface TemplatedStatefulSetProps extends Layered<StatefulSetSettings> {
  /** Settings that the other props override: maps merge, `null` removes a key, lists replace. */
  readonly template?: Layered<StatefulSetSettings>;
}

const CLAIM_KEYS = keysOf<VolumeClaimSettings>()(`storage mountPath subPath labels annotations accessModes dataSource
  dataSourceRef selector storageClassName volumeAttributesClassName volumeMode volumeName`);

const STATEFUL_SET: WorkloadKind<StatefulSetSettings> = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  label: 'cdk8s-fleet/stateful-set',
  whyShortName: 'its pods get a label of the name and a hash',
  shapes: {
    ...REPLICATED_SHAPES,
    volumeClaims: MAP,
    headlessService: {
      wanted: "a map, or a Service's name",
      accepts: (value) => typeof value === 'string' || isMap(value),
      keys: keysOf<HeadlessServiceSettings>()('name labels annotations publishNotReadyAddresses'),
    },
    updateStrategy: mapOf(keysOf<k8s.StatefulSetUpdateStrategy>()('type rollingUpdate')),
    spec: mapOf(
      keysOf<NonNullable<StatefulSetSettings['spec']>>()(
        'minReadySeconds ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy revisionHistoryLimit',
      ),
    ),
  },
  mounts: ({ settings }) =>
    Object.entries(settings.volumeClaims ?? {}).flatMap(([name, { mountPath, subPath }]) =>
      mountPath === undefined ? [] : [{ name, mountPath, subPath }],
    ),
  spec(workload, template): k8s.StatefulSetSpec {
    const { settings, selector, root } = workload;
    const { replicas, updateStrategy } = settings;
    if (updateStrategy?.type === 'OnDelete' && updateStrategy.rollingUpdate) {
      reportConflict('type: OnDelete', root.at('updateStrategy').at('rollingUpdate'));
    }
    const volumeClaimTemplates = unlessEmpty(buildClaims(workload, template.spec as k8s.PodSpec));
    const serviceName = headlessNameOf(workload);
    return { replicas, serviceName, updateStrategy, selector, template, volumeClaimTemplates, ...settings.spec };
  },
  companions: (workload) => ({ HeadlessService: buildHeadlessService(workload), ...buildCompanions(workload) }),
};

/** A StatefulSet and the objects around it, from a template of settings that the props override. */
export class TemplatedStatefulSet extends ReplicatedWorkload {
  /** The first pod's DNS name is `<name>-0.<headlessServiceName>`. */
  readonly headlessServiceName: string;

  constructor(scope: Construct, id: string, props: TemplatedStatefulSetProps) {
    super(scope, id, props, STATEFUL_SET);
    this.headlessServiceName = (this.manifests.Resource.spec as k8s.StatefulSetSpec).serviceName;
  }
}

/** They get none of the construct's labels, since a change to those would be an update that the server refuses. */
function buildClaims({ settings, root }: Workload<StatefulSetSettings>, pod: k8s.PodSpec): k8s.PersistentVolumeClaim[] {
  const containers = [...pod.containers, ...(pod.initContainers ?? [])];
  const uses = containers.flatMap(({ volumeMounts, volumeDevices }) =>
    [volumeMounts ?? [], volumeDevices ?? []].flat(),
  );
  // Sorted, since the server also refuses another order.
  return Object.keys(settings.volumeClaims ?? {})
    .sort()
    .flatMap((name) => {
      const claim = settings.volumeClaims?.[name] as VolumeClaimSettings;
      const field = root.at('volumeClaims').at(name);
      if (!isMap(claim as unknown)) {
        reportWrongKind(claim, "a claim such as { storage: '10Gi', mountPath: '/data' }", field);
        return [];
      }
      checkKeys(claim, CLAIM_KEYS, field);
      const { storage, mountPath: _mountPath, subPath: _subPath, labels, annotations, ...further } = claim;
      if (!isDnsLabel(name)) field.error(`${quote(name)} is not a valid volume name`, DNS_LABEL_RULE);
      if (typeof storage !== 'string') reportWrongKind(storage, "a size such as '10Gi'", field.at('storage'));
      if (pod.volumes?.some((volume) => volume.name === name)) {
        field.error(`a second volume is named ${quote(name)}`, 'Give each volume its own name.');
      }
      if (!uses.some((use) => use.name === name)) {
        field.error('no container mounts this volume, so no data would be kept in it', 'Set "mountPath".');
      }
      const spec: k8s.PersistentVolumeClaimSpec = {
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage } },
        ...further,
      };
      return [{ metadata: { name, labels, annotations }, spec }];
    });
}

function headlessNameOf({ name, settings: { headlessService } }: Workload<StatefulSetSettings>): string {
  return typeof headlessService === 'string' ? headlessService : (headlessService?.name ?? `${name}-headless`);
}

/** It is apart from `service`, so that no later change to that one touches what the server holds fixed. */
function buildHeadlessService(workload: Workload<StatefulSetSettings>): KubeObject | undefined {
  const { settings, selector, ports, root } = workload;
  const { headlessService: given = {} } = settings;
  const field = root.at('headlessService');
  const name = headlessNameOf(workload);
  if (!SERVICE_NAME.test(name)) {
    const hint = 'Set "headlessService.name" to at most 63 lower-case letters, digits and "-", starting with a letter.';
    field.error(`${quote(name)} is not a valid Service name`, hint);
  }
  if (typeof given === 'string') return undefined;
  if (selector.matchExpressions?.length) {
    field.error(
      'a Service cannot select by the matchExpressions of "selector"',
      'Make the Service yourself, and give its name.',
    );
  }
  const { publishNotReadyAddresses = true } = given;
  const metadata = { ...workload.companionMetadata('headlessService', given), name };
  const spec: k8s.ServiceSpec = {
    clusterIP: 'None',
    publishNotReadyAddresses,
    selector: selector.matchLabels,
    ports: unlessEmpty(servicePorts({}, ports, field)),
  };
  return { apiVersion: 'v1', kind: 'Service', metadata, spec };
}
