import type * as core from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkRange, need } from '../kinds/values';
import { relativePath } from './values';

export type SourceRules = {
  readonly [Key in keyof core.Volume]?: (source: NonNullable<core.Volume[Key]>, at: Field) => void;
};

const ISCSI_NAME = /^(?:iqn.*\d{4}-\d{2}\.[-.a-zA-Z0-9]+:[^,;*&$|\s]+|eui.[a-zA-Z0-9]{16}|naa.[a-zA-Z0-9]{32})$/;
const RESERVED_OPTION = /^(?:[^/]*\.)?(?:kubernetes|k8s)\.io(?:\/|$)/i;

/** The storage drivers that are built into Kubernetes. */
export const DRIVER_RULES: SourceRules = {
  iscsi({ iqn, lun, chapAuthDiscovery, chapAuthSession, secretRef }, field) {
    if (iqn && !ISCSI_NAME.test(iqn)) {
      field.at('iqn').refuse(`${quote(iqn)} is not an iSCSI name`, 'Use one such as iqn.2001-04.com.example:disk.');
    }
    checkRange(lun, 0, 255, field.at('lun'));
    if (chapAuthDiscovery || chapAuthSession) need(secretRef, field.at('secretRef'));
  },
  fc({ targetWWNs, wwids, lun }, field) {
    if (!targetWWNs?.length === !wwids?.length) field.refuse('the disk is not named once', 'Set targetWWNs or wwids.');
    if (targetWWNs?.length && need(lun, field.at('lun'))) checkRange(lun, 0, 255, field.at('lun'));
  },
  azureDisk({ cachingMode, kind = 'Shared', diskURI }, field) {
    checkChoice(cachingMode, ['None', 'ReadOnly', 'ReadWrite'], field.at('cachingMode'));
    checkChoice(kind, ['Shared', 'Dedicated', 'Managed'], field.at('kind'));
    const start = kind === 'Managed' ? '/subscriptions/' : 'https://';
    if (!diskURI || diskURI.startsWith(start)) return;
    field.at('diskURI').refuse(`${quote(diskURI)} is not the address of a ${kind} disk`, `Start it with ${start}.`);
  },
  cinder({ secretRef }, field) {
    if (secretRef) need(secretRef.name, field.at('secretRef').at('name'));
  },
  flexVolume({ options }, field) {
    for (const key in options) {
      if (!RESERVED_OPTION.test(key)) continue;
      field
        .at('options')
        .at(key)
        .refuse(`${quote(key)} is reserved for Kubernetes`, 'Use another domain.');
    }
  },
  flocker({ datasetName, datasetUUID }, field) {
    if (!datasetName === !datasetUUID)
      field.refuse('the data set is not named once', 'Set datasetName or datasetUUID.');
  },
  gitRepo: ({ directory = '' }, field) => relativePath(directory, field.at('directory')),
  awsElasticBlockStore: ({ partition }, field) => checkRange(partition, 0, 255, field.at('partition')),
  gcePersistentDisk: ({ partition }, field) => checkRange(partition, 0, 255, field.at('partition')),
};
