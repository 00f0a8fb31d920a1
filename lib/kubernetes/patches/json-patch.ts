import { canonicalJson } from '../../core/canonical-json';
import { copyData, type DataMap, formatPath, isMap, setOwn, valueAt } from '../../core/data';
import { fail } from '../../core/errors';
import { quote, suggest } from '../../core/text';
import type { JsonPatchOperation } from './patch';

/** A place that a pointer names: a key of a map, or an index of a list. */
interface Slot {
  readonly parent: DataMap | unknown[];
  readonly key: string;
}

/**
 * Applies valid RFC 6902 operations to a copy. `field` is the path of the patch, for problems. fast-json-patch is not
 * used because it reads some bad indexes as 0, and its errors print the whole object, which may be a Secret.
 */
export function applyJsonPatch(object: unknown, operations: readonly JsonPatchOperation[], field: string): unknown {
  // The holder makes the whole object, which the empty pointer names, a slot like any other.
  const holder: DataMap = { object: copyData(object) };
  operations.forEach(({ op, path, from = '', value }, index) => {
    const target = (mustExist: boolean): Slot => locate(holder, path, mustExist, `${field}[${index}].path`);
    const source = (): Slot => locate(holder, from, true, `${field}[${index}].from`);
    if (op === 'add') insert(target(false), copyData(value));
    else if (op === 'remove') take(target(true));
    else if (op === 'copy') insert(target(false), copyData(read(source())));
    else if (op === 'replace') {
      const slot = target(true);
      take(slot);
      insert(slot, copyData(value));
    } else if (op === 'move') {
      const moved = take(source());
      insert(target(false), moved);
    } else if (canonicalJson(read(target(true))) !== canonicalJson(value)) {
      fail(`the test of ${quote(path)} failed: the object has another value there`, {
        field: `${field}[${index}].value`,
        hint: 'Compare the patch with what the template renders now.',
      });
    }
  });
  return holder.object;
}

function locate(holder: DataMap, pointer: string, mustExist: boolean, field: string): Slot {
  const keys = pointer.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const passed: (string | number)[] = [];
  const stop = (found: string, hint: string): never =>
    fail(`${quote(pointer)} leads nowhere: ${formatPath(passed) || 'the object'} ${found}`, { field, hint });
  let slot: Slot = { parent: holder, key: 'object' };
  for (let depth = 1; depth < keys.length; depth++) {
    const parent = read(slot);
    const key = keys[depth] as string;
    const mayBeNew = !mustExist && depth === keys.length - 1;
    if (Array.isArray(parent)) {
      const index = key === '-' ? parent.length : /^(?:0|[1-9]\d*)$/.test(key) ? Number(key) : Number.POSITIVE_INFINITY;
      if (index > parent.length || (index === parent.length && !mayBeNew)) {
        stop(`is a list of ${parent.length}, with no item ${quote(key)}`, 'Count from 0, or add at the end with "-".');
      }
      slot = { parent, key: String(index) };
      passed.push(index);
    } else if (isMap(parent)) {
      if (!mayBeNew && !Object.hasOwn(parent, key)) stop(`has no ${quote(key)}`, missingKeyHint(parent, key));
      slot = { parent, key };
      passed.push(key);
    } else {
      stop('is neither a map nor a list', 'Replace that value whole.');
    }
  }
  return slot;
}

function missingKeyHint(map: DataMap, key: string): string {
  const keys = Object.keys(map);
  const choices = keys.length === 0 ? '' : `${suggest(key, keys)} `;
  return `${choices}Write a "/" inside a key as "~1", and add a map before adding to it.`;
}

function read({ parent, key }: Slot): unknown {
  return valueAt(parent, [key]);
}

function insert({ parent, key }: Slot, value: unknown): void {
  if (Array.isArray(parent)) parent.splice(Number(key), 0, value);
  else setOwn(parent, key, value);
}

function take(slot: Slot): unknown {
  const value = read(slot);
  if (Array.isArray(slot.parent)) slot.parent.splice(Number(slot.key), 1);
  else delete slot.parent[slot.key];
  return value;
}
