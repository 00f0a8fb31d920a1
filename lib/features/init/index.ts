import type { InitOptions, InitResult } from './init';

export type { InitOptions, InitResult } from './init';

/** Writes a small working project. It adds to a package.json, and refuses to touch any other file that exists. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  return (require('./init') as typeof import('./init')).init(options);
}
