import type { Container, VolumeMount } from 'kubernetes-types/core/v1';
import { quote, suggest } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, each, need } from '../kinds/values';
import { type PodContext, SINCE } from './types';
import { forbid, noBacksteps, relativePath, unique } from './values';

export function checkMounts(container: Container, pod: PodContext, field: Field): void {
  unique(container.volumeMounts, 'mountPath', field);
  each(container.volumeMounts, field, (mount, at) => {
    checkVolumeExists(mount.name, pod, at.at('name'));
    need(mount.mountPath, at.at('mountPath'));
    if (mount.subPath) relativePath(mount.subPath, at.at('subPath'));
    if (mount.subPathExpr) {
      relativePath(mount.subPathExpr, at.at('subPathExpr'));
      forbid(mount.subPath || undefined, at.at('subPathExpr'), 'beside subPath', 'Remove one of them.');
    }
    if (mount.mountPropagation !== undefined) checkPropagation(mount, container, at.at('mountPropagation'));
    if (mount.recursiveReadOnly !== undefined && at.minor >= SINCE.recursiveReadOnly) {
      checkRecursiveReadOnly(mount, at.at('recursiveReadOnly'));
    }
  });
}

export function checkDevices({ volumeDevices, volumeMounts }: Container, pod: PodContext, field: Field): void {
  unique(volumeDevices, 'name', field);
  unique(volumeDevices, 'devicePath', field);
  each(volumeDevices, field, ({ name, devicePath }, at) => {
    checkVolumeExists(name, pod, at.at('name'));
    if (need(devicePath, at.at('devicePath'))) noBacksteps(devicePath, at.at('devicePath'));
    const volume = pod.spec.volumes?.find((candidate) => candidate.name === name);
    if (volume && !volume.persistentVolumeClaim && !volume.ephemeral && !pod.claimNames.includes(name)) {
      const hint = 'Use a persistentVolumeClaim or an ephemeral volume.';
      at.at('name').refuse(`the volume ${quote(name)} cannot be a block device`, hint);
    }
    if (volumeMounts?.some((mount) => mount.name === name || mount.mountPath === devicePath)) {
      at.refuse(`the device ${quote(name)} shares its volume or path with a mount`, 'Remove the device or the mount.');
    }
  });
}

function checkVolumeExists(name: string | undefined, { spec, claimNames }: PodContext, field: Field): void {
  if (!need(name, field)) return;
  if (spec.volumes?.some((volume) => volume.name === name) || claimNames.includes(name)) return;
  const known = [...(spec.volumes ?? []).flatMap((volume) => volume.name || []), ...claimNames];
  const hint = known.length > 0 ? suggest(name, known) : "Add it to the pod's volumes.";
  field.refuse(`the pod has no volume ${quote(name)}`, hint);
}

function checkPropagation({ mountPropagation }: VolumeMount, container: Container, field: Field): void {
  checkChoice(mountPropagation, ['None', 'HostToContainer', 'Bidirectional'], field);
  if (mountPropagation === 'Bidirectional' && !container.securityContext?.privileged) {
    field.refuse('"Bidirectional" needs a privileged container', 'Use "HostToContainer", or make it privileged.');
  }
}

function checkRecursiveReadOnly(mount: VolumeMount, field: Field): void {
  checkChoice(mount.recursiveReadOnly, ['Disabled', 'IfPossible', 'Enabled'], field);
  if (mount.recursiveReadOnly === 'Disabled') return;
  if (!mount.readOnly) field.refuse('recursiveReadOnly is set on a writable mount', 'Set readOnly: true.');
  if ((mount.mountPropagation ?? 'None') !== 'None') forbid(true, field, 'with mount propagation');
}
