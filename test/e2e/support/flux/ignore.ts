import { groupOf, type Live } from './objects';

export interface IgnoreRule {
  readonly paths: readonly string[];
  readonly target?: Readonly<Record<string, string>>;
}

type Path = readonly string[];

/** The fields of an object that a Kustomization's `spec.ignore` exempts. */
export function ignoredPaths(object: Live, rules: readonly IgnoreRule[] = []): Path[] {
  return rules
    .filter(({ target = {} }) => Object.entries(target).every(([key, wanted]) => selects(object, key, wanted)))
    .flatMap(({ paths }) => paths)
    .map((pointer) => pointer.split('/').slice(1))
    .map((parts) => parts.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~')));
}

/** As in kustomize, names are patterns. Of selectors, only `key` and `key=value` are understood. */
function selects(object: Live, key: string, wanted: string): boolean {
  if (wanted === '') return true;
  const { name, namespace = '', labels, annotations } = object.metadata;
  if (key.endsWith('Selector')) {
    return wanted.split(',').every((term) => {
      const [, label, value] = /^([\w./-]+)(?:==?([\w.-]*))?$/.exec(term.trim()) ?? [];
      if (label === undefined) throw new Error(`the Flux double cannot read the selector "${term}"`);
      const actual = (key === 'labelSelector' ? labels : annotations)?.[label];
      return actual !== undefined && (value === undefined || actual === value);
    });
  }
  const version = object.apiVersion.split('/').at(-1);
  const fields: Record<string, string> = { group: groupOf(object), version, kind: object.kind, name, namespace };
  return new RegExp(`^(?:${wanted})$`).test(fields[key] ?? '');
}

const valueAt = (object: Live, path: Path): Live => path.reduce((value, key) => value?.[key], object);

/** Flux sends the cluster's value of an ignored field, so that a change to another field does not reset it. */
export function keepLiveValues(object: Live, live: Live, paths: readonly Path[]): Live {
  const copy = JSON.parse(JSON.stringify(object));
  for (const path of paths.filter((it) => valueAt(object, it) !== undefined)) {
    valueAt(copy, path.slice(0, -1))[path.at(-1) as string] = valueAt(live, path);
  }
  return copy;
}

export function without(object: Live, paths: readonly Path[]): Live {
  const copy = JSON.parse(JSON.stringify(object));
  for (const path of paths) delete valueAt(copy, path.slice(0, -1))?.[path.at(-1) as string];
  return copy;
}
