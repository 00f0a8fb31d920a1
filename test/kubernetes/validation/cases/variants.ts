import type { Case } from '../all-cases';

/** New values by field path. `undefined` removes a field. */
type Change = Record<string, unknown>;

export const object = (apiVersion: string, kind: string, body = {}, name = 'shop') => ({
  apiVersion,
  kind,
  metadata: { name },
  ...body,
});

/** A valid object, changes that keep it valid, and changes that are refused: at the first changed field, or at the one given. */
export function variants(base, valid: Change[], invalid: (Change | [Change, string])[]): Case[] {
  const caseOf = (change: Change) => {
    const copy = JSON.parse(JSON.stringify(base));
    for (const [path, value] of Object.entries(change)) {
      const keys = path.match(/[^.[\]]+/g) as string[];
      let parent = copy;
      for (const key of keys.slice(0, -1)) {
        parent[key] ??= {};
        parent = parent[key];
      }
      parent[keys.at(-1) as string] = value;
    }
    const name = `${base.kind} ${JSON.stringify(change, (_, value) => value ?? null).slice(0, 120)}`;
    return { name, object: JSON.parse(JSON.stringify(copy)) };
  };
  return [
    ...[{}, ...valid].map(caseOf),
    ...invalid.map((entry) => {
      const [change, refused] = Array.isArray(entry) ? entry : [entry, Object.keys(entry)[0]];
      return { ...caseOf(change), refused };
    }),
  ];
}

/** One change for each value of a field. */
export const values = (path: string, ...all: unknown[]): Change[] => all.map((value) => ({ [path]: value }));

export const selector = {
  matchLabels: { app: 'shop' },
  matchExpressions: [
    { key: 'example.com/tier', operator: 'In', values: ['web'] },
    { key: 'old', operator: 'DoesNotExist' },
  ],
};
