import type { StringMap } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';

const FLUX_PRUNE = 'kustomize.toolkit.fluxcd.io/prune';
const ARGO_SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** What stops both engines from deleting an object, and Argo CD from calling it out of sync once it is unused. */
export const KEEP_ANNOTATIONS: StringMap = {
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
  [ARGO_SYNC_OPTIONS]: 'Prune=false,Delete=false',
  [FLUX_PRUNE]: 'disabled',
};

/** True when neither engine would delete the object after it leaves `dist/`. */
export function isProtectedFromPruning({ metadata }: KubeObject): boolean {
  const flux = metadata.annotations?.[FLUX_PRUNE] ?? metadata.labels?.[FLUX_PRUNE];
  const argo = String(metadata.annotations?.[ARGO_SYNC_OPTIONS] ?? '').split(',');
  return String(flux).toLowerCase() === 'disabled' && argo.some((option) => option.trim() === 'Prune=false');
}
