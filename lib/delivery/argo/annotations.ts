import { canonicalJson } from '../../core/canonical-json';
import { valueAt } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import type { KindOrigin } from '../engine';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const HOOK = 'argocd.argoproj.io/hook';
export const WAVE = 'argocd.argoproj.io/sync-wave';
const SERVER_SIDE = 'ServerSideApply=true';

/** An object's annotations hold 262,144 bytes, and Argo CD adds a few of its own. */
const ANNOTATION_BYTES = 250_000;

export function optionsIn({ metadata }: KubeObject, annotation: string): string[] {
  const text = metadata.annotations?.[annotation];
  return text
    ? String(text)
        .split(',')
        .map((option) => option.trim())
    : [];
}

/**
 * A copy that says how Argo CD is to apply it, which also picks how it is compared. The comparison for a server-side
 * apply misses defaults inside lists, and fails on a field that the live CRD lacks. An Application's own setting would
 * pick it for every object.
 */
export function withSyncOptions(object: KubeObject, origin: KindOrigin): KubeObject {
  const given = optionsIn(object, SYNC_OPTIONS);
  const isClientSide = (origin !== 'built-in' || hasClaimTemplates(object)) && fitsInAnnotation(object);
  // `false` is written out, so that the sync which brings it records the object's fields for later removals.
  const wanted = [isClientSide ? 'ServerSideApply=false' : SERVER_SIDE];
  // Otherwise nothing would be applied, not even the operator that is to make the CRD.
  if (origin === 'elsewhere') wanted.push('SkipDryRunOnMissingResource=true');
  const added = wanted.filter((option) => !given.some((other) => other.split('=')[0] === option.split('=')[0]));
  const annotations = { ...object.metadata.annotations, [SYNC_OPTIONS]: [...given, ...added].join(',') };
  return added.length === 0 ? object : { ...object, metadata: { ...object.metadata, annotations } };
}

function hasClaimTemplates({ kind, spec }: KubeObject): boolean {
  return kind === 'StatefulSet' && valueAt(spec, ['volumeClaimTemplates', 0]) !== undefined;
}

/** A client-side apply keeps the object in one of its annotations, as Go's JSON, which escapes three more characters. */
function fitsInAnnotation(object: KubeObject): boolean {
  const copy = String(canonicalJson(object)).replace(/[<>&]/g, '\\u0000');
  return Buffer.byteLength(copy + canonicalJson(object.metadata.annotations ?? {})) <= ANNOTATION_BYTES;
}
