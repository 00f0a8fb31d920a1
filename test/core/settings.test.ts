import { z } from 'zod';
import { Field, Problems } from '../../lib/core/field';
import type { Problem } from '../../lib/core/problem';
import {
  checkedBy,
  checkSettings,
  duration,
  explained,
  listOf,
  rule,
  settings,
  settingsOf,
  takes,
} from '../../lib/core/settings';
import { labelsSchema, nameSchema } from '../../lib/kubernetes/settings';

function report(schema: z.ZodType, value: unknown): string[] {
  const problems: Problem[] = [];
  checkSettings(schema, value, Field.into(problems));
  return problems.map(({ field = '', message, hint }) => `${field}: ${message}. ${hint}`);
}

describe('a field', () => {
  test('gives a problem its path, file, line and instance', () => {
    const problems = new Problems('/fleet');
    const field = problems.about({ locate: (path = []) => ({ file: '/fleet/a.yaml', line: path.length }) }, 'a/b/c');
    field.at('ports').at(0).warn('odd', 'Look.');
    expect(field.isValid).toBe(true);
    field.at('name').error('bad', 'Fix.');
    expect(field.isValid).toBe(false);
    const place = { file: 'a.yaml', instance: 'a/b/c' };
    expect(problems.list).toEqual([
      { severity: 'warning', ...place, line: 2, field: 'ports[0]', message: 'odd', hint: 'Look.' },
      { severity: 'error', ...place, line: 1, field: 'name', message: 'bad', hint: 'Fix.' },
    ]);
  });

  test('shares its context with those below it', () => {
    expect(Field.root(() => {}, { minor: 33 }).atPath(['a', 1]).context.minor).toBe(33);
  });
});

describe('checkSettings', () => {
  test('reports all problems at once, each with a hint', () => {
    const schema = settings({ on: z.boolean(), mode: z.enum(['keep', 'prune']), waits: listOf(duration("'4h'")) });
    expect(report(schema, { on: 'yes', mode: 'prun', waits: ['1h', 'soon'], mod: 1 })).toEqual([
      'mod: there is no such setting. Did you mean "mode"?',
      'on: expected true or false, found "yes". Give true or false.',
      'mode: "prun" is not one of keep, prune. Did you mean "prune"?',
      `waits[1]: expected a duration such as '4h', found "soon". Give a duration such as '4h'.`,
    ]);
  });

  test.each([[new Map()], [Promise.resolve({})], [new Date(0)], [[]], [null]])(
    'does not take %p for a map',
    (value) => {
      expect(report(settings({ on: z.boolean().optional() }), value)).toEqual([
        expect.stringMatching(/expected a map/),
      ]);
    },
  );

  test('quotes nothing where a schema has its own words', () => {
    const hidden = explained((_value, field) => field.error('this is no address', 'Give one.'));
    const url = z
      .string(hidden)
      .check(rule((text, field) => text.includes('@') && field.error('no logins', 'Drop it.')));
    expect(report(listOf(url), [['secret'], 'me:secret@host'])).toEqual([
      '[0]: this is no address. Give one.',
      '[1]: no logins. Drop it.',
    ]);
  });

  test('reports within the option of a union that was meant, or else on the union', () => {
    const schema = z.union([z.literal(false), settings({ a: z.string() }), settings({ b: z.string() })], 'a or b');
    expect(report(schema, { b: 1 })).toEqual(['b: expected a string, found 1. Give a string.']);
    expect(report(schema, { c: 1 })).toEqual([': expected a or b, found {"c":1}. Give a or b.']);
    expect(report(schema, 3)).toEqual([': expected a or b, found 3. Give a or b.']);
  });

  test('names a misspelt key before the setting that it leaves missing', () => {
    expect(report(settings({ name: nameSchema }), { nmae: 'a' })).toEqual([
      'nmae: there is no such setting. Did you mean "name"?',
      expect.stringMatching(/^name: this setting is missing\. Use at most 63/),
    ]);
  });

  test.each([3, null, 'A'.repeat(64), 'a'.repeat(64), 'a_b'])('reports the name %p once', (name) => {
    expect(report(settings({ name: nameSchema }), { name })).toEqual([expect.stringMatching(/not a valid name/)]);
  });

  test('sees a label named __proto__', () => {
    expect(report(labelsSchema, JSON.parse('{"__proto__":"a"}'))).toEqual([expect.stringMatching(/not a valid key/)]);
  });
});

test('a schema does not compile unless it agrees with its interface', () => {
  const tied = settingsOf<{ readonly mode?: 'a' | 'b' }>();
  const mode = z.enum(['a', 'b']).optional();
  expect(report(tied({ mode }), {})).toEqual([]);
  // @ts-expect-error A key is missing.
  tied({});
  // @ts-expect-error The interface has no such key.
  tied({ mode, other: mode });
  // @ts-expect-error The schema takes less.
  tied({ mode: z.enum(['a']).optional() });
  // @ts-expect-error The schema takes more.
  tied({ mode: z.string().optional() });
  // @ts-expect-error The setting is optional.
  tied({ mode: z.enum(['a', 'b']) });
});

test('a schema in plain code takes the same values with and without zod, and gives its JSON Schema', () => {
  const check = (value, field) => value === 1 || field.at('a').error('it is not 1', 'Give 1.');
  const one = checkedBy(check, { type: 'number' });
  for (const schema of [one, one.optional()]) {
    expect([1, 2, null].map((value) => takes(schema, value))).toEqual([true, false, false]);
  }
  expect(report(settings({ one }), { one: 2 })).toEqual(['one.a: it is not 1. Give 1.']);
  expect(z.toJSONSchema(one, { unrepresentable: 'any' })).toMatchObject({ type: 'number' });
});
