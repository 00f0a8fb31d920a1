import path from 'node:path';
import ts from 'typescript';
import { page, table } from './markdown';

/** The types that users fill in, and what takes each. Those that they refer to follow by themselves. */
const ROOTS = {
  FleetProps: '`defineFleet()`',
  ClusterProps: '`defineCluster()` and `cluster.yaml`',
  TemplateProps: '`defineTemplate()`',
  InstanceProps: '`template.instance()` and the entries of data files',
  PolicyProps: '`definePolicy()`',
  TemplatedDeploymentProps: '`new TemplatedDeployment()`',
  TemplatedStatefulSetProps: '`new TemplatedStatefulSet()`',
  TemplatedCronJobProps: '`new TemplatedCronJob()`',
  TemplatedJobProps: '`new TemplatedJob()`',
  HelmChartProps: '`new HelmChart()`',
  ManifestsProps: '`new Manifests()`',
};

/** Made by the library's own functions, and never written out. */
const OPAQUE = new Set(['Cluster', 'Instance', 'Defaults', 'Policy', 'KubeObject', 'TemplatedDeployment']);

export function settingsPage(root: string): string {
  const entry = path.join(root, 'build/index.d.ts');
  const program = ts.createProgram([entry], { module: ts.ModuleKind.Node16, skipLibCheck: true, types: [] });
  const checker = program.getTypeChecker();
  const index = checker.getSymbolAtLocation(program.getSourceFile(entry) as ts.SourceFile) as ts.Symbol;
  const original = (one: ts.Symbol): ts.Symbol =>
    one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one;
  const exported = new Map(checker.getExportsOfModule(index).map((one) => [one.name, original(one)]));
  const isOurs = (node: ts.Node): boolean =>
    !path.relative(root, node.getSourceFile().fileName).includes('node_modules');
  const textOf = (parts: ts.SymbolDisplayPart[] | undefined): string => ts.displayPartsToString(parts);

  const names = new Set(Object.keys(ROOTS));
  /** A private alias that is derived from a list, such as that of the engines, is shown as the union that it gives. */
  function expanded(node: ts.Node): string {
    if (ts.isUnionTypeNode(node)) return node.types.map(expanded).join(' | ');
    if (!ts.isTypeReferenceNode(node) || node.typeArguments || exported.has(node.getText())) return node.getText();
    const type = checker.getTypeFromTypeNode(node);
    if (!type.isUnion()) return node.getText();
    return type.types.map((one) => checker.typeToString(one).replaceAll('"', "'")).join(' | ');
  }

  function formatType(type: ts.Node | undefined): string {
    const text = (type ? expanded(type) : '').replace(/\/\*\*[\s\S]*?\*\/|readonly /g, '').replace(/\s+/g, ' ');
    for (const word of text.match(/\w+/g) ?? []) if (exported.has(word) && !OPAQUE.has(word)) names.add(word);
    return `\`${text.replaceAll('; }', ' }').replaceAll('`', "'")}\``;
  }

  function rowOf(property: ts.Symbol, declaration: ts.Declaration): string[] {
    const fallback = textOf(property.getJsDocTags(checker).find(({ name }) => name === 'default')?.text);
    const isOptional = (property.flags & ts.SymbolFlags.Optional) !== 0;
    const type = ts.isPropertySignature(declaration) ? declaration.type : declaration;
    return [
      `\`${property.name}${isOptional ? '?' : ''}\``,
      formatType(type),
      textOf(property.getDocumentationComment(checker)),
      fallback,
    ];
  }

  function bodyOf(symbol: ts.Symbol, declaration: ts.Declaration): string[] {
    if (ts.isTypeAliasDeclaration(declaration)) return [formatType(declaration.type)];
    const properties = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
    const rows = properties.flatMap(
      (one) =>
        one.declarations
          ?.filter(isOurs)
          .slice(0, 1)
          .map((at) => rowOf(one, at)) ?? [],
    );
    const bases = ts.isInterfaceDeclaration(declaration) ? (declaration.heritageClauses?.[0]?.types ?? []) : [];
    const more =
      rows.length < properties.length ? `It also has the fields of ${bases.map(formatType).join(' and ')}.` : '';
    return [rows.length > 0 ? table(['Setting', 'Type', 'Meaning', 'Default'], rows) : '', more];
  }

  const blocks = [
    'A `?` marks what may be left out. Types that are not listed here are those of Kubernetes, cdk8s or zod.',
  ];
  for (const name of names) {
    const symbol = exported.get(name) as ts.Symbol;
    const use = name in ROOTS ? `For ${ROOTS[name as keyof typeof ROOTS]}.` : '';
    const about = `${use} ${textOf(symbol.getDocumentationComment(checker))}`.trim();
    blocks.push(`## ${name}`, about, ...bodyOf(symbol, symbol.declarations?.[0] as ts.Declaration));
  }
  return page('Settings', blocks);
}
