import type * as core from 'kubernetes-types/core/v1';
import type { DataMap } from '../../../../core/data';
import { quote } from '../../../../core/text';
import { parseQuantity } from '../../../quantity';
import type { Field } from '../../field';
import { checkClaimSpec } from '../kinds/claim';
import { HOST_PATH_TYPES } from '../kinds/storage';
import { checkChoice, each, need } from '../kinds/values';
import { checkAnnotations, checkLabels } from '../metadata';
import { checkDownwardFile, checkFiles, checkMode, checkProjected } from './projections';
import { type PodContext, SINCE } from './types';
import { dnsLabel, dnsSubdomain, forbid, noBacksteps, unique } from './values';
import { DRIVER_RULES, type SourceRules } from './volume-drivers';

const REQUIRED_FIELDS: Readonly<Record<string, readonly string[]>> = {
  awsElasticBlockStore: ['volumeID'],
  azureDisk: ['diskName', 'diskURI'],
  azureFile: ['secretName', 'shareName'],
  cephfs: ['monitors'],
  cinder: ['volumeID'],
  configMap: ['name'],
  csi: ['driver'],
  ephemeral: ['volumeClaimTemplate'],
  flexVolume: ['driver'],
  gcePersistentDisk: ['pdName'],
  gitRepo: ['repository'],
  glusterfs: ['endpoints', 'path'],
  hostPath: ['path'],
  iscsi: ['targetPortal', 'iqn'],
  nfs: ['server', 'path'],
  persistentVolumeClaim: ['claimName'],
  photonPersistentDisk: ['pdID'],
  portworxVolume: ['volumeID'],
  quobyte: ['registry', 'volume'],
  rbd: ['monitors', 'image'],
  scaleIO: ['gateway', 'system', 'volumeName'],
  secret: ['secretName'],
  storageos: ['volumeName'],
  vsphereVolume: ['volumePath'],
};

const SOURCE_RULES: SourceRules = {
  ...DRIVER_RULES,
  configMap: checkFiles,
  secret: checkFiles,
  projected: checkProjected,
  downwardAPI({ defaultMode, items }, field) {
    checkMode(defaultMode, field.at('defaultMode'));
    each(items, field.at('items'), checkDownwardFile);
  },
  emptyDir({ sizeLimit }, field) {
    if ((parseQuantity(sizeLimit) ?? 0) >= 0) return;
    field.at('sizeLimit').refuse(`${quote(sizeLimit)} is negative`, 'Use 0 or more.');
  },
  hostPath({ path = '', type }, field) {
    noBacksteps(path, field.at('path'));
    checkChoice(type || undefined, HOST_PATH_TYPES, field.at('type'));
  },
  nfs({ path }, field) {
    if (path && path[0] !== '/') field.at('path').refuse(`${quote(path)} is a relative path`, 'Start it with "/".');
  },
  csi({ driver, nodePublishSecretRef: secret }, field) {
    dnsSubdomain(driver?.toLowerCase(), field.at('driver'));
    if (driver?.length > 63) field.at('driver').refuse(`${quote(driver)} is too long`, 'Use at most 63 characters.');
    if (secret) dnsSubdomain(secret.name, field.at('nodePublishSecretRef').at('name'));
  },
  ephemeral({ volumeClaimTemplate }, field) {
    if (volumeClaimTemplate === undefined) return;
    const at = field.at('volumeClaimTemplate');
    const { labels, annotations, ...others } = volumeClaimTemplate.metadata ?? {};
    checkLabels(labels, at.at('metadata').at('labels'));
    checkAnnotations(annotations, at.at('metadata').at('annotations'));
    for (const [key, value] of Object.entries(others)) {
      forbid(value || undefined, at.at('metadata').at(key), "in an ephemeral volume's claim");
    }
    checkClaimSpec(volumeClaimTemplate.spec ?? {}, at.at('spec'));
  },
};

export function checkVolumes({ spec, claimNames }: PodContext, field: Field): void {
  unique(spec.volumes, 'name', field);
  each(spec.volumes, field, (volume, at) => {
    if (!claimNames.includes(volume.name)) checkVolume(volume, at);
  });
}

/** A volume with no source is an `emptyDir`. */
function checkVolume(volume: core.Volume, field: Field): void {
  dnsLabel(volume.name, field.at('name'));
  let first: string | undefined;
  for (const key in volume) {
    const source = volume[key as keyof core.Volume] as DataMap | undefined;
    if (key === 'name' || source === undefined) continue;
    const at = field.at(key);
    if (key === 'image' && field.minor < SINCE.imageVolumes) {
      at.warn('image volumes are off by default before Kubernetes 1.35', 'Turn on the ImageVolume feature gate.');
      continue;
    }
    if (first !== undefined) at.refuse(`the volume has two sources, ${first} and ${key}`, 'Remove one of them.');
    first = key;
    for (const name of REQUIRED_FIELDS[key] ?? []) need(source[name], at.at(name));
    SOURCE_RULES[key as keyof SourceRules]?.(source as never, at);
  }
}
