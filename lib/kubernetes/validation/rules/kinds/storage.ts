import type {
  CSIPersistentVolumeSource,
  PersistentVolume,
  PersistentVolumeClaim,
  PersistentVolumeSpec,
} from 'kubernetes-types/core/v1';
import type { StorageClass } from 'kubernetes-types/storage/v1';
import { isMap, valueAt } from '../../../../core/data';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkNodeTerm } from '../pod/affinity';
import { SINCE } from '../pod/types';
import { checkAccessModes, checkClaimSpec, VOLUME_MODES } from './claim';
import {
  ANY_CASE_KEY,
  checkChoice,
  checkDistinct,
  checkFormat,
  checkPositive,
  DNS_LABEL,
  each,
  type Format,
  forbid,
  LABEL_KEY,
  need,
  needFormat,
  SUBDOMAIN,
} from './values';

const NOT_SOURCES = ['capacity', 'claimRef', 'nodeAffinity'];
const SOURCE_FIELDS: Readonly<Record<string, readonly string[]>> = {
  awsElasticBlockStore: ['volumeID'],
  azureDisk: ['diskName', 'diskURI'],
  azureFile: ['secretName', 'shareName'],
  cephfs: ['monitors'],
  cinder: ['volumeID'],
  csi: ['volumeHandle'],
  flexVolume: ['driver'],
  gcePersistentDisk: ['pdName'],
  glusterfs: ['endpoints', 'path'],
  hostPath: ['path'],
  iscsi: ['targetPortal', 'iqn'],
  local: ['path'],
  nfs: ['server', 'path'],
  portworxVolume: ['volumeID'],
  rbd: ['monitors', 'image'],
  vsphereVolume: ['volumePath'],
};
export const HOST_PATH_TYPES = [
  'Directory',
  'DirectoryOrCreate',
  'File',
  'FileOrCreate',
  'Socket',
  'CharDevice',
  'BlockDevice',
];
const DRIVER: Format = {
  noun: 'driver name',
  hint: 'Use a DNS name of at most 63 characters, such as disk.example.com.',
  test: (text) => text.length <= 63 && SUBDOMAIN.test(text.toLowerCase()),
};

export function checkClaim({ spec }: PersistentVolumeClaim, root: Field): void {
  checkClaimSpec(spec, root.at('spec'));
}

export function checkVolume({ spec = {} }: PersistentVolume, root: Field): void {
  const field = root.at('spec');
  checkAccessModes(spec.accessModes, field.at('accessModes'));
  const { storage, ...others } = spec.capacity ?? {};
  need(storage, field.at('capacity').at('storage'), 'Give the size, such as "1Gi".');
  checkPositive(storage, field.at('capacity').at('storage'));
  for (const key in others)
    field
      .at('capacity')
      .at(key)
      .refuse(`a volume has no capacity of ${quote(key)}`, 'Give only storage.');
  checkChoice(
    spec.persistentVolumeReclaimPolicy || undefined,
    ['Retain', 'Delete', 'Recycle'],
    field.at('persistentVolumeReclaimPolicy'),
  );
  checkChoice(spec.volumeMode, VOLUME_MODES, field.at('volumeMode'));
  checkFormat(spec.storageClassName || undefined, SUBDOMAIN, field.at('storageClassName'));
  if (field.minor >= 34 && spec.volumeAttributesClassName !== undefined) {
    checkFormat(spec.volumeAttributesClassName, SUBDOMAIN, field.at('volumeAttributesClassName'));
    forbid(!spec.csi, field.at('volumeAttributesClassName'), 'without csi');
  }
  checkSource(spec, field);
  if (spec.local || spec.nodeAffinity) {
    const terms = field.at('nodeAffinity').at('required').at('nodeSelectorTerms');
    need(spec.nodeAffinity?.required?.nodeSelectorTerms, terms, 'Say which nodes have the volume.');
    each(spec.nodeAffinity?.required?.nodeSelectorTerms, terms, (term, place) =>
      checkNodeTerm(term, field.minor >= SINCE.nodeAffinityValues, place),
    );
  }
}

function checkSource(spec: PersistentVolumeSpec, field: Field): void {
  const sources = Object.keys(spec).filter((key) => isMap(valueAt(spec, [key])) && !NOT_SOURCES.includes(key));
  if (sources.length !== 1)
    field.refuse(
      `the volume has ${sources.join(' and ') || 'no source'}`,
      'Give exactly one source, such as csi or nfs.',
    );
  for (const source of sources) {
    for (const key of SOURCE_FIELDS[source] ?? []) need(valueAt(spec, [source, key]), field.at(source).at(key));
  }
  for (const source of ['hostPath', 'local'] as const) {
    const path = spec[source]?.path;
    if (path?.split('/').includes('..'))
      field
        .at(source)
        .at('path')
        .refuse(`${quote(path)} has ".."`, 'Write the path without it.');
  }
  if (spec.nfs?.path && !spec.nfs.path.startsWith('/'))
    field
      .at('nfs')
      .at('path')
      .refuse(`${quote(spec.nfs.path)} is not absolute`, 'Start it with "/".');
  if (spec.hostPath?.path === '/' && spec.persistentVolumeReclaimPolicy === 'Recycle') {
    field.at('persistentVolumeReclaimPolicy').refuse("Recycle would wipe the node's root folder", 'Use Retain.');
  }
  checkChoice(spec.hostPath?.type || undefined, HOST_PATH_TYPES, field.at('hostPath').at('type'));
  if (spec.csi) checkCsi(spec.csi, field.at('csi'));
}

function checkCsi(csi: CSIPersistentVolumeSource, field: Field): void {
  needFormat(csi.driver, DRIVER, field.at('driver'));
  for (const key of [
    'controllerPublishSecretRef',
    'controllerExpandSecretRef',
    'nodePublishSecretRef',
    'nodeExpandSecretRef',
  ] as const) {
    if (!csi[key]) continue;
    needFormat(csi[key].name, SUBDOMAIN, field.at(key).at('name'));
    needFormat(csi[key].namespace, DNS_LABEL, field.at(key).at('namespace'));
  }
}

export function checkStorageClass(object: StorageClass, root: Field): void {
  needFormat(object.provisioner, { ...ANY_CASE_KEY, noun: 'provisioner' }, root.at('provisioner'));
  checkChoice(object.reclaimPolicy || undefined, ['Delete', 'Retain'], root.at('reclaimPolicy'));
  checkChoice(object.volumeBindingMode, ['Immediate', 'WaitForFirstConsumer'], root.at('volumeBindingMode'));
  if (object.parameters?.[''] !== undefined)
    root.at('parameters').refuse('a parameter has no name', 'Name it or remove it.');
  checkDistinct(object.allowedTopologies, root.at('allowedTopologies'), (term) => JSON.stringify(term));
  each(object.allowedTopologies, root.at('allowedTopologies'), ({ matchLabelExpressions }, term) => {
    const field = term.at('matchLabelExpressions');
    need(matchLabelExpressions, field, 'Give an expression, or remove this topology.');
    checkDistinct(matchLabelExpressions, field, ({ key }) => key, 'key');
    each(matchLabelExpressions, field, ({ key, values }, place) => {
      needFormat(key, LABEL_KEY, place.at('key'));
      need(values, place.at('values'), 'Give at least one value.');
      checkDistinct(values, place.at('values'), (value) => value);
    });
  });
}
