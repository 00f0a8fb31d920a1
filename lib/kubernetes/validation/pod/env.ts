import type {
  ConfigMapKeySelector,
  EnvFromSource,
  EnvVar,
  ObjectFieldSelector,
  ResourceFieldSelector,
} from 'kubernetes-types/core/v1';
import { quote } from '../../../core/text';
import { parseQuantity } from '../../quantity';
import { type Field, supports } from '../rule';
import { DATA_KEY, dnsSubdomain, type Format, labelKey, needFormat } from '../rules/formats';
import { checkChoice, exactlyOne, need, needChoice } from '../rules/values';

const RELAXED_NAME = /^[ -<>-~]+$/;
const STRICT_NAME = /^(?!\.\.|\.$)[-._a-zA-Z][-.\w]*$/;
const KEY_REFERENCE: Format = { ...DATA_KEY, hint: 'Use at most 253 letters, digits, "-", "_" and ".".' };
const VALUE_SOURCES = ['fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef'] as const;
const BULK_SOURCES = ['configMapRef', 'secretRef'] as const;

export function checkEnvVar({ name, value, valueFrom }: EnvVar, field: Field): void {
  const nameField = field.at('name');
  if (need(name, nameField)) checkName(name, nameField);
  if (valueFrom === undefined) return;
  const from = field.at('valueFrom');
  if (value) from.error(`${quote(name)} has both value and valueFrom`, 'Remove one of them.');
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
  const relaxed = supports(field, 'relaxedEnvNames');
  if ((relaxed ? RELAXED_NAME : STRICT_NAME).test(name)) return;
  // What follows a "=" is a value, and may be a secret.
  field.error(
    `${quote(name.replace(/=.+/s, '=…'))} is not a valid name for an environment variable`,
    relaxed
      ? 'Use printable ASCII characters other than "=".'
      : 'Before Kubernetes 1.32, use letters, digits, "_", "-" and ".", and do not start with a digit.',
  );
}

function checkKeyRef({ name, key }: ConfigMapKeySelector, field: Field): void {
  dnsSubdomain(name, field.at('name'));
  needFormat(key, KEY_REFERENCE, field.at('key'));
}

const IDENTITY = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
export const VOLUME_FIELDS = [...IDENTITY, 'metadata.labels', 'metadata.annotations'];
const ENV_FIELDS = [
  ...IDENTITY,
  'spec.nodeName',
  'spec.serviceAccountName',
  'status.hostIP',
  'status.hostIPs',
  'status.podIP',
  'status.podIPs',
];
const SUBSCRIPT = /^metadata\.(labels|annotations)\['(.*)'\]$/s;
const RESOURCES = ['cpu', 'memory', 'ephemeral-storage'].flatMap((name) => [`limits.${name}`, `requests.${name}`]);
const CPU_DIVISORS = ['1m', '1'];
const BYTE_DIVISORS = '1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei'.split(' ');

export function checkFieldRef(ref: ObjectFieldSelector, supported: readonly string[], field: Field): void {
  if (ref.apiVersion) checkChoice(ref.apiVersion, ['v1'], field.at('apiVersion'));
  // `spec.host` is an old name that the server still translates.
  const path = ref.fieldPath === 'spec.host' ? 'spec.nodeName' : ref.fieldPath;
  const [, map, key] = SUBSCRIPT.exec(path ?? '') ?? [];
  if (key === undefined) needChoice(path, supported, field.at('fieldPath'));
  else labelKey(map === 'annotations' ? key.toLowerCase() : key, field.at('fieldPath'));
}

export function checkResourceFieldRef({ resource, divisor }: ResourceFieldSelector, field: Field): void {
  if (!/^(?:limits|requests)\.hugepages-/.test(resource)) needChoice(resource, RESOURCES, field.at('resource'));
  const amount = parseQuantity(divisor);
  const divisors = resource?.endsWith('.cpu') ? CPU_DIVISORS : BYTE_DIVISORS;
  if (amount && !divisors.some((unit) => parseQuantity(unit) === amount)) {
    field.at('divisor').error(`${quote(divisor)} is not a unit of ${resource}`, `Use one of: ${divisors.join(', ')}.`);
  }
}
