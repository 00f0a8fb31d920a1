import type { CelEnv, CelFunc, CelInput, CelType, CelValue } from '@bufbuild/cel';
import { memoize } from '../../core/data';
import { messageOf } from '../../core/errors';
import { withinLimit } from './cost';
import { fieldsReadBy } from './fields-read';
import { LISTS } from './functions/lists';
import { NETWORK } from './functions/network';
import { OPTIONALS } from './functions/optionals';
import { QUANTITIES } from './functions/quantities';
import { TEXT } from './functions/text';
import { type Expr, nameOf, parseDialect, withChildren, withCountedLoops } from './syntax';
import { cel } from './values';

/** Thrown for what only a cluster knows, or only the server can do. It is no verdict on the object. */
export class CannotRun extends Error {}

export type Variables = Readonly<Record<string, CelInput | undefined>>;

/** A compiled expression of Kubernetes' CEL. */
export interface Program {
  /** The variables that it reads. */
  readonly reads: ReadonlySet<string>;
  /** Set if it depends on no fields of structs but those with these names. */
  readonly fields?: ReadonlySet<string>;
  readonly isCompiled: boolean;
  /** Gives a `CannotRun` if there is no telling, and another error where the server would get one too. */
  run(variables: Variables): CelValue | Error;
}

const TYPE_NAMES = new Set('bool bytes double int list map null_type string type uint google'.split(' '));
/** The library plans these itself. */
const CONTROL = new Set(['_&&_', '_||_', '_?_:_', '_[_]', '@not_strictly_false']);

/** Never throws: an expression that cannot be compiled says so when it is run. */
export const compile = memoize((source: string): Program => {
  const reads = new Set<string>();
  let fields: Set<string> | undefined;
  let planned: (variables: Record<string, CelInput>) => CelValue | Error;
  try {
    const expr = parseDialect(source);
    const unknown = new Set<string>();
    inspect(expr, TYPE_NAMES, reads, unknown);
    if (unknown.size > 0) throw new Error(`it uses the unknown function ${[...unknown][0]}`);
    fields = fieldsReadBy(expr);
    planned = cel().plan(environment(), withCountedLoops(expr));
  } catch (thrown) {
    const reason = messageOf(thrown).replace(/^<input>:.*/s, 'its syntax is not understood');
    return { reads, isCompiled: false, run: () => new CannotRun(reason) };
  }
  const names = [...reads];
  return {
    reads,
    fields,
    isCompiled: true,
    run(variables: Variables): CelValue | Error {
      const missing = names.find((name) => variables[name] === undefined);
      if (missing !== undefined) return new CannotRun(`it reads ${missing}, which is not known here`);
      const result = withinLimit(() => planned(variables as Record<string, CelInput>));
      return result instanceof Error ? (cannotRunIn(result) ?? result) : result;
    },
  };
});

/** The library wraps what a function throws, and merges the errors of `&&` and `||`. */
function cannotRunIn(error: unknown): CannotRun | undefined {
  if (error instanceof CannotRun) return error;
  if (Array.isArray(error)) return error.map(cannotRunIn).find(Boolean);
  return error instanceof Error ? cannotRunIn(error.cause) : undefined;
}

/** Finds the free variables, and the functions that are not known with that many arguments. */
function inspect(expr: Expr, bound: ReadonlySet<string>, reads: Set<string>, unknown: Set<string>): void {
  const { exprKind: node } = expr;
  let inner = bound;
  let skipped: Expr | undefined;
  if (node.case === 'identExpr' && !bound.has(node.value.name)) reads.add(node.value.name);
  if (node.case === 'comprehensionExpr') {
    skipped = node.value.iterRange as Expr;
    inspect(skipped, bound, reads, unknown);
    inner = new Set([...bound, node.value.iterVar, node.value.accuVar]);
  }
  if (node.case === 'callExpr' && !CONTROL.has(node.value.function)) {
    const { function: name, target, args } = node.value;
    if (exists(`${nameOf(target)}.${name}`, false, args.length)) skipped = target;
    else if (!exists(name, target !== undefined, args.length)) unknown.add(`${name}()`);
  }
  withChildren(expr, (child) => {
    if (child !== skipped) inspect(child, inner, reads, unknown);
    return child;
  });
}

function exists(name: string, isMethod: boolean, count: number): boolean {
  const overloads = [...(environment().funcs.find(name) ?? [])];
  return overloads.some((it) => (it.target !== undefined) === isMethod && it.arguments.length === count);
}

let shared: CelEnv | undefined;

function environment(): CelEnv {
  if (shared === undefined) {
    const { strings } = require('@bufbuild/cel/ext') as typeof import('@bufbuild/cel/ext');
    const ours = [LISTS, NETWORK, OPTIONALS, QUANTITIES, TEXT].flatMap((functions) => Object.entries(functions));
    const funcs = ours.map(([signature, body]) => functionOf(signature, body as (...args: CelValue[]) => CelInput));
    shared = cel().celEnv({ funcs: [...strings, ...funcs] });
  }
  return shared;
}

function functionOf(signature: string, body: (...args: CelValue[]) => CelInput): CelFunc {
  const { CelScalar, celFunc, celMethod, listType, mapType } = cel();
  const { BOOL, DYN, INT, STRING } = CelScalar;
  const types: Readonly<Record<string, CelType>> = {
    bool: BOOL,
    dyn: DYN,
    int: INT,
    string: STRING,
    list: listType(DYN),
    map: mapType(DYN, DYN),
  };
  const [, target, name = '', list = ''] = /^(?:(dyn|string|list|map)\.)?(.+)\((.*)\)$/.exec(signature) ?? [];
  const parameters = list === '' ? [] : list.split(', ').map((type) => types[type] as CelType);
  if (target === undefined) return celFunc(name, parameters, DYN, body);
  return celMethod(name, types[target] as CelType, parameters, DYN, function (...args) {
    return body(this, ...args);
  });
}
