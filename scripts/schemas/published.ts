// Derives the schemas of the versions that have no packaged server, from those of the newest server and from two
// packages that are generated from Kubernetes' OpenAPI. See CONTRIBUTING.md.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { memoize } from '../../lib/core/data';
import { groupOf } from '../../lib/kubernetes/objects';
import { NEWEST_MINOR } from '../../lib/kubernetes/validation/schema/types';
import type { DescribedKind, Tree } from './describe';

/** The client has every kind and field. The models say which texts are enums and quantities. */
const PACKAGES = { client: '@kubernetes/client-node@2.0.2', models: 'kubernetes-models@5.1.0' };

type Struct = Extract<Tree, { name: string }>;

interface Attribute {
  readonly baseName: string;
  readonly type: string;
  readonly format: string;
}

/** Gives the kinds of the newest version, and those of a version between it and `base`, of which nothing is published. */
export function derivePublished(base: readonly DescribedKind[]): { newest: DescribedKind[]; between: DescribedKind[] } {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'schemas-'));
  try {
    const [client, models] = Object.values(PACKAGES).map((name) => download(name, folder)) as [string, string];
    const published = new Published(path.join(client, 'dist/gen'), models, base);
    const served = published.kinds();
    const newest = served.map(({ model, ...kind }) => {
      const versions = base.filter(
        (it) => it.kind === kind.kind && groupOf(it.apiVersion) === groupOf(kind.apiVersion),
      );
      const same = versions.find((it) => it.apiVersion === kind.apiVersion);
      const onByDefault = /(^|\/)v\d+$/.test(kind.apiVersion) || (same?.onByDefault ?? false);
      return { ...kind, onByDefault, tree: published.struct(model, (same ?? versions[0])?.tree) };
    });
    const between = base.map((kind) => {
      const later = newest.find((it) => it.apiVersion === kind.apiVersion && it.kind === kind.kind);
      return { ...kind, tree: withChoicesOf(later?.tree, kind.tree) };
    });
    return { newest, between };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function download(name: string, parent: string): string {
  const cwd = fs.mkdtempSync(path.join(parent, 'package-'));
  const archive = execFileSync('npm', ['pack', '--silent', '--ignore-scripts', name], { cwd, encoding: 'utf8' }).trim();
  execFileSync('tar', ['-xzf', archive, '--exclude=*.map', '--exclude=_schemas'], { cwd });
  return path.join(cwd, 'package');
}

class Published {
  /** What a server showed of each struct, for one that appears in a new place. */
  private readonly known = new Map<string, Struct>();
  /** The TypeScript of the models, by version and name, such as `v1/Toleration`. */
  private readonly declarations = new Map<string, string>();

  private readonly attributesOf = memoize((model: string): Attribute[] => {
    const text = this.sourceOf(model);
    return JSON.parse(/\.attributeTypeMap = (\[[\s\S]*\]);/.exec(text)?.[1] ?? '');
  });

  constructor(
    private readonly client: string,
    models: string,
    base: readonly DescribedKind[],
  ) {
    const collect = (tree: Tree): void => {
      if (typeof tree === 'string' || 'enum' in tree) return;
      if ('name' in tree && !this.known.has(tree.name)) this.known.set(tree.name, tree);
      ('name' in tree ? Object.values(tree.fields) : ['map' in tree ? tree.map : tree.list]).forEach(collect);
    };
    for (const { tree } of base) collect(tree);
    for (const file of fs.readdirSync(models, { recursive: true, encoding: 'utf8' }).sort()) {
      const key = /(v\d\w*\/\w+)\.d\.ts$/.exec(file)?.[1];
      if (key)
        this.declarations.set(key, (this.declarations.get(key) ?? '') + fs.readFileSync(path.join(models, file)));
    }
  }

  private sourceOf(model: string): string {
    return fs.readFileSync(path.join(this.client, `models/${model}.js`), 'utf8');
  }

  /** The kinds that the client can create or list. */
  kinds(): (Omit<DescribedKind, 'tree' | 'onByDefault'> & { model: string })[] {
    const kinds = new Map<string, ReturnType<Published['kinds']>[number]>();
    for (const file of fs.readdirSync(path.join(this.client, 'apis')).filter((name) => /V\d\w*Api\.js$/.test(name))) {
      const text = fs.readFileSync(path.join(this.client, 'apis', file), 'utf8');
      for (const method of text.split('\n    async ')) {
        const [, url = '', apiVersion = '', inNamespace] =
          /localVarPath = '(\/apis?\/((?:[\w.]+\/)?v\d\w*)(\/namespaces\/\{namespace\})?\/[a-z]+)'/.exec(method) ?? [];
        const isReadOnly = method.startsWith('listComponentStatus(');
        const model = isReadOnly ? 'V1ComponentStatus' : /serialize\(body, "(\w+)"/.exec(method)?.[1];
        if (!url || !model || !(isReadOnly || method.startsWith('create'))) continue;
        // The package still holds files that were generated for earlier versions.
        if (!this.sourceOf(model).includes(`release-1.${NEWEST_MINOR}`)) continue;
        const kind = splitModel(model).name;
        kinds.set(`${apiVersion} ${kind}`, { apiVersion, kind, url, namespaced: inNamespace !== undefined, model });
      }
    }
    return [...kinds.values()];
  }

  /** What a server was seen to require and enforce stays. A new field is optional, and has the published type. */
  struct(model: string, base: Tree | undefined): Struct {
    const { name } = splitModel(model);
    const earlier = typeof base === 'object' && 'name' in base ? base : this.known.get(name);
    const attributes = this.attributesOf(model);
    const fields = Object.fromEntries(
      attributes.map((it) => [it.baseName, this.field(it.type, it, model, earlier?.fields[it.baseName])]),
    );
    const required = earlier?.required?.filter((key) => key in fields) ?? [];
    return { name: earlier?.name ?? name, fields, ...(required.length > 0 && { required }) };
  }

  private field(type: string, attribute: Attribute, holder: string, base: Tree | undefined): Tree {
    if (typeof base === 'string') return base;
    const item = /^Array<(.*)>$/.exec(type)?.[1];
    if (item) {
      const earlier = base && 'list' in base ? base : undefined;
      return { ...earlier, list: this.field(item, attribute, holder, earlier?.list) };
    }
    const value = /^\{ \[key: string\]: (.*); \}$/.exec(type)?.[1];
    if (value) return { map: this.field(value, attribute, holder, base && 'map' in base ? base.map : undefined) };
    if (/V\d/.test(type)) return this.struct(type, base);
    const { version, name } = splitModel(holder);
    const pattern = new RegExp(`^\\s+"${attribute.baseName}"\\??: (\\{[^}]*\\}|[^;]*);`, 'm');
    const declared = pattern.exec(this.declarations.get(`${version}/${name}`) ?? '')?.[1] ?? '';
    const words = [...declared.matchAll(/"([^"]*)"/g)].flatMap((match) => match[1] || []);
    if (base && 'enum' in base) return { ...base, enum: [...new Set([...base.enum, ...words])].sort() };
    if (words.length > 0) return { enum: words.sort(), enforced: false };
    if (declared.includes('Quantity')) return 'quantity';
    if (type === 'number')
      return attribute.format === 'int32' || attribute.format === 'int64' ? attribute.format : type;
    if (type === 'string') return attribute.format === 'byte' ? 'bytes' : type;
    if (type === 'boolean') return type;
    if (type === 'Date') return attribute.format === 'date-time' ? 'time' : 'microTime';
    return type === 'IntOrString' ? 'intOrString' : 'any';
  }
}

/** `CoreV1Event` is `Event` of `v1`. */
function splitModel(model: string): { version: string; name: string } {
  const [, version = '', name = ''] = /(V\d+(?:(?:alpha|beta)\d+)?)(\w+)$/.exec(model) ?? [];
  return { version: version.toLowerCase(), name };
}

/** The same fields, whose enums also take the words of a later version. */
function withChoicesOf(later: Tree | undefined, tree: Tree): Tree {
  if (typeof tree === 'string' || typeof later !== 'object') return tree;
  if ('enum' in tree) return 'enum' in later ? later : tree;
  if ('map' in tree) return 'map' in later ? { map: withChoicesOf(later.map, tree.map) } : tree;
  if ('list' in tree) return 'list' in later ? { ...tree, list: withChoicesOf(later.list, tree.list) } : tree;
  const laterFields = 'name' in later ? later.fields : {};
  const fields = Object.entries(tree.fields).map(([key, child]) => [key, withChoicesOf(laterFields[key], child)]);
  return { ...tree, fields: Object.fromEntries(fields) };
}
