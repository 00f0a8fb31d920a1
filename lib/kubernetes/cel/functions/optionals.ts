import type { CelInput, CelList, CelMap, CelValue } from '@bufbuild/cel';
import { cel, contentOf, type Functions, isOpaque } from '../values';

const CONTENT = '@optional';

/** Opaque, and holds a list of one value or none. Its fields are the optional fields of that value, as in `a.?b.c`. */
class Optional extends Map<string | bigint, CelInput> {
  constructor(private readonly value: CelValue | undefined) {
    super([[CONTENT, value === undefined ? [] : [value]]]);
  }

  override get(key: string | bigint): CelInput | undefined {
    if (key === CONTENT) return super.get(key);
    return optionalOf(this.value === undefined ? undefined : fieldOf(this.value, key));
  }
}

export function optionalOf(value: CelValue | undefined): CelMap {
  return cel().celMap(new Optional(value));
}

function contentIn(optional: CelValue): CelValue | undefined {
  return contentOf<CelList>(optional, 'optional').get(0);
}

function fieldOf(holder: CelValue, key: CelValue): CelValue | undefined {
  if (isOpaque(holder, 'optional')) {
    const content = contentIn(holder);
    return content === undefined ? undefined : fieldOf(content, key);
  }
  if (cel().isCelMap(holder)) return holder.get(key as string);
  // As on the server, a null or a scalar lacks every field. That is no error.
  return cel().isCelList(holder) && typeof key === 'bigint' ? holder.get(Number(key)) : undefined;
}

function isZero(value: CelValue): boolean {
  if (cel().isCelList(value) || cel().isCelMap(value)) return value.size === 0;
  return value instanceof Uint8Array ? value.length === 0 : !value;
}

function unwrap(optionals: CelList): CelValue[] {
  return [...optionals].map(contentIn).filter((value) => value !== undefined);
}

export const OPTIONALS: Functions = {
  'optional.of(dyn)': optionalOf,
  'optional.ofNonZeroValue(dyn)': (value: CelValue) => optionalOf(isZero(value) ? undefined : value),
  'optional.none()': () => optionalOf(undefined),
  'optional.unwrap(list)': unwrap,
  'list.unwrapOpt()': unwrap,
  'list.first()': (list: CelList) => optionalOf(list.get(0)),
  'list.last()': (list: CelList) => optionalOf(list.get(list.size - 1)),
  'map.hasValue()': (optional: CelMap) => contentIn(optional) !== undefined,
  'map.value()': (optional: CelMap) => {
    const value = contentIn(optional);
    if (value === undefined) throw new Error('optional.none() dereference');
    return value;
  },
  'dyn.select__(dyn)': (holder: CelValue, key: CelValue) => optionalOf(fieldOf(holder, key)),
  'has__(dyn, string)': (holder: CelValue, key: string) => fieldOf(holder, key) !== undefined,
};
