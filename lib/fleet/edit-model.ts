import type { CommandOptions } from '../project/options';
import type { DeletionOptions, SynthResult } from './synth-model';

/** What every command takes that edits source files and then synthesizes. */
export interface EditOptions extends CommandOptions, DeletionOptions {
  /** Checks the edit and says what it would change, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface EditedFile {
  /** Relative to the project, with `/`. */
  readonly file: string;
  readonly action: 'created' | 'changed' | 'deleted';
}

/** The source files that were edited, and what that changed in `dist/`. */
export interface EditResult extends SynthResult {
  readonly files: readonly EditedFile[];
  /** The line that the commit message needs, such as `Allow-Delete: eu/db/main`, if `push` would refuse without it. */
  readonly trailer?: string;
}
