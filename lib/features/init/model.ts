import type { Problem } from '../../core/problem';
import type { DeliverySource, EngineName } from '../../delivery/settings';
import type { CommandOptions } from '../../project/options';

export interface InitOptions extends CommandOptions {
  /** The project's folder, from `cwd`. It is made if it is missing. @default `cwd` itself */
  readonly dir?: string;
  /** The fleet's name. @default the folder's */
  readonly name?: string;
  /** @default 'flux' */
  readonly engine?: EngineName;
  /** An `oci://` address or a git URL; or `oci` or `git`, for an address to fill in later. @default 'git' */
  readonly source?: string;
  /** Says what would be written, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface InitResult {
  /** The project's folder, relative to `cwd`. */
  readonly dir: string;
  readonly name: string;
  readonly engine: EngineName;
  readonly source: DeliverySource;
  /** The new files, relative to the project. */
  readonly added: readonly string[];
  /** `package.json`, if there was one and it gained entries. */
  readonly changed: readonly string[];
  /** Warnings: what is left to do by hand. */
  readonly problems: readonly Problem[];
  readonly dryRun: boolean;
}
