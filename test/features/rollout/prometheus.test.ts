import { once } from 'node:events';
import http from 'node:http';
import { prometheus } from '../../../lib';
import { redact } from '../../../lib/secrets/redact';

let reply: { status?: number; body?: unknown; headers?: Record<string, string> };
let requests: { url: string; query: string; headers: http.IncomingHttpHeaders }[];
const [server, other] = [0, 1].map(() =>
  http.createServer(async (request, response) => {
    const query = new URLSearchParams((await request.toArray()).join('')).get('query');
    requests.push({ url: request.url, query, headers: request.headers });
    response.writeHead(reply.status ?? 200, reply.headers).end(JSON.stringify(reply.body));
  }),
);
const hostOf = (one: http.Server) => `127.0.0.1:${(one.address() as { port: number }).port}`;
beforeAll(() => Promise.all([server, other].map((one) => once(one.listen(0, '127.0.0.1'), 'listening'))));
afterAll(() => Promise.all([server, other].map((one) => once(one.close(), 'close'))));
beforeEach(() => {
  requests = [];
});

const vector = (...values: string[]) => ({
  data: { resultType: 'vector', result: values.map((value, n) => ({ metric: { n: `${n}` }, value: [1, value] })) },
});

function ask(options: object, minutes = 60) {
  const context = { release: 'v2', since: new Date(0), now: new Date(minutes * 60_000) };
  const verifier = prometheus({ url: `http://${hostOf(server)}`, query: 'errors', max: 0.01, ...options });
  return verifier({ ...context, signal: new AbortController().signal } as never);
}

test.each([
  [{ body: vector('0.01') }, true, 'errors is 0.01 (max 0.01)'],
  [{ body: vector('0', '0.5', '0.2') }, false, 'is 0.5 (max 0.01) for {n="1"}, the worst of 3 series'],
  [{ body: vector('+Inf') }, false, 'is Infinity'],
  [{ body: vector('NaN', '0') }, true, 'is 0 '],
  [{ body: { data: { resultType: 'scalar', result: [1, '2'] } } }, false, 'is 2 '],
  [{ body: vector() }, undefined, 'has no data'],
  [{ body: vector('NaN') }, undefined, 'has no data'],
  [{ body: { ...vector('0'), warnings: ['a store is down'] } }, undefined, 'may be partial: a store is down'],
  [{ body: { data: { resultType: 'matrix', result: [{ values: [] }] } } }, undefined, 'its result is a matrix'],
  [{ body: '<html>' }, undefined, 'did not answer as Prometheus does'],
  [{ status: 503, body: vector('9') }, undefined, 'HTTP 503'],
  [{ status: 400, body: { error: 'parse error' } }, undefined, 'HTTP 400: parse error'],
])('the reply %j gives %s', async (given, passed, message) => {
  reply = given;
  expect(await ask({})).toEqual({ passed, message: expect.stringContaining(message) });
});

test('a minimum fails what is below it', async () => {
  reply = { body: vector('1', '0.9') };
  expect(await ask({ min: 0.99, max: undefined })).toMatchObject({ passed: false });
  expect(await ask({ min: 0.9, max: undefined })).toMatchObject({ passed: true });
});

test('a query arrives as it was written, and so do the texts in it', async () => {
  reply = { body: vector('0') };
  const query = ({ oneOf }) => `a{b="&time=1+%20#ü", c=~${oneOf(['x.y', 'x.y', '"} or z{'])}}`;
  await ask({ url: `http://${hostOf(server)}/prom/`, query });
  expect(requests).toMatchObject([
    { url: '/prom/api/v1/query', query: String.raw`a{b="&time=1+%20#ü", c=~"x\\.y|\"\\} or z\\{"}` },
  ]);
});

test('a query is not asked while its range reaches back to the release before', async () => {
  reply = { body: vector('9') };
  const query = 'rate(a{b=~"[9d]"}[5m]) / max_over_time(c[1h30m:1m])';
  expect(await ask({ query }, 89)).toEqual({
    passed: undefined,
    message: expect.stringContaining('needs 1h30m of data'),
  });
  expect(requests).toEqual([]);
  expect(await ask({ query }, 90)).toMatchObject({ passed: false });
  expect(await ask({ query, delay: '1m' }, 1)).toMatchObject({ passed: false });
});

test('credentials reach the server, and neither a message nor another origin', async () => {
  reply = { status: 401, body: { error: 'not sesame-1, tenant-7 or p@ssword' } };
  const secret = {
    token: 'sesame-1\n',
    headers: { 'X-Key': 'tenant-7' },
    url: `http://me:p%40ssword@${hostOf(server)}`,
  };
  expect(JSON.stringify(await ask(secret))).not.toMatch(/sesame|tenant-7|ssword/);
  await ask({ url: secret.url });
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([
    'Bearer sesame-1',
    `Basic ${btoa('me:p@ssword')}`,
  ]);
  reply = { status: 307, headers: { location: `http://${hostOf(other)}/` } };
  expect(await ask(secret)).toMatchObject({ passed: undefined });
  expect(requests).toHaveLength(3);
  expect(await ask({ url: undefined })).toEqual({
    passed: undefined,
    message: expect.stringContaining('its url is not'),
  });
});

test("a function's message loses what looks like a credential", () => {
  process.env.SMOKE_TOKEN = 'hunter-22';
  const text = redact('GET https://me:pw@host/a?key=k1 with\nBearer abcdefgh1 and hunter-22');
  delete process.env.SMOKE_TOKEN;
  expect(text).not.toMatch(/pw@|k1|abcdefgh|hunter|\n/);
  expect(text).toContain('@host/a?');
});

test.each([
  [{ max: undefined }, 'Give a number for one or both'],
  [{ max: '1%' }, 'the max "1%"'],
  [{ min: 2 }, 'no greater than'],
  [{ querry: 'a' }, 'Did you mean "query"'],
  [{ delay: 5 }, 'the delay 5'],
])('the settings %j are refused', (options, message) => {
  expect(() => ask(options)).toThrow(message);
});
