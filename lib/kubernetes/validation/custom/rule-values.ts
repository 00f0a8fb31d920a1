import type { CelValue } from '@bufbuild/cel';
import { isMap } from '../../../core/data';
import { cel, fromData, standard, unorderedList } from '../../cel/values';
import { type CrdSchema, schemaAt } from './crd-schema';
import { asGoDuration } from './duration';

/** A value as a CRD's rule sees it: its schema says which numbers are doubles, and which texts are times or bytes. */
export function ruleValue(value: unknown, schema: CrdSchema | undefined): CelValue {
  if (schema === undefined) return fromData(value);
  if (typeof value === 'string') return schema.format === undefined ? value : formatted(value, schema.format);
  if (value !== null && schema.type === 'number') return Number(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => ruleValue(item, schema.items));
    return (schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic' ? cel().celList(items) : unorderedList(items);
  }
  if (!isMap(value)) return fromData(value);
  const entries = new Map<string, CelValue>();
  for (const key in value) {
    const isAbsent = value[key] === undefined || (value[key] === null && schema.properties !== undefined);
    if (!isAbsent) entries.set(key, ruleValue(value[key], schemaAt(schema, key)));
  }
  return cel().celMap(entries);
}

/** Throws for a time that fits the format and that CEL does not read, such as one in lower case. */
function formatted(text: string, format: string): CelValue {
  if (format === 'byte') return Uint8Array.from(Buffer.from(text, 'base64'));
  if (format === 'duration') return standard('duration(a)', asGoDuration(text) ?? text);
  if (format === 'date') return standard('timestamp(a)', `${text}T00:00:00Z`);
  return format === 'date-time' ? standard('timestamp(a)', text) : text;
}
