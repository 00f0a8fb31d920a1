import { type Expr, withChildren } from './syntax';

/** Functions whose result cannot depend on the fields of a struct that is passed to them. */
const BLIND = new Set(
  `_&&_ _||_ _?_:_ !_ -_ _+_ _-_ _*_ _/_ _%_ _<_ _<=_ _>_ _>=_ _[_] @not_strictly_false size sum matches contains startsWith
  endsWith duration timestamp int string type hasValue value`.split(/\s+/),
);
const COMPARISONS = new Set(['_==_', '_!=_', '@in']);

/** The names of the only fields of structs that an expression can depend on. Nothing if it may take a struct as a whole. */
export function fieldsReadBy(root: Expr): Set<string> | undefined {
  const fields = new Set<string>();
  let isWhole = false;
  const visit = (expr: Expr): Expr => {
    const { exprKind: node } = expr;
    if (node.case === 'selectExpr') fields.add(node.value.field);
    // Such a text may name a field, as in `has` and `?.`.
    if (node.case === 'constExpr') fields.add(String(node.value.constantKind.value));
    if (node.case === 'callExpr') {
      const { function: name, args } = node.value;
      const needsLiteral = COMPARISONS.has(name) || name === 'has__' || name === 'select__';
      isWhole ||= needsLiteral ? !args.some(isLiteral) : !BLIND.has(name);
    }
    return withChildren(expr, visit);
  };
  visit(root);
  return isWhole ? undefined : fields;
}

function isLiteral({ exprKind: node }: Expr): boolean {
  return node.case === 'constExpr' || (node.case === 'listExpr' && node.value.elements.every(isLiteral));
}
