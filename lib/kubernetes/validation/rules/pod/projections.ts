import type * as core from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkRange, each, need } from '../kinds/values';
import { checkFieldRef, checkResourceFieldRef, VOLUME_FIELDS } from './downward-api';
import { exactlyOne, relativePath } from './values';

const SOURCES = ['secret', 'configMap', 'downwardAPI', 'serviceAccountToken'] as const;

export function checkMode(mode: number | undefined, field: Field): void {
  if (mode === undefined || (mode >= 0 && mode <= 0o777)) return;
  field.refuse(`${mode} is not a file mode`, 'Use 0 to 511, or octal: 0o644 in TypeScript, 0644 in YAML.');
}

/** The files that a ConfigMap or a Secret gives. */
export function checkFiles({ defaultMode, items }: core.ConfigMapVolumeSource, field: Field): void {
  checkMode(defaultMode, field.at('defaultMode'));
  each(items, field.at('items'), ({ key, path, mode }, at) => {
    need(key, at.at('key'));
    checkFilePath(path, at.at('path'));
    checkMode(mode, at.at('mode'));
  });
}

export function checkDownwardFile(file: core.DownwardAPIVolumeFile, field: Field): void {
  checkFilePath(file.path, field.at('path'));
  checkMode(file.mode, field.at('mode'));
  exactlyOne(file, ['fieldRef', 'resourceFieldRef'], field);
  if (file.fieldRef) checkFieldRef(file.fieldRef, VOLUME_FIELDS, field.at('fieldRef'));
  if (file.resourceFieldRef) {
    need(file.resourceFieldRef.containerName, field.at('resourceFieldRef').at('containerName'));
    checkResourceFieldRef(file.resourceFieldRef, field.at('resourceFieldRef'));
  }
}

export function checkProjected({ defaultMode, sources }: core.ProjectedVolumeSource, field: Field): void {
  checkMode(defaultMode, field.at('defaultMode'));
  const paths = new Set<string>();
  const claimPath = ({ path }: { path: string }, at: Field): void => {
    if (paths.has(path)) at.at('path').refuse(`two files have the path ${quote(path)}`, 'Give each its own.');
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
  if (path.startsWith('..')) field.refuse(`${quote(path)} starts with ".."`, 'Use a path inside the volume.');
  else relativePath(path, field);
}
