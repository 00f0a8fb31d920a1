import { memoize } from '../../core/data';
import { cel } from './values';

export type Expr = ReturnType<ReturnType<typeof cel>['parse']>['expr'];

const TEXT = /\b[bB]?[rR][bB]?(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\.|[^\\])*?\1/;
const OPTIONAL_SYNTAX = new RegExp(`${TEXT.source}|(//.*)|\\.\\s*\\?\\s*(\\w+)|([[,{])\\s*\\?`, 'g');

/**
 * Macros that Kubernetes has and the library lacks, in CEL. `T` is the target and `A` to `D` are the arguments.
 * `[value].map(name, body)[0]` gives a value a name. Functions that end in `__` are in `functions/`.
 */
const MACROS: Readonly<Record<string, string>> = {
  'all/3': 'pairs__(T).all(p__, [p__[0]].all(A, [p__[1]].all(B, C)))',
  'exists/3': 'pairs__(T).exists(p__, [p__[0]].all(A, [p__[1]].all(B, C)))',
  'existsOne/2': 'T.exists_one(A, B)',
  'existsOne/3': 'pairs__(T).exists_one(p__, [p__[0]].all(A, [p__[1]].all(B, C)))',
  'exists_one/3': 'T.existsOne(A, B, C)',
  'transformList/3': 'T.transformList(A, B, true, C)',
  'transformList/4':
    'pairs__(T).map(p__, [p__[0]].all(A, [p__[1]].all(B, C)), [p__[0]].map(A, [p__[1]].map(B, D)[0])[0])',
  'transformMap/3': 'T.transformMapEntry(A, B, {A: C})',
  'transformMap/4': 'T.transformMapEntry(A, B, C, {A: D})',
  'transformMapEntry/3': 'merge__(T.transformList(A, B, C))',
  'transformMapEntry/4': 'merge__(T.transformList(A, B, C, D))',
  'sortBy/2': '[T].map(l__, sortBy__(l__, l__.map(A, B)))[0]',
  'or/1': '[T].map(o__, o__.hasValue() ? o__ : A)[0]',
  'orValue/1': '[T].map(o__, o__.hasValue() ? o__.value() : A)[0]',
  'optMap/2': 'T.optFlatMap(A, optional.of(B))',
  'optFlatMap/2': '[T].map(o__, o__.hasValue() ? [o__.value()].map(A, B)[0] : o__)[0]',
};

/**
 * Parses Kubernetes' dialect into a tree that the library can run. Its parser has no syntax for optionals, so `a.?b`
 * becomes a call, and the `?` of `[?a]` becomes a condition, which takes in all of `a` without knowing where it ends.
 */
export function parseDialect(source: string): Expr {
  const plain = source.replace(OPTIONAL_SYNTAX, (all, _quote, comment, field, opening) => {
    if (field !== undefined) return `.select__('${unescaped(field)}')`;
    if (opening !== undefined) return `${opening} optional__ ? null : `;
    return comment === undefined ? all : '';
  });
  return expand(cel().parse(plain).expr);
}

/** Whether no server could parse it. A field name in backticks is syntax that the library lacks. */
export const isMalformed = memoize((source: string): boolean => {
  try {
    parseDialect(source);
    return false;
  } catch {
    return !source.includes('`');
  }
});

/** Makes each turn of a loop count towards the cost limit. */
export function withCountedLoops(original: Expr): Expr {
  const expr = withChildren(original, withCountedLoops);
  const { exprKind: node } = expr;
  if (node.case === 'comprehensionExpr') node.value.loopCondition = fill('step__(T)', [node.value.loopCondition]);
  return expr;
}

/** How a rule writes a property whose name is no identifier, or is a keyword. */
function unescaped(field: string): string {
  const signs: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };
  return field.replace(/__([a-z]+)__/g, (_, word: string) => (Object.hasOwn(signs, word) ? `${signs[word]}` : word));
}

function expand(original: Expr): Expr {
  const expr = withChildren(original, expand);
  const { exprKind: node } = expr;
  if (node.case === 'selectExpr') {
    const field = unescaped(node.value.field);
    // The library's `has` is false for a null, and knows no optionals.
    if (node.value.testOnly) return fill(`has__(T, '${field}')`, [node.value.operand]);
    return { ...expr, exprKind: { case: node.case, value: { ...node.value, field } } };
  }
  if (node.case === 'listExpr' && node.value.elements.some(optionalIn)) {
    const items = node.value.elements.map((item) => optionalIn(item) ?? fill('optional.of(T)', [item]));
    return fill('optional.unwrap(T)', [listOf(items)]);
  }
  if (node.case === 'structExpr' && node.value.entries.some(({ keyKind }) => optionalIn(keyKind.value))) {
    const maps = node.value.entries.map(({ keyKind, value }) => {
      const key = optionalIn(keyKind.value);
      return key
        ? fill('A.optMap(v__, {T: v__}).orValue({})', [key, value])
        : fill('{T: A}', [keyKind.value as Expr, value]);
    });
    return fill('merge__(T)', [listOf(maps)]);
  }
  if (node.case !== 'callExpr') return expr;
  const { function: name, target, args } = node.value;
  const key = name === '_[_]' ? optionalIn(args[1]) : undefined;
  if (key) return fill('T.select__(A)', [args[0], key]);
  const macro = target && MACROS[`${name}/${args.length}`];
  return macro ? fill(macro, [target, ...args]) : expr;
}

/** The expression that followed a `?`. */
function optionalIn(expr: Expr | string | undefined): Expr | undefined {
  if (typeof expr !== 'object' || expr.exprKind.case !== 'callExpr') return undefined;
  const { function: name, args } = expr.exprKind.value;
  return name === '_?_:_' && nameOf(args[0]) === 'optional__' ? args[2] : undefined;
}

const templateOf = memoize((source: string): Expr => expand(cel().parse(source).expr));

function fill(template: string, parts: readonly (Expr | undefined)[]): Expr {
  const partFor = (name: string | undefined): Expr | undefined => parts[['T', 'A', 'B', 'C', 'D'].indexOf(name ?? '')];
  const substitute = (original: Expr): Expr => {
    const expr = partFor(nameOf(original)) ?? withChildren(original, substitute);
    if (original.exprKind.case !== 'comprehensionExpr' || expr.exprKind.case !== 'comprehensionExpr') return expr;
    const variable = partFor(original.exprKind.value.iterVar);
    if (variable) expr.exprKind.value.iterVar = nameOf(variable) ?? '';
    return expr;
  };
  return substitute(templateOf(template));
}

function listOf(elements: Expr[]): Expr {
  const list = fill('[]', []);
  if (list.exprKind.case === 'listExpr') list.exprKind.value.elements = elements;
  return list;
}

/** The name that an identifier or a chain of fields spells, such as `google.protobuf.Duration`. */
export function nameOf(expr: Expr | undefined): string | undefined {
  const node = expr?.exprKind;
  if (node?.case === 'identExpr') return node.value.name;
  if (node?.case !== 'selectExpr') return undefined;
  const parent = nameOf(node.value.operand);
  return parent && `${parent}.${node.value.field}`;
}

/** A copy of a node, with each expression directly inside it replaced. */
export function withChildren(expr: Expr, replace: (child: Expr) => Expr): Expr {
  const copy = (part: unknown, isTop = false): unknown => {
    if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) return part;
    if (Array.isArray(part)) return part.map((item) => copy(item));
    if ('exprKind' in part && !isTop) return replace(part as Expr);
    return Object.fromEntries(Object.entries(part).map(([key, child]) => [key, copy(child)]));
  };
  return copy(expr, true) as Expr;
}
