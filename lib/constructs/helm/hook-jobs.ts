import { canonicalJson } from '../../core/canonical-json';
import { isMap, type StringMap } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { isHookAnnotation } from '../../delivery/lifecycle';
import type { KubeObject } from '../../kubernetes/objects';
import { stampConfigHash } from '../deployment/config-hash';
import { HELM_HOOK, HOOK_ANNOTATION } from './annotations';

/** A Job's name becomes a label of its pods. */
const MAX_NAME = 63;

export function isJob({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Job' && apiVersion === 'batch/v1';
}

/** The hooks that helm waits for. */
export function runsToEnd(object: KubeObject): boolean {
  return isJob(object) || (object.kind === 'Pod' && object.apiVersion === 'v1');
}

export function withSuffix(name: string, suffix: string): string {
  return `${name.slice(0, MAX_NAME - suffix.length - 1).replace(/[-.]+$/, '')}-${suffix}`;
}

/** An engine makes a Job again as soon as its TTL has removed it. */
export function removeTtl(job: KubeObject): void {
  if (isMap(job.spec)) delete job.spec.ttlSecondsAfterFinished;
}

/** Helm makes a Job with a TTL again on each upgrade, so a chart may change it as freely as a hook. */
export function markIfPassing(object: KubeObject): void {
  const { metadata, spec } = object;
  if (!isJob(object) || !isMap(spec) || spec.ttlSecondsAfterFinished == null) return;
  if (Object.keys(metadata.annotations ?? {}).some((key) => key === HELM_HOOK || isHookAnnotation(key))) return;
  metadata.annotations = { ...metadata.annotations, [HOOK_ANNOTATION]: 'install,upgrade' };
}

/**
 * Makes each hook Job among finished objects run once for each version of itself. With `rerun`, the annotations that
 * make the engine replace a changed Job, it keeps its name. Otherwise each version gets a name of its own.
 */
export function versionHookJobs(objects: readonly KubeObject[], rerun?: StringMap): void {
  for (const hook of objects) {
    const { metadata } = hook;
    const events = metadata.annotations?.[HOOK_ANNOTATION];
    if (events === undefined || !runsToEnd(hook)) continue;
    removeTtl(hook);
    // A script is often in a ConfigMap. Charts add no checksum for it, since helm runs these hooks on every upgrade.
    if (String(events).includes('upgrade')) stampConfigHash(hook, objects);
    // The server lets a finished Pod's image change, so an engine would see no reason to replace it.
    if (rerun !== undefined && isJob(hook)) metadata.annotations = { ...metadata.annotations, ...rerun };
    else {
      // Any change to how this is computed runs every user's hooks again.
      const hash = sha256Hex(canonicalJson([metadata.name, hook.spec]) ?? '');
      metadata.name = withSuffix(metadata.name, hash.slice(0, 8));
    }
  }
}
