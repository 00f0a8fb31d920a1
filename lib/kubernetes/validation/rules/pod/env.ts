import type { ConfigMapKeySelector, EnvFromSource, EnvVar } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { DATA_KEY } from '../kinds/config';
import { need } from '../kinds/values';
import { checkFieldRef, checkResourceFieldRef, ENV_FIELDS } from './downward-api';
import { SINCE } from './types';
import { dnsSubdomain, exactlyOne } from './values';

const RELAXED_NAME = /^[ -<>-~]+$/;
const STRICT_NAME = /^(?!\.\.|\.$)[-._a-zA-Z][-.\w]*$/;
const VALUE_SOURCES = ['fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef'] as const;
const BULK_SOURCES = ['configMapRef', 'secretRef'] as const;

export function checkEnvVar({ name, value, valueFrom }: EnvVar, field: Field): void {
  const nameField = field.at('name');
  if (need(name, nameField)) checkName(name, nameField);
  if (valueFrom === undefined) return;
  const from = field.at('valueFrom');
  if (value) from.refuse(`${quote(name)} has both value and valueFrom`, 'Remove one of them.');
  // `fileKeyRef` is behind a feature gate, which the cluster may have turned on.
  else if (!('fileKeyRef' in valueFrom)) exactlyOne(valueFrom, VALUE_SOURCES, from);
  if (valueFrom.fieldRef) checkFieldRef(valueFrom.fieldRef, ENV_FIELDS, from.at('fieldRef'));
  if (valueFrom.resourceFieldRef) checkResourceFieldRef(valueFrom.resourceFieldRef, from.at('resourceFieldRef'));
  if (valueFrom.configMapKeyRef) checkKeyRef(valueFrom.configMapKeyRef, from.at('configMapKeyRef'));
  if (valueFrom.secretKeyRef) checkKeyRef(valueFrom.secretKeyRef, from.at('secretKeyRef'));
}

export function checkEnvFrom(source: EnvFromSource, field: Field): void {
  if (source.prefix) checkName(source.prefix, field.at('prefix'));
  exactlyOne(source, BULK_SOURCES, field);
  for (const key of BULK_SOURCES) {
    // The server checks this name as it does a `generateName`, whose last two characters it skips after a "-".
    if (source[key]) dnsSubdomain(source[key].name?.replace(/.-$/, 'a'), field.at(key).at('name'));
  }
}

function checkName(name: string, field: Field): void {
  const relaxed = field.minor >= SINCE.relaxedEnvNames;
  if ((relaxed ? RELAXED_NAME : STRICT_NAME).test(name)) return;
  // What follows a "=" is a value, and may be a secret.
  field.refuse(
    `${quote(name.replace(/=.+/s, '=…'))} is not a legal name for an environment variable`,
    relaxed
      ? 'Use printable ASCII characters other than "=".'
      : 'Before Kubernetes 1.32, use letters, digits, "_", "-" and ".", and do not start with a digit.',
  );
}

function checkKeyRef({ name, key }: ConfigMapKeySelector, field: Field): void {
  dnsSubdomain(name, field.at('name'));
  if (need(key, field.at('key')) && !DATA_KEY.test(key)) {
    field.at('key').refuse(`${quote(key)} is not a legal key`, 'Use at most 253 letters, digits, "-", "_" and ".".');
  }
}
