import type { Volume, VolumeMount } from 'kubernetes-types/core/v1';
import { isMap } from '../../core/data';
import { quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { FILES_VOLUME } from './config-maps';
import type { Faults } from './faults';
import { referredName } from './references';
import type { DeploymentSettings, VolumeSettings } from './settings';
import { itemsOf, KEYS, listAt } from './shape';

/** The pod's volumes, and the main container's mounts of those that have a `mountPath`. */
export function buildVolumes(
  settings: DeploymentSettings,
  filesConfigMap: string | undefined,
  faults: Faults,
): { volumes: Volume[]; mounts: VolumeMount[] } {
  const volumes = [...listAt(settings.pod?.volumes, ['pod', 'volumes'], faults)];
  const mounts: VolumeMount[] = [];
  for (const [path, item, key] of itemsOf('volumes', settings.volumes)) {
    if (!isMap(item)) {
      faults.addWrongKind(path, item, 'a volume such as { emptyDir: {}, mountPath: "/tmp" }');
      continue;
    }
    faults.checkKeys(path, item, KEYS.volume);
    const { name = key ?? '', mountPath, subPath, readOnly, ...source } = item as VolumeSettings & { name?: string };
    if (!isDnsLabel(name)) faults.add(path, `${quote(name)} is not a legal volume name`, DNS_LABEL_RULE);
    if (volumes.some((other) => other.name === name)) {
      faults.add(path, `a second volume is named ${quote(name)}`, 'Give each volume its own name.');
    }
    const [first, second] = Object.keys(source).filter((kind) => item[kind] !== undefined);
    if (second !== undefined) faults.addConflict([...path, second], first as string);
    if (source.configMap && !isMap(source.configMap)) {
      source.configMap = { name: referredName(source.configMap, 'ConfigMap', [...path, 'configMap'], faults) };
    }
    if (source.secret && !isMap(source.secret)) {
      source.secret = { secretName: referredName(source.secret, 'Secret', [...path, 'secret'], faults) };
    }
    volumes.push({ name, ...source } as Volume);
    if (mountPath !== undefined) mounts.push({ name, mountPath, subPath, readOnly });
    else if (subPath !== undefined || readOnly !== undefined) {
      faults.add(path, '"subPath" and "readOnly" describe a mount, and there is none', 'Set "mountPath".');
    }
  }
  if (filesConfigMap !== undefined) {
    if (volumes.some(({ name }) => name === FILES_VOLUME)) {
      faults.add(['volumes'], `the name "${FILES_VOLUME}" is taken by the "files" setting`, 'Rename your volume.');
    }
    volumes.push({ name: FILES_VOLUME, configMap: { name: filesConfigMap } });
  }
  return { volumes, mounts };
}
