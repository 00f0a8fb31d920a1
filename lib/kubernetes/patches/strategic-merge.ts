import { copyData, type DataMap, type FieldPath, formatPath, isMap, ownValue, setOwn } from '../../core/data';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import { mergeKeysOf } from '../merge-keys';
import type { KubeObject } from '../objects';

const DIRECTIVE = /^\$(?:patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
const LIST_DIRECTIVE = /^\$(setElementOrder|deleteFromPrimitiveList)\/(.+)$/;

/** Merges a patch into a copy of an object. Gives undefined when the patch deletes it. */
export function applyStrategicMerge(object: KubeObject, wholePatch: DataMap, field: string): unknown {
  // The steps work in place, on these copies. Paths are the patch's.
  return merge(copyData(object), copyData(wholePatch), []);

  function merge(old: unknown, patch: unknown, path: FieldPath): unknown {
    if (isMap(patch)) return mergeMap(isMap(old) ? old : {}, patch, path);
    if (Array.isArray(patch)) return mergeList(Array.isArray(old) ? old : [], patch, path);
    return patch ?? undefined;
  }

  function mergeMap(old: DataMap, patch: DataMap, path: FieldPath): DataMap | undefined {
    const { $patch = 'merge', $retainKeys } = patch;
    if ($patch === 'delete') return undefined;
    if ($patch !== 'merge' && $patch !== 'replace') {
      stop([...path, '$patch'], `unknown directive ${quote($patch)}`, 'Use "delete", "replace" or "merge".');
    }
    for (const key of Object.keys(old)) {
      const isRetained = $retainKeys === undefined || listAt(patch, '$retainKeys', path).includes(key);
      if ($patch === 'replace' || !isRetained) delete old[key];
    }
    for (const [key, change] of Object.entries(patch)) {
      if (DIRECTIVE.test(key)) continue;
      const merged = merge(ownValue(old, key), change, [...path, key]);
      if (merged === undefined) delete old[key];
      else setOwn<unknown>(old, key, merged);
    }
    for (const key of Object.keys(patch)) {
      const [, directive, name = ''] = LIST_DIRECTIVE.exec(key) ?? [];
      const list = ownValue(old, name);
      if (directive === undefined || !Array.isArray(list)) continue;
      const keys = mergeKeysOf(object, [...path, name]) ?? [];
      const found = listAt(patch, key, path).map((item) => findItem(list, item, keys));
      const named = [...new Set(found)].filter((item) => item !== undefined);
      old[name] = directive === 'setElementOrder' ? interleave(list, named) : list.filter((x) => !named.includes(x));
    }
    return old;
  }

  function mergeList(old: unknown[], patch: unknown[], path: FieldPath): unknown[] | undefined {
    const isMarker = (item: unknown): item is DataMap =>
      isMap(item) && Object.keys(item).length === 1 && ['delete', 'replace', 'merge'].includes(item.$patch as string);
    const directive = patch.find(isMarker)?.$patch;
    if (directive === 'delete') {
      if (patch.length === 1) return undefined;
      stop(path, 'a "$patch: delete" names no item', 'Put it in the same item as the name of what it deletes.');
    }
    const keys = mergeKeysOf(object, path);
    if (keys === undefined) {
      const items = patch.filter((item) => !isMarker(item));
      if (directive !== 'merge' && !hasDirective(items)) return items;
      stop(path, 'this list is replaced whole, so it takes no directive', 'Give all of it, or use a JSON patch.');
    }
    let kept = directive === 'replace' ? [] : old;
    let named: unknown[] = [];
    for (const [index, item] of patch.entries()) {
      if (isMarker(item)) continue;
      const [key] = keys;
      if (key !== undefined && !(isMap(item) && ['string', 'number'].includes(typeof item[key]))) {
        stop([...path, index], `the item has no "${key}"`, `Add it: this list is merged by "${key}".`);
      }
      const found = findItem([...kept, ...named], item, keys);
      const merged = merge(found, item, [...path, index]);
      if (merged === undefined) [kept, named] = [kept.filter((x) => x !== found), named.filter((x) => x !== found)];
      else if (!named.includes(merged)) named.push(merged);
    }
    const isEnv = path.at(-1) === 'env' && kept.every(isMap);
    return isEnv ? orderVariables(kept as DataMap[], named as DataMap[]) : interleave(kept, named);
  }

  function listAt(patch: DataMap, key: string, path: FieldPath): unknown[] {
    const list = patch[key];
    return Array.isArray(list) ? list : stop([...path, key], 'the directive is not a list', 'Give it a list.');
  }

  function stop(path: FieldPath, message: string, hint: string): never {
    return fail(message, { field: field + formatPath(['_', ...path]).slice(1), hint });
  }
}

/** The item that a patch's item refers to. A port with no protocol is TCP, and a patch may leave the protocol out. */
function findItem(list: readonly unknown[], wanted: unknown, [key, second]: readonly string[]): unknown {
  if (key === undefined || !isMap(wanted)) return list.find((item) => item === wanted);
  const candidates = list.filter(isMap).filter((item) => item[key] === wanted[key]);
  if (second === undefined) return candidates[0];
  const exact = candidates.find((item) => (item[second] ?? 'TCP') === (wanted[second] ?? 'TCP'));
  const isOtherPort = second === 'protocol' && typeof wanted.protocol === 'string';
  return exact ?? (isOtherPort ? undefined : candidates[0]);
}

function hasDirective(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasDirective);
  return isMap(value) && Object.entries(value).some(([key, child]) => DIRECTIVE.test(key) || hasDirective(child));
}

/**
 * The order that kubectl gives a merged list. Items that the patch names come in the patch's order. Another goes
 * before one of those only if the old list had it so; a new item therefore goes as early as it can.
 */
export function interleave<T>(old: readonly T[], named: readonly T[]): T[] {
  const others = old.filter((item) => !named.includes(item));
  const ordered: T[] = [];
  for (const item of named) {
    while (others.length > 0 && old.indexOf(others[0] as T) < old.indexOf(item)) ordered.push(others.shift() as T);
    ordered.push(item);
  }
  return [...ordered, ...others];
}

/**
 * The order for `env`, where kubectl's would put a new variable before the ones it uses. Old variables keep their
 * places and new ones follow, except that whatever a patched variable uses is moved in front of it.
 */
function orderVariables(old: readonly DataMap[], named: readonly DataMap[]): DataMap[] {
  const all = [...new Set([...old, ...named])];
  const seen = new Set<DataMap>();
  const ordered: DataMap[] = [];
  const place = (variable: DataMap): void => {
    if (seen.has(variable)) return;
    seen.add(variable);
    // In a variable that the patch does not change, a reference to a later one was not expanded, and must stay that way.
    const visible = named.includes(variable) ? all : all.slice(0, all.indexOf(variable));
    const text = typeof variable.value === 'string' ? variable.value : '';
    for (const [, name] of text.matchAll(/\$\$|\$\(([^)]+)\)/g)) {
      const used = visible.find((other) => other.name === name);
      if (used !== undefined) place(used);
    }
    ordered.push(variable);
  };
  all.forEach(place);
  return ordered;
}
