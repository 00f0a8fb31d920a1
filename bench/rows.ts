import type { Measurement } from './measure';
import { nameOf, sizeOf, type Timing } from './run-timings';

/** A line of the final table. */
export interface Row {
  readonly name: string;
  readonly timings: readonly Timing[];
  /** Undefined for a figure that is only shown. */
  readonly target: string | undefined;
  judge(resultOf: (timing: Timing) => Measurement): { readonly measured: string; readonly isMet: boolean };
}

export function speedUp(ours: Timing, rival: Timing, atLeast?: number): Row {
  return {
    name: pairName(ours, rival),
    timings: [ours, rival],
    target: atLeast === undefined ? undefined : `at least ${atLeast}× as fast`,
    judge(resultOf) {
      const [a, b] = [resultOf(ours).seconds, resultOf(rival).seconds];
      return { measured: `${times(a, b)}: ${(b / a).toFixed(2)}× as fast`, isMet: b / a >= (atLeast ?? 0) };
    },
  };
}

export function timeRatio(subject: Timing, base: Timing, atMost?: number): Row {
  return {
    name: pairName(subject, base),
    timings: [subject, base],
    target: atMost === undefined ? undefined : `at most ${Number(atMost.toFixed(2))}× the time`,
    judge(resultOf) {
      const [a, b] = [resultOf(subject).seconds, resultOf(base).seconds];
      return { measured: `${times(a, b)}: ${(a / b).toFixed(2)}× the time`, isMet: a / b <= (atMost ?? Infinity) };
    },
  };
}

export function memory(subject: Timing, megabytes: number): Row {
  return {
    name: `${nameOf(subject)}, peak memory`,
    timings: [subject],
    target: `under ${megabytes.toLocaleString('en-US')} MB`,
    judge(resultOf) {
      const peak = resultOf(subject).megabytes;
      return { measured: `${Math.round(peak)} MB`, isMet: peak < megabytes };
    },
  };
}

function pairName(a: Timing, b: Timing): string {
  return `${nameOf(a)}, against ${a.contender === b.contender ? sizeOf(b) : b.contender.name}`;
}

function times(a: number, b: number): string {
  return `${a.toFixed(2)} s against ${b.toFixed(2)} s`;
}
