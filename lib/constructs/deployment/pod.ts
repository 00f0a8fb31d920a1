import { posix } from 'node:path';
import type { Container, ContainerPort, PodSpec, Volume, VolumeMount } from 'kubernetes-types/core/v1';
import { type DataMap, isMap, setOwn } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { buildExtraContainer, buildMainContainer, checkContainer } from './containers';
import { scalarText } from './env';
import { containerDefaults, type DeploymentSettings, type VolumeSettings } from './settings';
import { type Faults, isToken, itemsOf, KEYS, listAt, pullSecrets, referredName, unlessEmpty } from './shape';

/** What the pod needs to know of the objects around it. */
interface PodParts {
  readonly ports: ContainerPort[];
  readonly configMap: string | undefined;
  readonly filesConfigMap: string | undefined;
  readonly files: Files | undefined;
  readonly serviceAccountName: string | undefined;
}

export function buildPodSpec(settings: DeploymentSettings, parts: PodParts, faults: Faults): PodSpec {
  const { ports, configMap, serviceAccountName } = parts;
  const { volumes, mounts } = buildVolumes(settings, parts.filesConfigMap, faults);
  if (parts.files) mounts.push(...parts.files.mounts);
  const main = buildMainContainer(settings, { ports, mounts, configMap }, faults);
  const extras = (setting: 'sidecars' | 'initContainers'): Container[] =>
    settings[setting]?.map((given, index) =>
      buildExtraContainer(given, containerDefaults(settings), [setting, index], faults),
    ) ?? [];
  const sidecars = extras('sidecars');
  const initContainers = extras('initContainers');

  const further = settings.pod ?? {};
  if (serviceAccountName && further.serviceAccountName) {
    faults.addConflict(['pod', 'serviceAccountName'], 'serviceAccount');
  }
  if (initContainers.length > 0 && further.initContainers) {
    faults.addConflict(['pod', 'initContainers'], 'initContainers');
  }
  const pod: PodSpec = {
    serviceAccountName: serviceAccountName ?? further.serviceAccountName,
    automountServiceAccountToken: undefined,
    securityContext: undefined,
    imagePullSecrets: undefined,
    initContainers: unlessEmpty(initContainers),
    containers: [main, ...sidecars],
    volumes: undefined,
  };
  Object.assign(pod, further);
  pod.imagePullSecrets = pullSecrets(further.imagePullSecrets, 'pod', faults);
  pod.volumes = unlessEmpty(volumes);

  checkContainer(main, pod, ['container'], faults);
  const names = [main.name];
  const checkExtras = (setting: string, containers: readonly Container[]): void => {
    containers.forEach((container, index) => {
      checkContainer(container, pod, [setting, index], faults);
      if (names.includes(container.name)) {
        const message = `a second container is named ${quote(container.name)}`;
        faults.add([setting, index, 'name'], message, 'Give each container its own name.');
      }
      names.push(container.name);
    });
  };
  checkExtras('sidecars', sidecars);
  checkExtras('initContainers', initContainers);
  return pod;
}

/** The pod's volumes, and the main container's mounts of those that have a `mountPath`. */
function buildVolumes(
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

const FILES_VOLUME = 'files';

const CONFIG_KEY = /^(?!\.\.|\.$)[-.\w]{1,253}$/;

/** The `files` setting as a ConfigMap's fields and the mounts that put each key in place. */
export interface Files {
  readonly data?: Record<string, string>;
  readonly binaryData?: Record<string, string>;
  readonly mounts: VolumeMount[];
}

/** The data of the `config` ConfigMap, unless there is none. */
export function buildConfig(config: DataMap | undefined, faults: Faults): Record<string, string> | undefined {
  let data: Record<string, string> | undefined;
  for (const key in config) {
    const text = scalarText(config[key]);
    if (text === undefined) faults.addWrongKind(['config', key], config[key], 'a string, a number or a boolean');
    if (!CONFIG_KEY.test(key)) {
      faults.add(['config', key], 'is not a legal ConfigMap key', 'Use at most 253 letters, digits, "-", "_" and ".".');
    }
    data ??= {};
    setOwn(data, key, text ?? '');
  }
  return data;
}

/** Each file is mounted by `subPath`, which leaves the rest of its directory visible. */
export function buildFiles(files: DataMap | undefined, faults: Faults): Files | undefined {
  if (files === undefined) return undefined;
  // Sorted, so that reordering the setting restarts nothing.
  const paths = Object.keys(files).sort();
  if (paths.length === 0) return undefined;
  const baseNames = paths.map((path) => posix.basename(path));
  let data: Record<string, string> | undefined;
  let binaryData: Record<string, string> | undefined;
  const mounts = paths.map((path, index): VolumeMount => {
    checkPath(path, files, faults);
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
      faults.addWrongKind(['files', path], content, "the file's content, as a string or a Buffer");
    }
    return { name: FILES_VOLUME, mountPath: path, subPath: key, readOnly: true };
  });
  return { data, binaryData, mounts };
}

function distinctKey(path: string, base: string): string {
  const hash = sha256Hex(path).slice(0, 10);
  return `${hash}-${base.replace(/[^-.\w]/g, '_').slice(-200)}`;
}

function checkPath(path: string, files: DataMap, faults: Faults): void {
  if (!path.startsWith('/') || path.endsWith('/') || posix.normalize(path) !== path) {
    faults.add(['files', path], 'is not the absolute path of a file', 'Write a path such as /etc/app/config.yaml.');
    return;
  }
  for (let folder = posix.dirname(path); folder !== '/'; folder = posix.dirname(folder)) {
    if (Object.hasOwn(files, folder))
      faults.add(['files', path], `lies inside the file ${folder}`, 'Move one of them.');
  }
}
