import type { SchemasOptions, SchemasResult } from './schemas';

export type { SchemasOptions, SchemasResult } from './schemas';

/** Writes JSON Schemas to `schemas/`, with which an editor completes and checks the data files. */
export async function schemas(options: SchemasOptions = {}): Promise<SchemasResult> {
  return (require('./schemas') as typeof import('./schemas')).schemas(options);
}
