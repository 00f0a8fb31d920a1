import type { BootstrapOptions, BootstrapResult } from './bootstrap';

export type { BootstrapOptions, BootstrapResult } from './bootstrap';

/** The objects to apply once, after which a cluster follows `dist/` by itself. It asks no cluster and writes nothing. */
export async function bootstrap(options: BootstrapOptions): Promise<BootstrapResult> {
  return (require('./bootstrap') as typeof import('./bootstrap')).bootstrap(options);
}
