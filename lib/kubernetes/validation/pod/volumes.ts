import type * as core from 'kubernetes-types/core/v1';
import type { Container, VolumeMount } from 'kubernetes-types/core/v1';
import type { DataMap } from '../../../core/data';
import { quote, suggest } from '../../../core/text';
import { parseQuantity } from '../../quantity';
import { checkClaimSpec, DRIVER, HOST_PATH_TYPES, SOURCE_FIELDS } from '../kinds/storage';
import { type Field, supports } from '../rule';
import { absolutePath, dnsLabel, dnsSubdomain, needFormat, noParentSteps, relativePath } from '../rules/formats';
import { checkLabelsAndAnnotations } from '../rules/metadata';
import { checkChoice, checkRange, each, exactlyOne, forbid, need, unique } from '../rules/values';
import { checkFieldRef, checkResourceFieldRef, VOLUME_FIELDS } from './env';
import type { PodContext } from './index';

const REQUIRED_FIELDS: typeof SOURCE_FIELDS = {
  ...SOURCE_FIELDS,
  configMap: ['name'],
  csi: ['driver'],
  ephemeral: ['volumeClaimTemplate'],
  gitRepo: ['repository'],
  persistentVolumeClaim: ['claimName'],
  photonPersistentDisk: ['pdID'],
  quobyte: ['registry', 'volume'],
  scaleIO: ['gateway', 'system', 'volumeName'],
  secret: ['secretName'],
  storageos: ['volumeName'],
};

type SourceRules = {
  readonly [Key in keyof core.Volume]?: (source: NonNullable<core.Volume[Key]>, at: Field) => void;
};

const ISCSI_NAME = /^(?:iqn.*\d{4}-\d{2}\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+|eui.[a-zA-Z0-9]{16}|naa.[a-zA-Z0-9]{32})$/;
const RESERVED_OPTION = /^(?:[^/]*\.)?(?:kubernetes|k8s)\.io(?:\/|$)/i;

