import { z } from 'zod';
import { isMap } from '../../core/data';
import type { Field } from '../../core/field';
import { explained, rule, settings } from '../../core/settings';
import { quote, suggest } from '../../core/text';

/** Picks objects of one instance. Every field that is given must match. */
export interface PatchTarget {
  readonly kind?: string;
  readonly name?: string;
  readonly apiVersion?: string;
  readonly namespace?: string;
}

/** One operation of RFC 6902. */
export interface JsonPatchOperation {
  readonly op: 'add' | 'remove' | 'replace' | 'move' | 'copy' | 'test';
  readonly path: string;
  readonly from?: string;
  readonly value?: unknown;
}

/** A change to an instance's rendered objects. One that matches no object is an error. */
export interface Patch {
  readonly target: PatchTarget;
  /** A map is a strategic merge patch, and a list is a JSON patch. */
  readonly patch: Readonly<Record<string, unknown>> | readonly JsonPatchOperation[];
}

const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'] as const;
const EXAMPLE = "Write { target: { kind: 'Deployment' }, patch: { spec: { paused: true } } }.";

/** An error that does not quote what it found. */
const withoutValue = (message: string, hint = EXAMPLE) => explained((_found, field) => field.error(message, hint));

const targetField = z
  .string(
    explained((found, field) => field.error(`expected a string, found ${quote(found)}`, 'Put the value in quotes.')),
  )
  .optional();

const target = z
  .custom(
    (value) => isMap(value) && Object.values(value).some((it) => it !== undefined),
    withoutValue('expected a map with a kind, name, apiVersion or namespace'),
  )
  .pipe(z.strictObject({ kind: targetField, name: targetField, apiVersion: targetField, namespace: targetField }));

const operation = settings(
  {
    op: z.enum(
      OPERATIONS,
      explained((found, field) =>
        field.error(`expected an operation, found ${quote(found)}`, suggest(String(found), OPERATIONS)),
      ),
    ),
    path: z.string(explained(checkPointer)).check(rule(checkPointer)),
    from: z.unknown().optional(),
    value: z.unknown().optional(),
  },
  withoutValue('an operation must be a map', "Write { op: 'replace', path: '/spec/replicas', value: 2 }."),
).check(
  rule(({ op, path, from, value }, field) => {
    if (op === 'move' || op === 'copy') checkPointer(from, field.at('from'));
    else if (op !== 'remove' && value === undefined)
      field.at('value').error(`"${op}" has no value`, 'Give it a "value".');
    if (op === 'move' && path.startsWith(`${from}/`)) {
      field.at('path').error('a value cannot be moved into itself', 'Move it to a path outside "from".');
    }
  }),
);

const mergePatch = z
  .custom(isMap)
  .pipe(z.looseObject({}))
  .check(
    rule(({ op, path }, field) => {
      if (typeof op !== 'string' || typeof path !== 'string') return;
      field.error('found a JSON patch operation outside a list', 'Put the operation in a list.');
    }),
  );

/** The shape of a `Patch`, whatever it is applied to. No message shows a value that it sets, which may be a Secret's. */
export const patchSchema = settings(
  {
    target,
    patch: z
      .union([mergePatch, z.array(operation)], explained(reportNotAPatch))
      .describe('A strategic merge patch (a map) or a JSON patch (a list)'),
  },
  withoutValue('a patch must be a map of "target" and "patch"'),
);

function reportNotAPatch(patch: unknown, field: Field): void {
  const found = typeof patch === 'string' ? 'text' : patch === undefined || patch === null ? 'nothing' : 'neither';
  field.error(`expected a map (strategic merge) or a list (JSON patch), found ${found}`, EXAMPLE);
}

function checkPointer(pointer: unknown, field: Field): void {
  if (typeof pointer === 'string' && !/^[^/]|~(?![01])/.test(pointer)) return;
  const hint = 'Write it as /spec/replicas, with "~1" for a "/" and "~0" for a "~" inside a key.';
  field.error(`expected a JSON pointer, found ${quote(pointer)}`, hint);
}
