import { type FieldPath, isMap } from '../core/data';
import { idMatcher } from '../core/id-glob';
import type { KubeObject } from '../kubernetes/objects';
import { HIDDEN, hideSecrets } from './texts';

export function isSecret({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** Whether SOPS has encrypted the object, or parts of it. */
export function isEncrypted({ sops }: KubeObject): boolean {
  return isMap(sops);
}

/** The fields of a Secret whose data anyone can read. Base64 is no encryption. */
export function clearTextFields(object: KubeObject): FieldPath[] {
  if (!isSecret(object)) return [];
  const isReadable = (value: unknown): boolean =>
    (value ?? '') !== '' && !(isEncrypted(object) && String(value).startsWith('ENC['));
  return ['data', 'stringData'].flatMap((field) => {
    const data = object[field];
    if (!isMap(data)) return isReadable(data) ? [[field]] : [];
    return Object.keys(data).flatMap((key) => (isReadable(data[key]) ? [[field, key]] : []));
  });
}

/** Whether a template's `allowPlainSecrets` covers a Secret. */
export function isAllowedInClear({ metadata }: KubeObject, allowed: boolean | readonly string[] = false): boolean {
  return typeof allowed === 'boolean' ? allowed : idMatcher(allowed)(metadata.name);
}

/** It holds a copy of the whole object, data and all. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A copy of an object that may be shown: without a Secret's data, and without the given secret texts. */
export function maskObject(object: KubeObject, secrets: readonly string[]): KubeObject {
  const masked = maskedCopy(object, secrets, true) as KubeObject;
  if (!isSecret(object)) return masked;
  for (const field of ['data', 'stringData']) {
    const data = masked[field];
    if (data === undefined) continue;
    masked[field] = isMap(data) ? Object.fromEntries(Object.keys(data).map((key) => [key, HIDDEN])) : HIDDEN;
  }
  if (masked.metadata.annotations?.[LAST_APPLIED] !== undefined) masked.metadata.annotations[LAST_APPLIED] = HIDDEN;
  return masked;
}

/** The keys of an object and of its metadata are Kubernetes' own. Any other may be made from a value. */
function maskedCopy(value: unknown, secrets: readonly string[], hasFixedKeys = false): unknown {
  if (typeof value === 'string') return hideSecrets(value, secrets);
  if (typeof value === 'number' || typeof value === 'bigint') return secrets.includes(String(value)) ? HIDDEN : value;
  if (Array.isArray(value)) return value.map((item) => maskedCopy(item, secrets));
  if (!isMap(value)) return value;
  const copy = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    const shown = hasFixedKeys ? key : hideSecrets(key, secrets);
    // Two keys can look the same once they are hidden.
    const unique = copy.has(shown) ? `${shown} (${copy.size + 1})` : shown;
    copy.set(unique, maskedCopy(item, secrets, hasFixedKeys && key === 'metadata'));
  }
  return Object.fromEntries(copy);
}
