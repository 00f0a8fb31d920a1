import { ApiObject } from 'cdk8s';
import { z } from 'zod';
import { editorSchemas } from '../../lib/project/editor-schemas';
import { echoTemplate, failureOf, filesOf, fleetOf, problemsOf } from '../build-fleet';

const TOKEN = 'walrus-9271';
const MARK = { secret: true };
const text = () => z.string().meta(MARK);
const login = () => z.object({ password: z.string(), user: z.string().optional() }).meta(MARK);
const LOGIN = { password: TOKEN };

function fleetWith(schema, value, props = {}) {
  const template = echoTemplate({ values: z.object({ it: schema, open: z.string().default('shown') }), ...props });
  return fleetOf(template, [template.instance('a', { values: { it: value } })]);
}

test.each([
  ['optional, nullable, default', () => text().optional().nullable().default('x'), TOKEN],
  ['catch, readonly, brand', () => text().catch('x').readonly().brand('b'), TOKEN],
  ['a check after it', () => text().min(2).trim().refine(Boolean), TOKEN],
  ['other metadata after it', () => text().describe('d').meta({ title: 't' }), TOKEN],
  ['the start of a pipe', () => text().pipe(z.string().min(1)), TOKEN],
  ['the end of a pipe', () => z.string().pipe(text()), TOKEN],
  ['preprocess', () => z.preprocess(String, text()), TOKEN],
  ['a transform', () => text().transform((one) => ({ header: `Bearer ${one}` })), TOKEN],
  ['a codec', () => z.codec(text(), z.array(z.string()), { decode: (one) => [one], encode: String }), TOKEN],
  ['a union', () => z.union([z.number(), text()]), TOKEN],
  ['lazy', () => z.lazy(text), TOKEN],
  ['a list', () => text().array(), [TOKEN]],
  ['a tuple', () => z.tuple([z.number()], text()), [1, TOKEN]],
  ['a record', () => z.record(z.string(), text()), LOGIN],
  ["a record's keys", () => z.record(text(), z.number()), { [TOKEN]: 1 }],
  ['catchall', () => z.object({}).catchall(text()), LOGIN],
  ['extend', () => login().extend({ port: z.number().optional() }), LOGIN],
  ['partial and required', () => login().partial().required({ password: true }), LOGIN],
  ['pick', () => login().pick({ password: true }), LOGIN],
  ['omit', () => login().omit({ user: true }), LOGIN],
  ['strict', () => login().strict(), LOGIN],
  ['merge', () => z.object({}).merge(login()), LOGIN],
  ['a spread shape', () => z.object({ ...login().shape }), LOGIN],
  ['an intersection', () => z.object({}).and(z.object({ password: text() })), LOGIN],
  ['a transform of its object', () => z.object({ password: text() }).transform((one) => `u:${one.password}`), LOGIN],
])('the mark survives %s', (_, schema, value) => {
  const problems = problemsOf(fleetWith(schema(), value));
  expect(problems[0].message).toMatch(/^the secret values\.it.* would be readable in dist\/$/);
  expect(JSON.stringify(problems)).not.toContain('walrus');
  const header = filesOf(fleetWith(schema(), value, { render() {} }))['one/echo/a'].text;
  expect(header).not.toContain('walrus');
  expect(header).toContain('shown');
});

test.each([
  ['hidden', z.string().default(TOKEN).meta({ hidden: true })],
  ['the end of a pipe', z.string().default(TOKEN).pipe(text())],
  ['extend', login().extend({ more: z.string().default(TOKEN) })],
  ['a map that holds it', z.object({ password: text() }).default(LOGIN)],
])('the schemas for editors hold no marked default: %s', (_, it) => {
  const template = echoTemplate({ values: z.object({ it, open: z.string().default('shown') }) });
  const json = JSON.stringify([...editorSchemas([{ template, pinned: new Map() }] as never)]);
  expect(json).toContain('shown');
  expect(json).not.toMatch(/walrus|"hidden":true|"secret":true/);
});

test('marking a schema leaves the one that it was made from unmarked', () => {
  const plain = z.object({ password: z.string() });
  plain.meta(MARK);
  expect(filesOf(fleetWith(plain.extend({}), LOGIN))['one/echo/a'].text).toContain(`#     password: "${TOKEN}"`);
});

test('what a transform makes of the unmarked values stays usable', () => {
  const schema = z
    .object({ host: z.string(), password: text() })
    .transform(({ host, password }) => ({ address: `${host}:5432`, url: `${password}@${host}` }));
  const render = (scope, { values }) => {
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { address: values.it.address } });
  };
  const file = filesOf(fleetWith(schema, { host: 'db', ...LOGIN }, { render }))['one/echo/a'].text;
  expect(file).toContain('address: db:5432');
  expect(file).not.toContain('walrus');
});

describe.each(['secret', 'hidden'])('no message quotes a part of a %s value', (mark) => {
  const marked = (schema) => schema.meta({ [mark]: true });
  const hex = (one: string) => Buffer.from(one).toString('hex');
  const throwing = (say) => (one) => {
    throw new Error(say(one));
  };
  const refusing = (say, test = () => false) => z.string().refine(test, { error: ({ input }) => say(input) });
  const inRender = (use) => ({ render: (_scope, { values }) => use(values.it) });

  test.each([
    ['a refinement', refusing((one) => `bad start ${one.slice(0, 3)}`), TOKEN, {}],
    ['a refinement of this value alone', refusing(hex, (one) => one !== TOKEN), TOKEN, {}],
    ['a transform that throws', z.string().transform((one) => JSON.parse(one)), TOKEN, {}],
    ['a wrong type', z.number(), TOKEN, {}],
    ['a choice', z.enum(['a', 'b']), TOKEN, {}],
    ['a wrong key', z.record(z.string(), z.number()), { [TOKEN]: 'x' }, {}],
    ['an unknown key', z.object({}), { [TOKEN]: 'x' }, {}],
    ["JSON's parser in render", z.string(), TOKEN, inRender(JSON.parse)],
    ['a few characters in render', z.string(), TOKEN, inRender(throwing((one) => `ends in ${one.slice(-3)}`))],
    ['an encoding in render', z.string(), TOKEN, inRender(throwing(hex))],
    ['the namespace', z.string(), TOKEN, { namespace: ({ values }) => `${values.it}!` }],
  ])('%s', (_, schema, value, props) => {
    const { message } = failureOf(fleetWith(marked(schema), value, props));
    expect(message.replace(/\n {2}at .*/g, '')).not.toMatch(/wal|rus|271|77616c/);
  });
});

test.each([
  ['the number of a line is shown', (lines) => lines.findIndex((line) => !line.startsWith('ok')) + 1, '3'],
  ['a digit of the value is not', (lines) => lines[2].at(-1), '<secret>'],
])('in a message about a text of several lines, %s', (_, say, shown) => {
  const schema = text().refine(() => false, { error: ({ input }) => `found ${say(String(input).split('\n'))} here` });
  expect(failureOf(fleetWith(schema, 'ok-a\nok-b\nwalrus2\nok-c')).message).toContain(`found ${shown} here`);
});
