import type {
  CSIPersistentVolumeSource,
  PersistentVolume,
  PersistentVolumeClaimSpec,
  PersistentVolumeSpec,
  TypedLocalObjectReference,
} from 'kubernetes-types/core/v1';
import type { StorageClass } from 'kubernetes-types/storage/v1';
import { isMap, valueAt } from '../../../core/data';
import { quote } from '../../../core/text';
import { checkNodeTerm } from '../pod/scheduling';
import { type Field, supports } from '../rule';
import {
  ANY_CASE_KEY,
  absolutePath,
  checkFormat,
  dnsLabel,
  dnsSubdomain,
  type Format,
  labelKey,
  needFormat,
  noParentSteps,
  SUBDOMAIN,
} from '../rules/formats';
import { checkLabelSelector } from '../rules/metadata';
import { checkChoice, checkDistinct, checkPositive, each, forbid, need } from '../rules/values';

const NOT_SOURCES = ['capacity', 'claimRef', 'nodeAffinity'];
/** The required fields of the sources that PersistentVolumes share with the volumes of pods. */
export const SOURCE_FIELDS: Readonly<Record<string, readonly string[]>> = {
  awsElasticBlockStore: ['volumeID'],
  azureDisk: ['diskName', 'diskURI'],
  azureFile: ['secretName', 'shareName'],
  cephfs: ['monitors'],
  cinder: ['volumeID'],
  flexVolume: ['driver'],
  gcePersistentDisk: ['pdName'],
  glusterfs: ['endpoints', 'path'],
  hostPath: ['path'],
  iscsi: ['targetPortal', 'iqn'],
  nfs: ['server', 'path'],
  portworxVolume: ['volumeID'],
  rbd: ['monitors', 'image'],
  vsphereVolume: ['volumePath'],
};
const REQUIRED_FIELDS: typeof SOURCE_FIELDS = { ...SOURCE_FIELDS, csi: ['volumeHandle'], local: ['path'] };
export const HOST_PATH_TYPES = [
  'Directory',
  'DirectoryOrCreate',
  'File',
  'FileOrCreate',
  'Socket',
  'CharDevice',
  'BlockDevice',
];
export const DRIVER: Format = {
  noun: 'driver name',
  hint: 'Use a DNS name of at most 63 characters, such as disk.example.com.',
  test: (text) => text.length <= 63 && SUBDOMAIN.test(text.toLowerCase()),
};

export function checkVolume({ spec = {} }: PersistentVolume, root: Field): void {
  const field = root.at('spec');
  checkAccessModes(spec.accessModes, field.at('accessModes'));
  const { storage, ...others } = spec.capacity ?? {};
  need(storage, field.at('capacity').at('storage'), 'Give the size, such as "1Gi".');
  checkPositive(storage, field.at('capacity').at('storage'));
  for (const key in others)
    field.atPath(['capacity', key]).error(`a volume has no capacity of ${quote(key)}`, 'Give only storage.');
  const policy = spec.persistentVolumeReclaimPolicy || undefined;
  checkChoice(policy, ['Retain', 'Delete', 'Recycle'], field.at('persistentVolumeReclaimPolicy'));
  checkChoice(spec.volumeMode, VOLUME_MODES, field.at('volumeMode'));
  checkFormat(spec.storageClassName || undefined, SUBDOMAIN, field.at('storageClassName'));
  if (supports(field, 'volumeAttributesClass') && spec.volumeAttributesClassName !== undefined) {
    checkFormat(spec.volumeAttributesClassName, SUBDOMAIN, field.at('volumeAttributesClassName'));
    forbid(!spec.csi, field.at('volumeAttributesClassName'), 'without csi');
  }
  checkSource(spec, field);
  if (spec.local || spec.nodeAffinity) {
    const terms = field.at('nodeAffinity').at('required').at('nodeSelectorTerms');
    need(spec.nodeAffinity?.required?.nodeSelectorTerms, terms, 'Say which nodes have the volume.');
    each(spec.nodeAffinity?.required?.nodeSelectorTerms, terms, (term, place) =>
      checkNodeTerm(term, supports(field, 'nodeAffinityValues'), place),
    );
  }
}

function checkSource(spec: PersistentVolumeSpec, field: Field): void {
  const sources = Object.keys(spec).filter((key) => isMap(valueAt(spec, [key])) && !NOT_SOURCES.includes(key));
  const found = sources.join(' and ') || 'no source';
  if (sources.length !== 1) field.error(`the volume has ${found}`, 'Give exactly one source, such as csi or nfs.');
  for (const source of sources) {
    for (const key of REQUIRED_FIELDS[source] ?? []) need(valueAt(spec, [source, key]), field.at(source).at(key));
  }
  for (const source of ['hostPath', 'local'] as const)
    noParentSteps(spec[source]?.path ?? '', field.at(source).at('path'));
  absolutePath(spec.nfs?.path, field.at('nfs').at('path'));
  if (spec.hostPath?.path === '/' && spec.persistentVolumeReclaimPolicy === 'Recycle') {
    field.at('persistentVolumeReclaimPolicy').error("Recycle would wipe the node's root folder", 'Use Retain.');
  }
  checkChoice(spec.hostPath?.type || undefined, HOST_PATH_TYPES, field.at('hostPath').at('type'));
  if (spec.csi) checkCsi(spec.csi, field.at('csi'));
}

