import type { ImportOptions, ImportResult } from './model';

export type { ImportedInstance, ImportOptions, ImportResult } from './model';

/**
 * Turns overlays, manifests, Helm values or ApplicationSets into instances of a new or an existing template, proves that they render the same
 * objects, and synthesizes. If any step fails, no file changes.
 */
export async function importManifests(options: ImportOptions): Promise<ImportResult> {
  return (require('./import') as typeof import('./import')).importManifests(options);
}
