/** A place in the user's files. Paths in results are relative to the fleet's root. */
export interface Source {
  readonly file: string;
  readonly line?: number;
}

/** One thing that is wrong: where, what, and how to fix it. */
export interface Problem {
  readonly severity: 'error' | 'warning';
  readonly file?: string;
  readonly line?: number;
  /** The instance's id, `<cluster>/<template>/<name>`. */
  readonly instance?: string;
  /** The template whose `defaults` it is in, if it is about no single instance. */
  readonly template?: string;
  /** The rendered object, as `Kind/namespace/name`. */
  readonly object?: string;
  /** Such as `values.replicas` or `spec.ports[0].name`. */
  readonly field?: string;
  /** What was found. */
  readonly message: string;
  /** How to fix it. */
  readonly hint?: string;
}

/** Where a problem is and how to fix it. */
export type ProblemDetails = Omit<Problem, 'severity' | 'message'>;

export function error(message: string, details: ProblemDetails = {}): Problem {
  return { severity: 'error', ...details, message };
}

export function warning(message: string, details: ProblemDetails = {}): Problem {
  return { severity: 'warning', ...details, message };
}

export function hasErrors(problems: readonly Problem[]): boolean {
  return problems.some((problem) => problem.severity === 'error');
}

/** `file:line`, or the file alone. */
export function formatSource(source: Partial<Source> | undefined): string {
  if (source?.file === undefined) return 'an unknown place';
  return source.line === undefined ? source.file : `${source.file}:${source.line}`;
}
