import { type DataMap, isMap } from '../../core/data';

/** Gives no reason for a failure, since the parser's message quotes the text, which may be secret. */
export function parseMap(text: string): DataMap | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The value, if it is text and not empty. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}
