import * as fs from 'node:fs';
import * as path from 'node:path';
import ts from 'typescript';

export interface Import {
  /** A file of `lib/`, from that folder, or a package's name. */
  readonly target: string;
  readonly kind: 'eager' | 'lazy' | 'type';
}

export interface Module {
  readonly imports: readonly Import[];
  /** Each `a.b` in its code, such as `process.exit`. */
  readonly members: readonly string[];
  /** Its string literals, apart from those in types. */
  readonly texts: readonly string[];
}

export type Modules = ReadonlyMap<string, Module>;

/** The text of each file of `lib/`, by its path from there. */
export function libraryFiles(): Record<string, string> {
  const folder = path.join(__dirname, '../../lib');
  const files = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  return Object.fromEntries(
    files.sort().map((file) => [file.split(path.sep).join('/'), fs.readFileSync(path.join(folder, file), 'utf8')]),
  );
}

export function readModules(files: Record<string, string>): Modules {
  const resolve = (from: string, name: string) => {
    if (!name.startsWith('.')) return name.replace(/^node:/, '');
    const base = path.posix.join(path.posix.dirname(from), name);
    return [`${base}.ts`, path.posix.join(base, 'index.ts')].find((file) => file in files) ?? base;
  };
  return new Map(Object.entries(files).map(([file, text]) => [file, readModule(text, (name) => resolve(file, name))]));
}

function readModule(text: string, resolve: (name: string) => string): Module {
  const imports: Import[] = [];
  const members: string[] = [];
  const texts: string[] = [];
  const note = (name: ts.Node | undefined, kind: Import['kind']) => {
    if (name !== undefined && ts.isStringLiteralLike(name)) imports.push({ target: resolve(name.text), kind });
  };
  const visit = (node: ts.Node, inFunction: boolean) => {
    if (ts.isImportDeclaration(node)) note(node.moduleSpecifier, node.importClause?.isTypeOnly ? 'type' : 'eager');
    else if (ts.isExportDeclaration(node)) note(node.moduleSpecifier, node.isTypeOnly ? 'type' : 'eager');
    else if (ts.isImportTypeNode(node)) note((node.argument as ts.LiteralTypeNode).literal, 'type');
    else if (ts.isCallExpression(node) && /^(require|import)$/.test(node.expression.getText())) {
      note(node.arguments[0], inFunction ? 'lazy' : 'eager');
    } else if (ts.isCallExpression(node) && node.expression.getText() === 'require.resolve') {
      // The script of a thread or of a process, which runs elsewhere.
      note(node.arguments[0], 'type');
    } else if (ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.expression)) {
      members.push(`${node.expression.text}.${node.name.text}`);
    } else if (ts.isStringLiteral(node) && !ts.isLiteralTypeNode(node.parent)) texts.push(node.text);
    ts.forEachChild(node, (child) => visit(child, inFunction || ts.isFunctionLike(node)));
  };
  visit(ts.createSourceFile('module.ts', text, ts.ScriptTarget.Latest, true), false);
  return { imports, members, texts };
}
