import type { ObjectFieldSelector, ResourceFieldSelector } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import { parseQuantity } from '../../../quantity';
import type { Field } from '../../field';
import { checkChoice, needChoice } from '../kinds/values';
import { labelKey } from './values';

const IDENTITY = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
export const VOLUME_FIELDS = [...IDENTITY, 'metadata.labels', 'metadata.annotations'];
export const ENV_FIELDS = [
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
    field.at('divisor').refuse(`${quote(divisor)} is not a unit of ${resource}`, `Use one of: ${divisors.join(', ')}.`);
  }
}
