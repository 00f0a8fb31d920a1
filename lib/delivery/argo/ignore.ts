import { append, compareText, type DataMap, type FieldPath, formatPath, groupBy, valueAt } from '../../core/data';
import type { Field } from '../../core/field';
import { mergeKeysOf } from '../../kubernetes/merge-keys';
import { groupKindOf, groupOf, type KubeObject } from '../../kubernetes/objects';
import { ownedFieldsOf, pathAt } from '../../kubernetes/owned-fields';
import type { Ignoring } from '../engine';

/** Without it, Argo CD hides the difference, and the next sync still sets the field back. */
const RESPECT = 'RespectIgnoreDifferences=true';
const MOST_PLAIN_RULES = 8;

/**
 * The rules select by name and namespace, never by the annotation. Argo CD matches the live object and the wanted one
 * separately. While only the wanted one had the annotation, it would apply that without the field, and so reset it.
 */
export const ignoring: Ignoring = {
  rulesFor(objects: readonly KubeObject[]): DataMap[] {
    const kinds = groupBy(
      objects.toSorted((a, b) => compareText(groupKindOf(a), groupKindOf(b))),
      groupKindOf,
    );
    return kinds.flatMap((ofKind) => {
      const byPointer = new Map<string, KubeObject[]>();
      for (const object of ofKind) for (const [, pointer] of ownedFieldsOf(object)) append(byPointer, pointer, object);
      return [...byPointer]
        .sort(([a], [b]) => compareText(a, b))
        .flatMap(([pointer, owned]) => rulesOf(pointer, owned, ofKind));
    });
  },

  add(sync: KubeObject, rules: readonly DataMap[]): KubeObject {
    const spec: DataMap = Object(sync.spec);
    const options = [valueAt(spec, ['syncPolicy', 'syncOptions']) ?? [], RESPECT].flat();
    const syncPolicy = { ...Object(spec.syncPolicy), syncOptions: [...new Set(options)] };
    return { ...sync, spec: { ...spec, syncPolicy, ignoreDifferences: [spec.ignoreDifferences ?? [], rules].flat() } };
  },

  check(object: KubeObject, field: Field): void {
    const { path } = field;
    const at = path.findIndex((key, index) => typeof key === 'number' && !isMerged(object, path.slice(0, index)));
    if (at < 0) return;
    field.error(
      `to keep this field, Argo CD would keep all of ${formatPath(path.slice(0, at))}, and never apply a change to it`,
      'Leave the whole list to the controller, or leave the field out of the object.',
    );
  },
};

function rulesOf(pointer: string, owned: readonly KubeObject[], ofKind: readonly KubeObject[]): DataMap[] {
  const first = owned[0] as KubeObject;
  const kind = { ...(groupOf(first.apiVersion) && { group: groupOf(first.apiVersion) }), kind: first.kind };
  const isOwned = new Set(owned);
  const others = ofKind.filter((object) => !isOwned.has(object));
  if (others.length === 0) return [{ ...kind, jsonPointers: [pointer] }];

  const included = placesOf(owned, others);
  if (included.length <= MOST_PLAIN_RULES) {
    return included.map((place) => {
      const [namespace, name] = place.split('/');
      return { ...kind, ...(namespace && { namespace }), ...(name && { name }), jsonPointers: [pointer] };
    });
  }
  const excluded = placesOf(others, owned);
  const test = excluded.length < included.length ? `${isAmong(excluded)} | not` : isAmong(included);
  const path = JSON.stringify(pathAt(first, pointer));
  return [{ ...kind, jqPathExpressions: [`select(${test}) | getpath(${path})`] }];
}

/** Few places that hold all of some objects and none of the others: `<namespace>/`, `/<name>` or `<namespace>/<name>`. */
function placesOf(objects: readonly KubeObject[], others: readonly KubeObject[]): string[] {
  const widePlaces = ({ metadata: { namespace, name } }: KubeObject): string[] =>
    namespace === undefined ? [`/${name}`] : [`${namespace}/`, `/${name}`];
  const taken = new Set(others.flatMap(widePlaces));
  const sizes = new Map<string, number>();
  for (const place of objects.flatMap(widePlaces)) sizes.set(place, (sizes.get(place) ?? 0) + 1);
  const places = objects.map((object) => {
    const free = widePlaces(object).filter((place) => !taken.has(place));
    const [largest] = free.sort((a, b) => Number(sizes.get(b)) - Number(sizes.get(a)));
    return largest ?? `${object.metadata.namespace}/${object.metadata.name}`;
  });
  return [...new Set(places)].sort();
}

/** A test in jq. One search in a text is faster than a comparison with each place, and no name can hold a `%`. */
function isAmong(places: readonly string[]): string {
  const own = String.raw`["%\(.namespace)/%", "%/\(.name)%", "%\(.namespace)/\(.name)%"]`;
  return `.metadata | ${own} | any(inside(${JSON.stringify(`%${places.join('%')}%`)}))`;
}

/** Whether a strategic merge changes one item of this list, and leaves the others. */
function isMerged(object: KubeObject, list: FieldPath): boolean {
  return Boolean(mergeKeysOf(object, list)?.length);
}
