import { valueAt } from '../../core/data';
import type { Update } from '../engine';

/** Argo CD does not try the update first: it deletes a forced object, or a hook, on every change. */
export function recreates({ object: { metadata }, syncObject }: Update): boolean {
  const listOf = (name: string, fallback = ''): string[] =>
    `${metadata.annotations?.[`argocd.argoproj.io/${name}`] ?? fallback}`.split(',').map((item) => item.trim());
  if (listOf('hook').some((hook) => hook !== '' && hook !== 'Skip')) {
    return listOf('hook-delete-policy', 'BeforeHookCreation').some((policy) => policy !== 'HookFailed');
  }
  const own = listOf('sync-options');
  const inherited = [valueAt(syncObject, ['spec', 'syncPolicy', 'syncOptions'])].flat();
  return own.includes('Force=true') && [...own, ...inherited].includes('Replace=true');
}
