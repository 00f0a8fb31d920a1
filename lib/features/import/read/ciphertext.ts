import { canonicalJson } from '../../../core/canonical-json';
import { error, type Problem } from '../../../core/problem';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { isEncrypted, isSecret } from '../../../secrets/objects';

const CIPHERTEXT = /(?<!\\)"ENC\[AES256_GCM,/;

/** A copy of ciphertext that Flux would not decrypt equals its original, so the proof cannot find this. */
export function ciphertextProblem(object: KubeObject, file: string): Problem | undefined {
  const has = (data: unknown): boolean => CIPHERTEXT.test(canonicalJson(data) ?? '');
  if (has([object.apiVersion, object.kind, object.metadata.name])) {
    const hint = "Decrypt the file, and encrypt it again with --encrypted-regex '^(data|stringData)$'.";
    return error("SOPS encrypted an object's kind or name, which an engine must read", { file, hint });
  }
  const data = Object.values((isSecret(object) && object.data) || {});
  if (isEncrypted(object) || !has([object, data.map((text) => Buffer.from(String(text), 'base64').toString())]))
    return undefined;
  const hint = 'Replace the encrypted env file or patch by a whole Secret, and encrypt that with SOPS.';
  const message = 'this has values from a SOPS file, and nothing would decrypt them after the import';
  return error(message, { file, object: objectName(object), hint });
}
