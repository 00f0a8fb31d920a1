import { posix } from 'node:path';
import { type DataMap, isMap, setOwn } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import type { Field } from '../../core/field';
import { quote } from '../../core/text';
import type { Volume, VolumeMount } from '../../kubernetes/api-types';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { CONFIG_KEY } from './env';
import type { VolumeSettings } from './settings';
import { checkKeys, isToken, itemsOf, KEYS, listAt, referredName, reportConflict, reportWrongKind } from './shape';
import type { Workload } from './workload';

const FILES_VOLUME = 'files';

/** The `files` setting as a ConfigMap's fields and the mounts that put each key in place. */
interface Files {
  readonly data?: Record<string, string>;
  readonly binaryData?: Record<string, string>;
  readonly mounts: VolumeMount[];
}

/** The pod's volumes, and the main container's mounts of those that have a `mountPath`. */
export function buildVolumes({ settings, root }: Workload, filesName?: string): [Volume[], VolumeMount[]] {
  const volumes = [...listAt(settings.pod?.volumes, root.at('pod').at('volumes'))];
  const mounts: VolumeMount[] = [];
  for (const [field, item, key] of itemsOf(settings.volumes, root.at('volumes'))) {
    if (!isMap(item)) {
      reportWrongKind(item, 'a volume such as { emptyDir: {}, mountPath: "/tmp" }', field);
      continue;
    }
    checkKeys(item, KEYS.volume, field);
    const { name = key ?? '', mountPath, subPath, readOnly, ...source } = item as VolumeSettings & { name?: string };
    if (!isDnsLabel(name)) field.error(`${quote(name)} is not a valid volume name`, DNS_LABEL_RULE);
    if (volumes.some((other) => other.name === name)) {
      field.error(`a second volume is named ${quote(name)}`, 'Give each volume its own name.');
    }
    const [first, second] = Object.keys(source).filter((kind) => item[kind] !== undefined);
    if (second !== undefined) reportConflict(first as string, field.at(second));
    if (source.configMap && !isMap(source.configMap)) {
      source.configMap = { name: referredName(source.configMap, 'ConfigMap', field.at('configMap')) };
    }
    if (source.secret && !isMap(source.secret)) {
      source.secret = { secretName: referredName(source.secret, 'Secret', field.at('secret')) };
    }
    volumes.push({ name, ...source } as Volume);
    if (mountPath !== undefined) mounts.push({ name, mountPath, subPath, readOnly });
    else if (subPath !== undefined || readOnly !== undefined) {
      field.error('"subPath" and "readOnly" describe a mount, and there is none', 'Set "mountPath".');
    }
  }
  if (filesName !== undefined) {
    if (volumes.some(({ name }) => name === FILES_VOLUME)) {
      root.at('volumes').error(`the name "${FILES_VOLUME}" is taken by the "files" setting`, 'Rename your volume.');
    }
    volumes.push({ name: FILES_VOLUME, configMap: { name: filesName } });
  }
  return [volumes, mounts];
}

/** Each file is mounted by `subPath`, which leaves the rest of its directory visible. */
export function buildFiles(files: DataMap | undefined, field: Field): Files | undefined {
  if (files === undefined) return undefined;
  // Sorted, so that reordering the setting restarts nothing.
  const paths = Object.keys(files).sort();
  if (paths.length === 0) return undefined;
  const baseNames = paths.map((path) => posix.basename(path));
  let data: Record<string, string> | undefined;
  let binaryData: Record<string, string> | undefined;
  const mounts = paths.map((path, index): VolumeMount => {
    checkPath(path, files, field.at(path));
    const base = baseNames[index] as string;
    const isUsable = CONFIG_KEY.test(base) && baseNames.indexOf(base) === baseNames.lastIndexOf(base);
    const key = isUsable ? base : distinctKey(path, base);
    const content = files[path];
    if (ArrayBuffer.isView(content)) {
      binaryData ??= {};
      setOwn(binaryData, key, Buffer.from(content as Uint8Array).toString('base64'));
    } else if (typeof content === 'string' || isToken(content)) {
      data ??= {};
      setOwn(data, key, content as string);
    } else {
      reportWrongKind(content, "the file's content, as a string or a Buffer", field.at(path));
    }
    return { name: FILES_VOLUME, mountPath: path, subPath: key, readOnly: true };
  });
  return { data, binaryData, mounts };
}

function distinctKey(path: string, base: string): string {
  return `${sha256Hex(path).slice(0, 10)}-${base.replace(/[^-.\w]/g, '_').slice(-200)}`;
}

function checkPath(path: string, files: DataMap, field: Field): void {
  if (!path.startsWith('/') || path.endsWith('/') || posix.normalize(path) !== path) {
    field.error('is not the absolute path of a file', 'Write a path such as /etc/app/config.yaml.');
    return;
  }
  for (let folder = posix.dirname(path); folder !== '/'; folder = posix.dirname(folder)) {
    if (Object.hasOwn(files, folder)) field.error(`lies inside the file ${folder}`, 'Move one of them.');
  }
}
