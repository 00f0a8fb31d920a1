import * as path from 'node:path';
import { DURATION_RULE, parseDuration } from '../../core/duration';
import { fail } from '../../core/errors';
import { quote, suggest } from '../../core/text';
import { approvalsIn, givenGrants } from '../../gate/approvals';
import type { ReconcileOptions, ReconcileStep } from './model';
import type { StepOptions } from './steps';

const STEPS: readonly ReconcileStep[] = ['expire', 'discover', 'promote', 'publish', 'record'];
const DAY_MS = 86_400_000;

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Settings {
  readonly skip: readonly ReconcileStep[];
  readonly intervalMs: number;
  readonly timeoutMs: number;
  readonly address: Address | undefined;
  readonly forSteps: StepOptions;
}

/** Checks the options before any work starts, since a loop would otherwise retry a typo for ever. */
export function settingsOf(options: ReconcileOptions): Settings {
  const { watch, skip = [], interval, timeout = '10m', listen, sign, key, caFile } = options;
  for (const step of skip) {
    if (!STEPS.includes(step)) fail(`there is no step ${quote(step)} to skip`, { hint: suggest(step, STEPS) });
  }
  if (!watch && (interval ?? listen) !== undefined) {
    fail(`${listen === undefined ? '--interval' : '--listen'} is only for --watch`, { hint: 'Add --watch.' });
  }
  if (watch && process.env.FLEET_NOW)
    fail('FLEET_NOW stops the clock, so no deadline would come', { hint: 'Unset it.' });
  if (key !== undefined && !sign) fail('a key is given, and nothing is to be signed', { hint: 'Add --sign.' });
  givenGrants(options);
  return {
    skip,
    intervalMs: durationOf('--interval', interval ?? '1m'),
    timeoutMs: durationOf('--timeout', timeout),
    address: listen === undefined ? undefined : addressOf(listen),
    forSteps: { approvals: approvalsIn(options), sign, key: key && keyOf(key), caFile: caFile && path.resolve(caFile) },
  };
}

function durationOf(flag: string, text: string): number {
  const ms = parseDuration(text) ?? fail(`${flag} was given ${quote(text)}`, { hint: DURATION_RULE });
  return ms > 0 && ms <= DAY_MS ? ms : fail(`${flag} was given ${quote(text)}`, { hint: 'Give from 1s to 1d.' });
}

function addressOf(text: string): Address {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+))?:)?(\d{1,5})$/i.exec(text) ?? [];
  if (port !== undefined && Number(port) < 65_536)
    return { host: bracketed ?? plain ?? '127.0.0.1', port: Number(port) };
  return fail(`--listen was given ${quote(text)}`, { hint: 'Give a port such as 9090, or a host too: 0.0.0.0:9090.' });
}

/** The steps run in another folder. A KMS address is no path. */
function keyOf(key: string): string {
  return /^[a-z][\w+-]+:/i.test(key) ? key : path.resolve(key);
}