const SOURCE_RULES: SourceRules = {
  iscsi({ iqn, lun, chapAuthDiscovery, chapAuthSession, secretRef }, field) {
    if (iqn && !ISCSI_NAME.test(iqn)) {
      field.at('iqn').error(`${quote(iqn)} is not an iSCSI name`, 'Use one such as iqn.2001-04.com.example:disk.');
    }
    checkRange(lun, 0, 255, field.at('lun'));
    if (chapAuthDiscovery || chapAuthSession) need(secretRef, field.at('secretRef'));
  },
  fc({ targetWWNs, wwids, lun }, field) {
    if (!targetWWNs?.length === !wwids?.length) field.error('the disk is not named once', 'Set targetWWNs or wwids.');
    if (targetWWNs?.length && need(lun, field.at('lun'))) checkRange(lun, 0, 255, field.at('lun'));
  },
  azureDisk({ cachingMode, kind = 'Shared', diskURI }, field) {
    checkChoice(cachingMode, ['None', 'ReadOnly', 'ReadWrite'], field.at('cachingMode'));
    checkChoice(kind, ['Shared', 'Dedicated', 'Managed'], field.at('kind'));
    const start = kind === 'Managed' ? '/subscriptions/' : 'https://';
    if (!diskURI || diskURI.startsWith(start)) return;
    field.at('diskURI').error(`${quote(diskURI)} is not the address of a ${kind} disk`, `Start it with ${start}.`);
  },
  cinder({ secretRef }, field) {
    if (secretRef) need(secretRef.name, field.at('secretRef').at('name'));
  },
  flexVolume({ options }, field) {
    for (const key in options) {
      if (!RESERVED_OPTION.test(key)) continue;
      field.atPath(['options', key]).error(`${quote(key)} is reserved for Kubernetes`, 'Use another domain.');
    }
  },
  flocker({ datasetName, datasetUUID }, field) {
    if (!datasetName === !datasetUUID) field.error('the data set is not named once', 'Set datasetName or datasetUUID.');
  },
  gitRepo: ({ directory = '' }, field) => relativePath(directory, field.at('directory')),
  awsElasticBlockStore: ({ partition }, field) => checkRange(partition, 0, 255, field.at('partition')),
  gcePersistentDisk: ({ partition }, field) => checkRange(partition, 0, 255, field.at('partition')),
  configMap: checkFiles,
  secret: checkFiles,
  projected: checkProjected,
  downwardAPI({ defaultMode, items }, field) {
    checkMode(defaultMode, field.at('defaultMode'));
    each(items, field.at('items'), checkDownwardFile);
  },
  emptyDir({ sizeLimit }, field) {
    if ((parseQuantity(sizeLimit) ?? 0) >= 0) return;
    field.at('sizeLimit').error(`${quote(sizeLimit)} is negative`, 'Use 0 or more.');
  },
  hostPath({ path = '', type }, field) {
    noParentSteps(path, field.at('path'));
    checkChoice(type || undefined, HOST_PATH_TYPES, field.at('type'));
  },
  nfs: ({ path }, field) => absolutePath(path, field.at('path')),
  csi({ driver, nodePublishSecretRef: secret }, field) {
    needFormat(driver, DRIVER, field.at('driver'));
    if (secret) dnsSubdomain(secret.name, field.at('nodePublishSecretRef').at('name'));
  },
  ephemeral({ volumeClaimTemplate }, field) {
    if (volumeClaimTemplate === undefined) return;
    const at = field.at('volumeClaimTemplate');
    const { labels, annotations, ...others } = volumeClaimTemplate.metadata ?? {};
    checkLabelsAndAnnotations({ labels, annotations }, at.at('metadata'));
    for (const [key, value] of Object.entries(others)) {
      forbid(value, at.at('metadata').at(key), "in an ephemeral volume's claim", 'Remove it.');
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
    if (key === 'image' && !supports(field, 'imageVolumes')) {
      at.warn('image volumes are off by default before Kubernetes 1.35', 'Turn on the ImageVolume feature gate.');
      continue;
    }
    if (first !== undefined) at.error(`the volume has two sources, ${first} and ${key}`, 'Remove one of them.');
    first = key;
    for (const name of REQUIRED_FIELDS[key] ?? []) need(source[name], at.at(name));
    SOURCE_RULES[key as keyof SourceRules]?.(source as never, at);
  }
}

const SOURCES = ['secret', 'configMap', 'downwardAPI', 'serviceAccountToken'] as const;

function checkMode(mode: number | undefined, field: Field): void {
  if (mode === undefined || (mode >= 0 && mode <= 0o777)) return;
  field.error(`${mode} is not a file mode`, 'Use 0 to 511, or octal: 0o644 in TypeScript, 0644 in YAML.');
}

/** The files that a ConfigMap or a Secret gives. */
function checkFiles({ defaultMode, items }: core.ConfigMapVolumeSource, field: Field): void {
  checkMode(defaultMode, field.at('defaultMode'));
  each(items, field.at('items'), ({ key, path, mode }, at) => {
    need(key, at.at('key'));
    checkFilePath(path, at.at('path'));
    checkMode(mode, at.at('mode'));
  });
}

function checkDownwardFile(file: core.DownwardAPIVolumeFile, field: Field): void {
  checkFilePath(file.path, field.at('path'));
  checkMode(file.mode, field.at('mode'));
  exactlyOne(file, ['fieldRef', 'resourceFieldRef'], field);
  if (file.fieldRef) checkFieldRef(file.fieldRef, VOLUME_FIELDS, field.at('fieldRef'));
  if (file.resourceFieldRef) {
    need(file.resourceFieldRef.containerName, field.at('resourceFieldRef').at('containerName'));
    checkResourceFieldRef(file.resourceFieldRef, field.at('resourceFieldRef'));
  }
}

function checkProjected({ defaultMode, sources }: core.ProjectedVolumeSource, field: Field): void {
  checkMode(defaultMode, field.at('defaultMode'));
  const paths = new Set<string>();
  const claimPath = ({ path }: { path: string }, at: Field): void => {
    if (paths.has(path)) at.at('path').error(`two files have the path ${quote(path)}`, 'Give each its own.');
    if (path) paths.add(path);
  };
  each(sources, field.at('sources'), (source, at) => {
    if (SOURCES.some((key) => source[key])) exactlyOne(source, SOURCES, at);
    for (const key of ['secret', 'configMap'] as const) {
      if (source[key] === undefined) continue;
      need(source[key].name, at.at(key).at('name'));
      checkFiles(source[key], at.at(key));
    }
    each(source.downwardAPI?.items, at.at('downwardAPI').at('items'), checkDownwardFile);
    for (const key of ['secret', 'configMap', 'downwardAPI'] as const) {
      each<{ path: string }>(source[key]?.items, at.at(key).at('items'), claimPath);
    }
    const token = source.serviceAccountToken;
    if (token === undefined) return;
    checkRange(token.expirationSeconds, 600, 2 ** 32, at.at('serviceAccountToken').at('expirationSeconds'));
    checkFilePath(token.path, at.at('serviceAccountToken').at('path'));
  });
}

function checkFilePath(path: string | undefined, field: Field): void {
  if (!need(path, field)) return;
  if (path.startsWith('..')) field.error(`${quote(path)} starts with ".."`, 'Use a path inside the volume.');
  else relativePath(path, field);
}

export function checkMounts(container: Container, pod: PodContext, field: Field): void {
  unique(container.volumeMounts, 'mountPath', field);
  each(container.volumeMounts, field, (mount, at) => {
    checkVolumeExists(mount.name, pod, at.at('name'));
    need(mount.mountPath, at.at('mountPath'));
    if (mount.subPath) relativePath(mount.subPath, at.at('subPath'));
    if (mount.subPathExpr) {
      relativePath(mount.subPathExpr, at.at('subPathExpr'));
      forbid(mount.subPath, at.at('subPathExpr'), 'beside subPath', 'Remove one of them.');
    }
    if (mount.mountPropagation !== undefined) checkPropagation(mount, container, at.at('mountPropagation'));
    if (mount.recursiveReadOnly !== undefined && supports(at, 'recursiveReadOnly')) {
      checkRecursiveReadOnly(mount, at.at('recursiveReadOnly'));
    }
  });
}

export function checkDevices({ volumeDevices, volumeMounts }: Container, pod: PodContext, field: Field): void {
  unique(volumeDevices, 'name', field);
  unique(volumeDevices, 'devicePath', field);
  each(volumeDevices, field, ({ name, devicePath }, at) => {
    checkVolumeExists(name, pod, at.at('name'));
    if (need(devicePath, at.at('devicePath'))) noParentSteps(devicePath, at.at('devicePath'));
    const volume = pod.spec.volumes?.find((candidate) => candidate.name === name);
    if (volume && !volume.persistentVolumeClaim && !volume.ephemeral && !pod.claimNames.includes(name)) {
      const hint = 'Use a persistentVolumeClaim or an ephemeral volume.';
      at.at('name').error(`the volume ${quote(name)} cannot be a block device`, hint);
    }
    if (volumeMounts?.some((mount) => mount.name === name || mount.mountPath === devicePath)) {
      at.error(`the device ${quote(name)} shares its volume or path with a mount`, 'Remove the device or the mount.');
    }
  });
}

function checkVolumeExists(name: string | undefined, { spec, claimNames }: PodContext, field: Field): void {
  if (!need(name, field)) return;
  if (spec.volumes?.some((volume) => volume.name === name) || claimNames.includes(name)) return;
  const known = [...(spec.volumes ?? []).flatMap((volume) => volume.name || []), ...claimNames];
  const hint = known.length > 0 ? suggest(name, known) : "Add it to the pod's volumes.";
  field.error(`the pod has no volume ${quote(name)}`, hint);
}

function checkPropagation({ mountPropagation }: VolumeMount, container: Container, field: Field): void {
  checkChoice(mountPropagation, ['None', 'HostToContainer', 'Bidirectional'], field);
  if (mountPropagation === 'Bidirectional' && !container.securityContext?.privileged) {
    field.error('"Bidirectional" needs a privileged container', 'Use "HostToContainer", or make it privileged.');
  }
}

function checkRecursiveReadOnly(mount: VolumeMount, field: Field): void {
  checkChoice(mount.recursiveReadOnly, ['Disabled', 'IfPossible', 'Enabled'], field);
  if (mount.recursiveReadOnly === 'Disabled') return;
  if (!mount.readOnly) field.error('recursiveReadOnly is set on a writable mount', 'Set readOnly: true.');
  forbid((mount.mountPropagation ?? 'None') !== 'None', field, 'with mount propagation');
}
