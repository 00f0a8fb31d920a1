import type { PersistentVolumeClaimSpec, TypedLocalObjectReference } from 'kubernetes-types/core/v1';
import type { Field } from '../../field';
import { checkLabelSelector } from '../selectors';
import { checkChoice, checkFormat, checkPositive, each, need, SUBDOMAIN } from './values';

const ACCESS_MODES = ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'];
export const VOLUME_MODES = ['Filesystem', 'Block'];

export function checkClaimSpec(spec: PersistentVolumeClaimSpec | undefined, field: Field): void {
  const { accessModes, resources, selector, storageClassName, volumeMode, dataSource, dataSourceRef } = spec ?? {};
  checkAccessModes(accessModes, field.at('accessModes'));
  checkLabelSelector(selector, field.at('selector'));
  const storage = field.at('resources').at('requests').at('storage');
  need(resources?.requests?.storage, storage, 'Ask for a size, such as "1Gi".');
  checkPositive(resources?.requests?.storage, storage);
  checkFormat(storageClassName || undefined, SUBDOMAIN, field.at('storageClassName'));
  checkChoice(volumeMode, VOLUME_MODES, field.at('volumeMode'));
  if (field.minor >= 34) {
    checkFormat(spec?.volumeAttributesClassName || undefined, SUBDOMAIN, field.at('volumeAttributesClassName'));
  }
  // A source in another namespace is behind a feature gate, and is dropped without it.
  const reference = dataSourceRef?.namespace ? undefined : dataSourceRef;
  if (reference) checkSource(reference, field.at('dataSourceRef'));
  if (dataSource && (reference || isKeptAlone(dataSource))) checkSource(dataSource, field.at('dataSource'));
  if (
    dataSource &&
    reference &&
    (['apiGroup', 'kind', 'name'] as const).some((key) => dataSource[key] !== reference[key])
  ) {
    field
      .at('dataSource')
      .refuse('dataSource and dataSourceRef differ', 'Make them the same, or keep only dataSourceRef.');
  }
}

export function checkAccessModes(modes: readonly string[] | undefined, field: Field): void {
  if (!need(modes, field, 'Give at least one access mode, such as ReadWriteOnce.')) return;
  each(modes, field, (mode, place) => checkChoice(mode, ACCESS_MODES, place));
  if (modes.includes('ReadWriteOncePod') && modes.some((mode) => mode !== 'ReadWriteOncePod')) {
    field.refuse('ReadWriteOncePod is given with other access modes', 'Use it alone, or remove it.');
  }
}

/** The server drops any other `dataSource` that has no `dataSourceRef` beside it. */
function isKeptAlone({ apiGroup, kind }: TypedLocalObjectReference): boolean {
  return apiGroup
    ? apiGroup === 'snapshot.storage.k8s.io' && kind === 'VolumeSnapshot'
    : kind === 'PersistentVolumeClaim';
}

function checkSource({ apiGroup, kind, name }: TypedLocalObjectReference, field: Field): void {
  need(name, field.at('name'));
  checkFormat(apiGroup || undefined, SUBDOMAIN, field.at('apiGroup'));
  if (need(kind, field.at('kind')) && !apiGroup && kind !== 'PersistentVolumeClaim') {
    field.refuse(`a source of kind ${kind} has no apiGroup`, 'Set apiGroup: only a PersistentVolumeClaim needs none.');
  }
}
