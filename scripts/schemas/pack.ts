import { append, compareText } from '../../lib/core/data';
import { groupOf } from '../../lib/kubernetes/objects';
import type { GroupFile, IndexFile, StoredStruct, StoredType } from '../../lib/kubernetes/validation/schema/types';
import type { DescribedKind, Tree } from './describe';

type Entry = readonly [key: string, minor: number, kind: DescribedKind];

/** The text of each file in data/kubernetes/, with an entry on each line so that a change can be reviewed. */
export function pack(versions: ReadonlyMap<number, readonly DescribedKind[]>): Map<string, string> {
  const entries = [...versions]
    .flatMap(([minor, kinds]) => kinds.map((it): Entry => [`${it.apiVersion} ${it.kind}`, minor, it]))
    .sort((a, b) => compareText(a[0], b[0]) || a[1] - b[1]);
  const index: Record<string, { in: number[]; off?: number[] }> = {};
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    const [key, minor, { apiVersion, onByDefault }] = entry;
    index[key] ??= { in: [] };
    index[key].in.push(minor);
    if (!onByDefault) index[key].off = [...(index[key].off ?? []), minor];
    append(groups, groupOf(apiVersion) || 'core', entry);
  }
  const files = new Map([['index.json', `${lines(index satisfies IndexFile)}\n`]]);
  for (const [group, members] of groups) {
    const { kinds, structs } = packGroup(members);
    files.set(`${group}.json`, `{"kinds":${lines(kinds)},"structs":${lines(structs)}}\n`);
  }
  return files;
}

function packGroup(entries: readonly Entry[]): GroupFile {
  const kinds: Record<string, Record<number, string>> = {};
  const structs: Record<string, StoredStruct> = {};
  const store = (tree: Tree): StoredType => {
    if (typeof tree === 'string' || 'enum' in tree) return tree;
    if ('map' in tree) return { map: store(tree.map) };
    if ('list' in tree) return { ...tree, list: store(tree.list) };
    const fields = Object.fromEntries(Object.entries(tree.fields).map(([key, type]) => [key, store(type)]));
    const struct = { fields, required: tree.required };
    for (let variant = 1; ; variant++) {
      const name = variant === 1 ? tree.name : `${tree.name}~${variant}`;
      structs[name] ??= struct;
      if (JSON.stringify(structs[name]) === JSON.stringify(struct)) return name;
    }
  };
  for (const [key, minor, { tree }] of entries) kinds[key] = { ...kinds[key], [minor]: store(tree) as string };
  return { kinds, structs };
}

/** The reverse of packing, for one type. */
export function unpack(type: StoredType, structs: GroupFile['structs']): Tree {
  if (typeof type !== 'string') {
    if ('map' in type) return { map: unpack(type.map, structs) };
    return 'list' in type ? { ...type, list: unpack(type.list, structs) } : type;
  }
  const struct = structs[type];
  if (struct === undefined) return type;
  const fields = Object.entries(struct.fields).map(([key, child]) => [key, unpack(child, structs)]);
  return { ...struct, name: type.replace(/~\d+$/, ''), fields: Object.fromEntries(fields) };
}

function lines(map: object): string {
  const entries = Object.entries(map).sort(([a], [b]) => compareText(a, b));
  return `{\n${entries.map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`).join(',\n')}\n}`;
}
