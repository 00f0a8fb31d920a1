import type { ConfigMap, Secret } from 'kubernetes-types/core/v1';
import { ownValue, type StringMap } from '../../../core/data';
import { count, quote } from '../../../core/text';
import type { Field } from '../rule';
import { checkFormat, DATA_KEY } from '../rules/formats';
import { need } from '../rules/values';

const MOST_BYTES = 1024 * 1024;
const ACCOUNT_NAME = 'kubernetes.io/service-account.name';

export function checkConfigMap({ data, binaryData }: ConfigMap, root: Field): void {
  const textBytes = checkEntries(data, 'utf8', root.at('data'));
  checkTotal(textBytes + checkEntries(binaryData, 'base64', root.at('binaryData')), root);
  for (const key in binaryData) {
    if (data && Object.hasOwn(data, key))
      root.atPath(['data', key]).error(`${quote(key)} is in binaryData too`, 'Remove one of them.');
  }
}

export function checkSecret({ metadata, type, data = {}, stringData = {} }: Secret, root: Field): void {
  const kept = Object.fromEntries(Object.entries(data).filter(([key]) => !Object.hasOwn(stringData, key)));
  const keptBytes = checkEntries(kept, 'base64', root.at('data'));
  checkTotal(keptBytes + checkEntries(stringData, 'utf8', root.at('stringData')), root);
  const read = (key: string): string | undefined => {
    const encoded = ownValue(kept, key);
    return encoded === undefined ? ownValue(stringData, key) : Buffer.from(encoded, 'base64').toString();
  };
  const report = (key: string, problem: string, hint = 'Add it to data or stringData, or use the type Opaque.'): void =>
    root
      .at(Object.hasOwn(stringData, key) ? 'stringData' : 'data')
      .at(key)
      .error(`a Secret of type ${type} ${problem}`, hint);

  if (type === 'kubernetes.io/tls') {
    for (const key of ['tls.crt', 'tls.key']) if (read(key) === undefined) report(key, `lacks the key "${key}"`);
  } else if (type === 'kubernetes.io/dockerconfigjson' || type === 'kubernetes.io/dockercfg') {
    const key = type.replace('kubernetes.io/', '.');
    const text = read(key);
    if (text === undefined) report(key, `lacks the key "${key}"`);
    else if (!isJsonMap(text))
      report(key, `has no JSON object in "${key}"`, "Give the content of Docker's config file.");
  } else if (type === 'kubernetes.io/basic-auth') {
    if ((read('username') ?? read('password')) === undefined)
      report('username', 'has neither "username" nor "password"');
  } else if (type === 'kubernetes.io/ssh-auth') {
    if (!read('ssh-privatekey')) report('ssh-privatekey', 'has nothing in "ssh-privatekey"');
  } else if (type === 'kubernetes.io/service-account-token') {
    const field = root.at('metadata').at('annotations').at(ACCOUNT_NAME);
    need(metadata?.annotations?.[ACCOUNT_NAME], field, 'Name the ServiceAccount that the token is for.');
  }
}

/** Returns the size of the values. */
function checkEntries(entries: StringMap | undefined, encoding: 'utf8' | 'base64', field: Field): number {
  let bytes = 0;
  for (const key in entries) {
    if (!DATA_KEY.test(key)) checkFormat(key, DATA_KEY, field.at(key));
    const value = entries[key] ?? '';
    bytes += encoding === 'utf8' ? Buffer.byteLength(value) : Buffer.from(value, encoding).length;
  }
  return bytes;
}

function checkTotal(bytes: number, root: Field): void {
  if (bytes > MOST_BYTES)
    root.at('data').error(`the values take ${count(bytes, 'byte')}`, 'Keep them within 1 MiB: split the object.');
}

function isJsonMap(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && !Array.isArray(value);
  } catch {
    return false;
  }
}
