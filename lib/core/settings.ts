import { z } from 'zod';
import { type FieldPath, isMap } from './data';
import { parseDuration } from './duration';
import { Field, type FieldProblem, reportNotOneOf } from './field';
import { quote, suggest } from './text';

/** Reports through `field` what is wrong with a value. */
export type Rule<Value = unknown> = (value: Value, field: Field) => void;

/** What a schema expects, or the result of `explained`. */
type ErrorOption = string | ReturnType<typeof explained>;

const KINDS: Readonly<Record<string, string>> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  object: 'a map',
  record: 'a map',
};

/** Starts the message of a zod issue that carries our own problems, since zod has no room for a hint. */
const PROBLEMS = 'problems:';

/**
 * Checks a value and reports all its problems. It gives the parsed value, or nothing if there is an error.
 *
 * A schema's error text says what is expected: `z.string('a branch')` gives "expected a branch, found 3". Use
 * `explained` for other wording, and wherever the value may hold a secret and so must not be quoted.
 */
export function checkSettings<Output>(schema: z.ZodType<Output>, value: unknown, field: Field): Output | undefined {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Options make every parse slower, so only a value that has failed is parsed with them.
  reportIssues(schema.safeParse(value, { error: defaultError, reportInput: true }).error?.issues ?? [], field);
  return undefined;
}

/** A map with these settings and no others. zod alone would take a `Map` or a promise for an empty map. */
export function settings<Shape extends z.ZodRawShape>(
  shape: Shape,
  error: ErrorOption = 'a map',
  unknownKey = noSuchSetting,
) {
  const object = z.strictObject(shape, { error: (issue) => unknownKeysError(issue, unknownKey) });
  return z.custom(isMap, error).pipe(object);
}

function noSuchSetting(key: string, known: readonly string[]): { message: string; hint: string } {
  return { message: 'there is no such setting', hint: suggest(key, known) };
}

/** Makes each key of a shape an error unless its schema takes all that the interface allows. */
type Covering<Type, Shape> = {
  [Key in keyof Shape]: Key extends keyof Type ? (Type[Key] extends z.output<Shape[Key]> ? unknown : never) : never;
};

/** `settings` for a public interface. It does not compile unless both have the same keys, of the same types. */
export function settingsOf<Type>() {
  return <Shape extends { [Key in keyof Required<Type>]: z.ZodType<Type[Key]> }>(
    shape: Shape & Covering<Type, Shape>,
    error?: ErrorOption,
    unknownKey?: typeof noSuchSetting,
  ) => settings(shape as z.ZodRawShape, error, unknownKey) as z.ZodType as z.ZodType<Type>;
}

/** The error option of a schema, for a message and hint of its own: `z.string(explained((value, field) => …))`. */
export function explained(explain: Rule): { error: (issue: { readonly input?: unknown }) => string } {
  return { error: ({ input }) => encode(problemsFrom(explain, input)) };
}

/** A check in plain code, for `schema.check(rule(…))`. zod runs it only on a value of the schema's type. */
export function rule<Value>(check: Rule<Value>): (payload: z.core.ParsePayload<Value>) => void {
  return ({ value, issues }) => {
    const problems = problemsFrom(check, value);
    if (problems.length > 0) issues.push({ code: 'custom', input: value, message: encode(problems), continue: true });
  };
}

const rulesBySchema = new WeakMap<z.ZodType, Rule>();

/** A schema that is one check in plain code, which also checks the value's type. `json` is its JSON Schema. */
export function checkedBy<Value>(check: Rule, json: z.GlobalMeta = {}): z.ZodType<Value> {
  const schema = z.custom<Value>().check(rule(check)).meta(json);
  rulesBySchema.set(schema, check);
  return schema;
}

/** Whether a schema takes a value. A `checkedBy` schema runs without zod, which costs more than the check itself. */
export function takes(schema: z.ZodType, value: unknown): boolean {
  const check = rulesBySchema.get(schema);
  return check ? problemsFrom(check, value).length === 0 : schema.safeParse(value).success;
}

export function listOf<Item>(item: z.ZodType<Item>, expected = 'a list'): z.ZodType<readonly Item[]> {
  return z.array(item, expected);
}

/** A string that passes a test. */
export function textThat(test: (text: string) => boolean, expected: string): z.ZodString {
  return z.string(expected).refine(test, expected);
}

export function callback<Signature>(): z.ZodType<Signature> {
  return z.custom<Signature>((value) => typeof value === 'function', 'a function');
}

export function duration(examples: string, leastMs = 0): z.ZodString {
  return textThat((text) => (parseDuration(text) ?? -1) >= leastMs, `a duration such as ${examples}`);
}

export function reportExpected(expected: string, found: unknown, field: Field): void {
  field.error(`expected ${expected}, found ${quote(found)}`, `Give ${expected}.`);
}

function defaultError(issue: z.core.$ZodRawIssue): string {
  if (issue.code === 'invalid_type') return KINDS[issue.expected] ?? `a ${issue.expected}`;
  if (issue.code === 'invalid_value') {
    return encode(problemsFrom((found, field) => reportNotOneOf(issue.values.map(String), found, field), issue.input));
  }
  return unknownKeysError(issue, noSuchSetting) ?? 'a valid value';
}

function unknownKeysError(issue: z.core.$ZodRawIssue, describe: typeof noSuchSetting): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape);
  return encode(issue.keys.map((key) => ({ path: [key], ...describe(key, known) })));
}

function reportIssues(issues: readonly z.core.$ZodIssue[], parent: Field): void {
  // A misspelt key comes first, since it is why another one is missing.
  const rank = ({ code }: z.core.$ZodIssue): number => (code === 'unrecognized_keys' ? 0 : 1);
  for (const issue of issues.toSorted((a, b) => rank(a) - rank(b))) {
    const field = parent.atPath(issue.path as FieldPath);
    const intended = issue.code === 'invalid_union' ? intendedOption(issue.errors) : undefined;
    if (intended) {
      reportIssues(intended, field);
      continue;
    }
    const isMissing = issue.input === undefined && typeof field.path.at(-1) === 'string';
    const problems = issue.message.startsWith(PROBLEMS)
      ? decode(issue.message)
      : problemsFrom((found, root) => reportExpected(issue.message, found, root), issue.input);
    for (const { path, message, hint } of problems) {
      field.atPath(path).error(isMissing ? 'this setting is missing' : message, hint);
    }
  }
}

/** The issues of the one option of a union that has the value's type, or failing that, its keys too. */
function intendedOption(options: readonly z.core.$ZodIssue[][]): z.core.$ZodIssue[] | undefined {
  const ofType = options.filter((issues) =>
    issues.every(({ path, code }) => path.length > 0 || code === 'unrecognized_keys'),
  );
  const fitting = ofType.length > 1 ? ofType.filter((issues) => issues.every(({ path }) => path.length > 0)) : ofType;
  return fitting.length === 1 ? fitting[0] : undefined;
}

function problemsFrom<Value>(check: Rule<Value>, value: Value): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const field = Field.root((problem) => problems.push(problem));
  check(value, field);
  return problems;
}

function encode(problems: readonly Omit<FieldProblem, 'severity'>[]): string {
  return PROBLEMS + JSON.stringify(problems);
}

function decode(message: string): Omit<FieldProblem, 'severity'>[] {
  return JSON.parse(message.slice(PROBLEMS.length));
}
