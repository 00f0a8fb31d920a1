import { unescape as unescapeUrl } from 'node:querystring';
import { z } from 'zod';
import type { Verification, VerifyContext } from '../../../config/verify';
import { formatDuration, parseDuration } from '../../../core/duration';
import { FleetError, fail } from '../../../core/errors';
import { count, escapeRegExp } from '../../../core/text';
import { formatTimestamp } from '../../../core/time';
import { HttpClient, type HttpResponse } from '../../../oci/http';
import { hideTexts } from '../../../secrets/redact';
import type { PrometheusOptions } from './prometheus-options';

const sample = z.tuple([z.number(), z.string()]);
const answerSchema = z.object({
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
  data: z.object({ resultType: z.string(), result: z.unknown() }).nullish(),
});
const vectorSchema = z.array(z.object({ metric: z.record(z.string(), z.string()).default({}), value: sample }));

interface Series {
  readonly labels: Readonly<Record<string, string>>;
  readonly value: number;
}

const QUERY_SHOWN = 120;
const UNIT_SECONDS = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000 };

/** Runs one instant query. Only numbers from a whole answer can pass or fail. */
export async function askPrometheus(options: PrometheusOptions, context: VerifyContext): Promise<Verification> {
  const query = typeof options.query === 'string' ? options.query : options.query({ ...context, oneOf });
  const secrets = [options.token?.trim() ?? '', ...Object.values(options.headers ?? {})];
  const line = hideTexts(query, secrets).replace(/\s+/g, ' ').trim();
  const subject = line.length > QUERY_SHOWN ? `${line.slice(0, QUERY_SHOWN)}…` : line;

  const delayMs = options.delay === undefined ? longestRangeMs(query) : Number(parseDuration(options.delay));
  const due = new Date(context.since.getTime() + delayMs);
  if (delayMs > 0 && due > context.now) {
    const message = `${subject} needs ${formatDuration(delayMs)} of data on ${context.release}, until ${formatTimestamp(due)}`;
    return { passed: undefined, message };
  }
  try {
    const { passed, message } = compare(seriesIn(await send(options, query, context, secrets)), options);
    return { passed, message: `${subject} ${hideTexts(message, secrets)}` };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    return {
      passed: undefined,
      message: `${subject} got no answer: ${hideTexts(`${thrown.problems[0]?.message}`, secrets)}`,
    };
  }
}

/** JSON's escapes are also those of PromQL's strings. */
function oneOf(texts: readonly string[]): string {
  return JSON.stringify([...new Set(texts)].map(escapeRegExp).join('|'));
}

/** How far back a query looks. Until that time has passed, it also measures the release before. */
function longestRangeMs(query: string): number {
  const code = query.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|#.*/g, '');
  const ranges = [...code.matchAll(/\[([^\]:]*)/g)].map(([, range = '']) =>
    [...range.matchAll(/([\d.]+)(ms|[smhdwy])?/g)].reduce(
      (sum, [, amount, unit = 's']) => sum + Number(amount) * UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS],
      0,
    ),
  );
  return Math.max(0, ...ranges) * 1000;
}

/** Adds the credentials in the address to `secrets`. */
async function send(
  options: PrometheusOptions,
  query: string,
  { signal, caFile }: VerifyContext,
  secrets: string[],
): Promise<HttpResponse> {
  const address = options.url?.trim() ?? '';
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) fail('its url is not an http:// or https:// address');
  const url = new URL(address);
  const login = url.username && Buffer.from(unescapeUrl(`${url.username}:${url.password}`)).toString('base64');
  secrets.push(login, unescapeUrl(url.password), ...url.searchParams.values());
  Object.assign(url, { username: '', password: '', pathname: `${url.pathname.replace(/\/+$/, '')}/api/v1/query` });
  const token = options.token?.trim();
  const authorization = token ? `Bearer ${token}` : login && `Basic ${login}`;

  const client = new HttpClient({ caFile });
  signal.addEventListener('abort', () => client.close());
  const headers = { ...options.headers, 'content-type': 'application/x-www-form-urlencoded' };
  const body = Buffer.from(new URLSearchParams({ query }).toString());
  try {
    // Any header may be a credential, so no redirect may take the request to another origin.
    return await client.send({ method: 'POST', url, headers, body }, { origin: url.origin, authorization, body: true });
  } finally {
    client.close();
  }
}

function seriesIn({ url, status, body }: HttpResponse): Series[] {
  const { error, warnings, data } = answerSchema.safeParse(parseJson(body)).data ?? {};
  if (error || status !== 200) fail(`${url.host} answered with HTTP ${status}${error ? `: ${error}` : ''}`);
  if (!data) fail(`${url.host} did not answer as Prometheus does`);
  // This is how Thanos and Mimir say that some stores did not answer.
  if (warnings?.length) fail(`the result may be partial: ${warnings[0]}`);
  const vector = data.resultType === 'scalar' ? [{ value: data.result }] : data.result;
  const parsed = data.resultType === 'string' ? undefined : vectorSchema.safeParse(vector).data;
  if (parsed === undefined)
    fail(`its result is a ${data.resultType}, and not a number or an instant vector of numbers`);
  return parsed.map(({ metric, value }) => ({ labels: metric, value: Number(value[1].replace('Inf', 'Infinity')) }));
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function compare(all: readonly Series[], { min, max }: PrometheusOptions): Required<Verification> {
  // NaN is what a ratio gives where there was no traffic.
  const series = all.filter(({ value }) => !Number.isNaN(value));
  if (series.length === 0) return { passed: undefined, message: 'has no data' };
  const excess = ({ value }: Series): number =>
    Math.max(min === undefined ? -Infinity : min - value, max === undefined ? -Infinity : value - max);
  const worst = series.reduce((a, b) => (excess(b) > excess(a) ? b : a));
  const labels = Object.entries(worst.labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  const which =
    series.length > 1 ? ` for {${labels.join(',')}}, the worst of ${count(series.length, 'series', 'series')}` : '';
  const bounds = [min !== undefined && `min ${min}`, max !== undefined && `max ${max}`].filter(Boolean).join(', ');
  return { passed: excess(worst) <= 0, message: `is ${Number(worst.value.toPrecision(6))} (${bounds})${which}` };
}
