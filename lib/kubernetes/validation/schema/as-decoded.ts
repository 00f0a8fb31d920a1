import { type DataMap, setOwn } from '../../../core/data';
import { isBareSuffix } from './scalars';
import type { Type } from './types';

/** A copy of a value that fits its type, as the server decodes it: a null field is absent, a null item is empty. */
export function asDecoded(value: unknown, type: Type | undefined): unknown {
  if (type === undefined || type.form === 'any') return value;
  if (value === null || value === undefined) return emptyValue(type);
  if (type.form === 'int32') return (value as number) | 0;
  if (type.form === 'quantity' && isBareSuffix(value)) return '0';
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map((item) => asDecoded(item, type.item));
  const copy: DataMap = {};
  for (const [key, child] of Object.entries(value)) {
    if (child === undefined || (child === null && type.form === 'struct')) continue;
    setOwn(copy, key, asDecoded(child, type.at(key)));
  }
  return copy;
}

function emptyValue({ form }: Type): unknown {
  if (form === 'struct' || form === 'map') return {};
  if (form === 'list') return [];
  if (form === 'boolean') return false;
  return ['int32', 'int64', 'number', 'quantity', 'intOrString'].includes(form) ? 0 : '';
}
