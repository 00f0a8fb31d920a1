import { displaySource } from './call-site';
import { type FieldPath, formatPath } from './data';
import { formatSource, type Problem, type ProblemDetails, type Source } from './problem';
import { quote, suggest } from './text';

/** A problem at a path, before it is given a file, an instance or an object. */
export interface FieldProblem {
  readonly severity: Problem['severity'];
  readonly path: FieldPath;
  readonly message: string;
  readonly hint: string;
  /** On a warning: the API server accepts the value, but nobody can have meant what it then does. */
  readonly isMistake?: true;
}

/** Something that the user wrote, and that can say where. */
export interface Located {
  /** @internal Not for use outside the library. The place of a field, such as `['values', 'port']`, or of the entry. */
  readonly locate: (field?: FieldPath) => Source | undefined;
}

interface Root<Context> {
  readonly report: (problem: FieldProblem) => void;
  readonly context: Context;
  errors: number;
}

/** A place in a value that is being checked. Its path is worked out only for a problem, since most values have none. */
export class Field<Context = unknown> {
  /** The top of a value. Every field below it shares `context`, such as the cluster's Kubernetes version. */
  static root<Context = undefined>(report: (problem: FieldProblem) => void, context?: Context): Field<Context> {
    return new Field({ report, context: context as Context, errors: 0 }, undefined, '');
  }

  /** The top of a value whose problems are added to a list. `placeOf` gives a path's file, line, instance or object. */
  static into(problems: Problem[], placeOf?: (path: FieldPath) => ProblemDetails): Field {
    return Field.root(({ severity, path, message, hint }) => {
      problems.push({
        severity,
        ...placeOf?.(path),
        ...(path.length > 0 && { field: formatPath(path) }),
        hint,
        message,
      });
    });
  }

  private constructor(
    private readonly root: Root<Context>,
    private readonly parent: Field<Context> | undefined,
    private readonly key: string | number,
  ) {}

  get context(): Context {
    return this.root.context;
  }

  get path(): FieldPath {
    return this.parent === undefined ? [] : [...this.parent.path, this.key];
  }

  /** False once there is an error anywhere in the value, even outside this field. */
  get isValid(): boolean {
    return this.root.errors === 0;
  }

  at(key: string | number): Field<Context> {
    return new Field(this.root, this, key);
  }

  atPath(path: FieldPath): Field<Context> {
    return path.reduce<Field<Context>>((field, key) => field.at(key), this);
  }

  error(message: string, hint: string): void {
    this.root.errors++;
    this.root.report({ severity: 'error', path: this.path, message, hint });
  }

  warn(message: string, hint: string): void {
    this.root.report({ severity: 'warning', path: this.path, message, hint });
  }

  /** For what the API server accepts, and then drops, misreads or cannot run. */
  mistake(message: string, hint: string): void {
    this.root.report({ severity: 'warning', path: this.path, message, hint, isMistake: true });
  }
}

/** The problems in a project's definitions and data files, with paths that are relative to its root. */
export class Problems {
  constructor(
    readonly root: string | undefined,
    readonly list: Problem[] = [],
  ) {}

  /** The top field of one definition or entry. */
  about(where: Located, instance?: string): Field {
    return Field.into(this.list, (path) => ({
      ...displaySource(this.root, where.locate(path)),
      ...(instance && { instance }),
    }));
  }

  /** The top field of a `defaults` entry. Its file is shared, so only the problem can say whose it is. */
  aboutDefaults(entry: Located & { readonly template: string }): Field {
    return Field.into(this.list, (path) => ({
      ...displaySource(this.root, entry.locate(path)),
      template: entry.template,
    }));
  }

  /** `file:line`, for a message that names a second place. */
  placeOf(where: Located, path?: FieldPath): string {
    return formatSource(displaySource(this.root, where.locate(path)));
  }
}

export function reportNotOneOf(choices: readonly string[], found: unknown, field: Field): void {
  field.error(`${quote(found)} is not one of ${choices.join(', ')}`, suggest(String(found), choices));
}
