import { valueAt } from '../core/data';
import { digestOf } from '../core/digest';
import { REVISION, readManifest, revisionOf } from './artifact';
import { parseMap } from './responses';

// A confirmation says that a later commit has the same files as a published artifact. It is a copy of that artifact's
// manifest under a tag that no cluster follows, so the clusters see no new revision.

const CONFIRMS = 'cdk8s-fleet.confirms';
const SUFFIX = '.commit';
const MAX_TAG_LENGTH = 128;

export function confirmationTagOf(followedTag: string): string {
  return followedTag.slice(0, MAX_TAG_LENGTH - SUFFIX.length) + SUFFIX;
}

export function writeConfirmation(published: Buffer, commit: string): Buffer {
  const manifest = JSON.parse(published.toString()) as { annotations: object };
  const annotations = { ...manifest.annotations, [REVISION]: revisionOf(commit), [CONFIRMS]: digestOf(published) };
  return Buffer.from(JSON.stringify({ ...manifest, annotations }));
}

/** The commit, and the digest of the manifest that it confirms. Gives nothing for any other manifest. */
export function readConfirmation(bytes: Buffer): { readonly commit: string; readonly digest: string } | undefined {
  const digest = valueAt(parseMap(bytes.toString()), ['annotations', CONFIRMS]);
  const commit = readManifest(bytes)?.commit;
  return typeof digest === 'string' && commit !== undefined ? { commit, digest } : undefined;
}
