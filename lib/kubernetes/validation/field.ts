import type { FieldPath } from '../../core/data';

/** What is wrong at one place in an object. Only what the API server refuses is an error. */
export interface Fault {
  readonly severity: 'error' | 'warning';
  readonly path: FieldPath;
  readonly message: string;
  readonly hint: string;
}

/** A place in the object that is being checked. Its path is only spelt out for a fault, since most objects have none. */
export class Field {
  static root(faults: Fault[], minor: number): Field {
    return new Field(faults, minor, undefined, '');
  }

  private constructor(
    private readonly faults: Fault[],
    /** The cluster's Kubernetes version: 33 for 1.33. */
    readonly minor: number,
    private readonly parent: Field | undefined,
    private readonly key: string | number,
  ) {}

  get path(): FieldPath {
    return this.parent === undefined ? [] : [...this.parent.path, this.key];
  }

  at(key: string | number): Field {
    return new Field(this.faults, this.minor, this, key);
  }

  refuse(message: string, hint: string): void {
    this.faults.push({ severity: 'error', path: this.path, message, hint });
  }

  warn(message: string, hint: string): void {
    this.faults.push({ severity: 'warning', path: this.path, message, hint });
  }
}

/** Checks what no schema holds. The object fits its schema and has no `null`, but any field may be absent. */
export type Rule<Kind = never> = (object: Kind, root: Field) => void;

/** Rules by `Kind.group`, or by `Kind` in the core group. */
export type RulesByKind = Readonly<Record<string, Rule>>;