function checkCsi(csi: CSIPersistentVolumeSource, field: Field): void {
  needFormat(csi.driver, DRIVER, field.at('driver'));
  for (const step of ['controllerPublish', 'controllerExpand', 'nodePublish', 'nodeExpand'] as const) {
    const key = `${step}SecretRef` as const;
    if (!csi[key]) continue;
    dnsSubdomain(csi[key].name, field.at(key).at('name'));
    dnsLabel(csi[key].namespace, field.at(key).at('namespace'));
  }
}

export function checkStorageClass(object: StorageClass, root: Field): void {
  needFormat(object.provisioner, { ...ANY_CASE_KEY, noun: 'provisioner' }, root.at('provisioner'));
  checkChoice(object.reclaimPolicy || undefined, ['Delete', 'Retain'], root.at('reclaimPolicy'));
  checkChoice(object.volumeBindingMode, ['Immediate', 'WaitForFirstConsumer'], root.at('volumeBindingMode'));
  if (object.parameters?.[''] !== undefined)
    root.at('parameters').error('a parameter has no name', 'Name it or remove it.');
  checkDistinct(object.allowedTopologies, root.at('allowedTopologies'), (term) => JSON.stringify(term));
  each(object.allowedTopologies, root.at('allowedTopologies'), ({ matchLabelExpressions }, term) => {
    const field = term.at('matchLabelExpressions');
    need(matchLabelExpressions, field, 'Give an expression, or remove this topology.');
    checkDistinct(matchLabelExpressions, field, ({ key }) => key, 'key');
    each(matchLabelExpressions, field, ({ key, values }, place) => {
      labelKey(key, place.at('key'));
      need(values, place.at('values'), 'Give at least one value.');
      checkDistinct(values, place.at('values'), (value) => value);
    });
  });
}

const ACCESS_MODES = ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'];
const VOLUME_MODES = ['Filesystem', 'Block'];

export function checkClaimSpec(spec: PersistentVolumeClaimSpec | undefined, field: Field): void {
  const { accessModes, resources, selector, storageClassName, volumeMode, dataSource, dataSourceRef } = spec ?? {};
  checkAccessModes(accessModes, field.at('accessModes'));
  checkLabelSelector(selector, field.at('selector'));
  const storage = field.at('resources').at('requests').at('storage');
  need(resources?.requests?.storage, storage, 'Ask for a size, such as "1Gi".');
  checkPositive(resources?.requests?.storage, storage);
  checkFormat(storageClassName || undefined, SUBDOMAIN, field.at('storageClassName'));
  checkChoice(volumeMode, VOLUME_MODES, field.at('volumeMode'));
  if (supports(field, 'volumeAttributesClass')) {
    checkFormat(spec?.volumeAttributesClassName || undefined, SUBDOMAIN, field.at('volumeAttributesClassName'));
  }
  // A source in another namespace is behind a feature gate, and is dropped without it.
  const reference = dataSourceRef?.namespace ? undefined : dataSourceRef;
  if (reference) checkDataSource(reference, field.at('dataSourceRef'));
  if (dataSource && (reference || isKeptAlone(dataSource))) checkDataSource(dataSource, field.at('dataSource'));
  if (!dataSource || !reference) return;
  if ((['apiGroup', 'kind', 'name'] as const).some((key) => dataSource[key] !== reference[key])) {
    const hint = 'Make them the same, or keep only dataSourceRef.';
    field.at('dataSource').error('dataSource and dataSourceRef differ', hint);
  }
}

function checkAccessModes(modes: readonly string[] | undefined, field: Field): void {
  if (!need(modes, field, 'Give at least one access mode, such as ReadWriteOnce.')) return;
  each(modes, field, (mode, place) => checkChoice(mode, ACCESS_MODES, place));
  if (modes.includes('ReadWriteOncePod') && modes.some((mode) => mode !== 'ReadWriteOncePod')) {
    field.error('ReadWriteOncePod is given with other access modes', 'Use it alone, or remove it.');
  }
}

/** Whether the server keeps this `dataSource` when there is no `dataSourceRef`. It drops any other. */
function isKeptAlone({ apiGroup, kind }: TypedLocalObjectReference): boolean {
  return apiGroup
    ? apiGroup === 'snapshot.storage.k8s.io' && kind === 'VolumeSnapshot'
    : kind === 'PersistentVolumeClaim';
}

function checkDataSource({ apiGroup, kind, name }: TypedLocalObjectReference, field: Field): void {
  need(name, field.at('name'));
  checkFormat(apiGroup || undefined, SUBDOMAIN, field.at('apiGroup'));
  if (need(kind, field.at('kind')) && !apiGroup && kind !== 'PersistentVolumeClaim') {
    field.error(`a source of kind ${kind} has no apiGroup`, 'Set apiGroup: only a PersistentVolumeClaim needs none.');
  }
}
