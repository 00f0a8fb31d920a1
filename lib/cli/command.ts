import * as path from 'node:path';
import { type StringMap, setOwn } from '../core/data';
import { fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { quote } from '../core/text';
import type { CommandOptions } from '../project/options';
import type { Printer } from './printer';

export const EXIT = { done: 0, failed: 1, differences: 2, refused: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A flag or an argument, which gives its command a `Value`. */
export interface Parameter<Value = unknown> {
  /** As help shows it: `--dry-run` or `--base <ref>` for a flag; `<id>`, `[dir]` or `<paths...>` for an argument. */
  readonly usage: string;
  readonly description: string;
  /** Makes the value from what was typed in `callerFolder`: one text for each time that it was given. */
  readonly read: (texts: readonly string[], callerFolder?: string) => Value;
}

type Parameters = Readonly<Record<string, Parameter>>;
type ValuesOf<P extends Parameters> = { readonly [Key in keyof P]: ReturnType<P[Key]['read']> };

/** For a command that prints while it runs. */
export interface Printers {
  readonly messages: Printer;
  /** Absent with `--json`. */
  readonly out: Printer | undefined;
  /** Takes the progress line off the terminal. */
  clearProgress(): void;
}

interface Example {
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
  /** Calls the function in the feature's `index.ts`. `--json` prints the result, and stderr its `problems`. */
  run(input: ValuesOf<P> & CommandOptions & { readonly callerFolder?: string }, printers: Printers): Promise<Result>;
  /** Prints the result for people. */
  print(result: Result, out: Printer, input: ValuesOf<P>): void;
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

/** A flag with no value. */
export function toggle(usage: string, description: string): Parameter<boolean> {
  return { usage, description, read: (texts) => texts.length > 0 };
}

/** A flag that may be repeated, or an argument such as `[paths...]`. Undefined when it is not given. */
export function list(usage: string, description: string): Parameter<readonly string[] | undefined> {
  function read(texts: readonly string[]): readonly string[] | undefined {
    // An unset shell variable must not widen a command to everything.
    if (texts.some((text) => text.trim() === '')) {
      fail(`${usage} was given an empty value`, { hint: 'Give it a value, or leave it out.' });
    }
    if (usage.startsWith('--') && texts.some((text) => /^--[a-z]/.test(text))) {
      fail(`${usage} is followed by another flag`, { hint: 'Give it a value, or leave it out.' });
    }
    return texts.length === 0 ? undefined : texts;
  }
  return { usage, description, read };
}

/** A flag or an argument with at most one value. */
export function optional(usage: string, description: string): Parameter<string | undefined> {
  function read(texts: readonly string[]): string | undefined {
    if (texts.length > 1) fail(`${usage} was given ${texts.length} times`, { hint: 'Give it once.' });
    return list(usage, description).read(texts)?.[0];
  }
  return { usage, description, read };
}

/** A flag or an argument with exactly one value. */
export function required(usage: string, description: string): Parameter<string> {
  const read = (texts: readonly string[]): string =>
    optional(usage, description).read(texts) ?? fail(`${usage} is missing`, { hint: `Give ${description}.` });
  return { usage, description, read };
}

/** A flag that may be repeated, each time with `key=value` and another key. */
export function pairs(usage: string, description: string): Parameter<StringMap | undefined> {
  function read(texts: readonly string[]): StringMap | undefined {
    const map: Record<string, string> = {};
    for (const text of list(usage, description).read(texts) ?? []) {
      const equals = text.indexOf('=');
      // The text is not shown: it may be a secret whose key was forgotten.
      if (equals < 1) fail(`${usage} was given a value with no key`, { hint: 'Write the key, "=" and the value.' });
      const key = text.slice(0, equals).trim();
      if (Object.hasOwn(map, key)) fail(`${usage} was given ${quote(key)} twice`, { hint: 'Give each key once.' });
      setOwn(map, key, text.slice(equals + 1));
    }
    return texts.length === 0 ? undefined : map;
  }
  return { usage, description, read };
}

/** An optional path, which counts from where the command was typed and not from `--cwd`. */
export function optionalPath(usage: string, description: string): Parameter<string | undefined> {
  function read(texts: readonly string[], callerFolder = '.'): string | undefined {
    const given = optional(usage, description).read(texts);
    return given && path.resolve(callerFolder, given);
  }
  return { usage, description, read };
}

export const caFile = optionalPath('--ca-file <path>', "a PEM file with the registry's private CA");
export const instanceId = required('<id>', "the instance's id, <cluster>/<template>/<name>");
export const cwd = optional('--cwd <dir>', "the project's folder, or one inside it");
export const json = toggle('--json', 'print the result, or the problems, as JSON');
export const annotations = toggle('--annotations', 'also print problems as GitHub annotations');
export const dryRun = toggle('--dry-run', 'say what would change, and write nothing');
export const clusters = list('--cluster <name>', 'only this cluster (repeatable)');
export const where = optional('--where <selector>', 'only what this label selector picks');
export const approvals = {
  allowDelete: list('--allow-delete <glob>', 'approve removals from the ids that match (repeatable)'),
  allowDataLoss: list('--allow-data-loss <glob>', 'approve removals that destroy their data (repeatable)'),
  allowHazard: list('--allow-hazard <glob>', 'approve their refused updates and outages (repeatable)'),
  allowUnstaged: list('--allow-unstaged <glob>', 'approve restarts ahead of their wave (repeatable)'),
};
export const base = optional('--base <ref>', 'compare with dist/ as it is in this git commit');
