export const number = (amount: number): string => amount.toLocaleString('en');

export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const timestamp = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

export const place = ({ file = '', line }: { readonly file?: string; readonly line?: number }): string =>
  line ? `${file}:${line}` : file;

export const pairs = (labels: Readonly<Record<string, string>>): string[] =>
  Object.entries(labels).map(([key, value]) => `${key}=${value}`);

/** A value on one line, as a search takes it. */
export const plainValue = (value: unknown): string =>
  typeof value === 'object' ? JSON.stringify(value) : String(value);

export function formatValue(value: unknown): string {
  if (value === undefined) return 'nothing';
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value, null, 2);
}

/** Puts `edge-2` before `edge-10`. */
export const byNumber = new Intl.Collator('en', { numeric: true }).compare;
