import type { ValidateOptions, ValidateResult } from './validate';

export type { ValidateOptions, ValidateResult } from './validate';

/** Checks the fleet, or any manifests, with no cluster. Problems are returned, not thrown. */
export async function validate(options: ValidateOptions = {}): Promise<ValidateResult> {
  return (require('./validate') as typeof import('./validate')).validate(options);
}
