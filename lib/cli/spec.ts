import type { Problem } from '../core/problem';
import type { CommandOptions } from '../project/options';
import type { Printer } from './printer';

export const EXIT = { done: 0, failed: 1, differences: 2, refused: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A flag or an argument, which gives its command a `Value`. */
export interface Parameter<Value = unknown> {
  /** As help shows it: `--dry-run` or `--base <ref>` for a flag; `<id>`, `[dir]` or `<paths...>` for an argument. */
  readonly usage: string;
  readonly description: string;
  /** Makes the value from what was typed: one text for each time that it was given. */
  readonly read: (texts: readonly string[]) => Value;
}

export type Parameters = Readonly<Record<string, Parameter>>;
type ValuesOf<P extends Parameters> = { readonly [Key in keyof P]: ReturnType<P[Key]['read']> };

export interface Example {
  /** What follows `cdk8s-fleet`. */
  readonly command: string;
  readonly description: string;
}

/** All that the CLI knows of a command. Its help is made from this. */
export interface CommandSpec<P extends Parameters = Parameters, Result = unknown> {
  readonly name: string;
  /** One line, in lower case with no full stop. */
  readonly summary: string;
  /** Sentences for the command's own help. */
  readonly description?: string;
  /** Arguments in order, and flags, by the key that `run` gets each under. `--cwd`, `--json` and `--annotations` are added. */
  readonly parameters: P;
  readonly examples: readonly Example[];
  /** Calls the function in `lib/commands`, which it requires only now. The result is what `--json` prints. */
  run(input: ValuesOf<P> & CommandOptions & { readonly callerFolder?: string }): Promise<Result>;
  /** Prints the result for people. */
  print(result: Result, out: Printer, input: ValuesOf<P>): void;
  /** What to report on stderr, with or without `--json`. */
  problems?(result: Result): readonly Problem[];
  /** Lines for stderr, when stdout is for another program. `--json` leaves them out. */
  notes?(result: Result): readonly string[];
  /** What `--annotations` reports besides the problems. */
  annotated?(result: Result): readonly Problem[];
  /** @default EXIT.done */
  exitCode?(result: Result, input: ValuesOf<P>): ExitCode;
}

/** Infers the types of a command's input and result. */
export function defineCommand<P extends Parameters, Result>(spec: CommandSpec<P, Result>): CommandSpec<P, Result> {
  return spec;
}
