import { isMap, valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import type { SignatureKind } from '../engine';

/** It reads the object and not the settings, since a patch can set `verify` too. */
export function signatureAskedBy(object: KubeObject): SignatureKind | undefined {
  const verify = object.kind === 'OCIRepository' ? valueAt(object, ['spec', 'verify']) : undefined;
  if (!isMap(verify) || (verify.provider ?? 'cosign') !== 'cosign') return undefined;
  return verify.secretRef ? 'key' : 'keyless';
}
