import { error, type Problem } from '../../core/problem';
import { listSome } from '../../core/text';
import { ENGINES } from '../../delivery';
import type { SignatureKind } from '../../delivery/engine';
import { SHARED_FOLDER } from '../../delivery/layout';
import { cosignSign } from '../../exec/cosign';
import { readOutputObjects } from '../../formats/output-reader';
import type { ArtifactFiles } from '../../oci/artifact';
import type { RegistryClient } from '../../oci/registry';
import { normalizeText } from '../../output/compare';
import { inPool, type Pool } from './pool';
import type { Comparison } from './published';
import type { PushOptions } from './push';

const SYNC_FILE = `${SHARED_FOLDER}/sync.yaml`;
const CERTIFICATE = '"dev.sigstore.cosign/certificate"';

/** The signature that a cluster with these files asks of its next artifact. */
export function signatureAskedBy(files: ArtifactFiles): SignatureKind | undefined {
  const objects = readOutputObjects(normalizeText(String(files.get(SYNC_FILE) ?? '')), SYNC_FILE);
  return objects.flatMap((object) => ENGINES.flatMap((engine) => engine.signatureAskedBy?.(object) ?? []))[0];
}

/** A cluster would refuse an artifact without its signature, and so stop following its tag. */
export function signatureRefusals(comparisons: readonly Comparison[], { sign, key }: PushOptions): Problem[] {
  const given: SignatureKind | undefined = sign ? (key === undefined ? 'keyless' : 'key') : undefined;
  return (['key', 'keyless'] as const).flatMap((kind) => {
    const names = comparisons.filter(({ signature }) => signature === kind).map(({ local }) => local.cluster.name);
    if (kind === given || names.length === 0) return [];
    const what = kind === 'key' ? 'signed with a key' : 'signed without a key';
    const flags = kind === 'key' ? '--sign --key <key>' : '--sign and no --key';
    const hint = `Push them with ${flags}. A change to delivery.verify needs that too, to reach them.`;
    return [error(`these clusters accept only what is ${what}: ${listSome(names)}`, { hint })];
  });
}

/** It signs unchanged artifacts too, so that a new key can be brought in before the clusters ask for it. */
export async function signArtifacts(
  client: RegistryClient,
  comparisons: readonly Comparison[],
  { key, caFile }: PushOptions,
  pool: Pool,
): Promise<void> {
  const summary = (): Problem => error('the signatures could not be read, so no cluster moved');
  const due = await inPool(pool, 'Signing', comparisons, summary, async ({ local, published, status }) => {
    const { digest } = status === 'unchanged' && published ? published : local.artifact;
    // cosign skips what a key has signed already. Keyless signatures all differ, so each push would add another.
    if (key === undefined && status === 'unchanged') {
      const signatures = await client.repository(local.address).getManifest(`${digest.replace(':', '-')}.sig`);
      if (signatures?.bytes.includes(CERTIFICATE)) return [];
    }
    return [{ reference: `${local.address.repository}@${digest}`, insecure: local.address.insecure }];
  });
  for (const insecure of [false, true]) {
    const references = due.flat().flatMap((one) => (one.insecure === insecure ? [one.reference] : []));
    cosignSign(references, { key, caFile, insecure });
  }
}
