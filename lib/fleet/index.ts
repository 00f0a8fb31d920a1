import type { CheckOptions, CheckResult, SynthOptions, SynthResult } from './summary';

/** Renders the project's fleet into `dist/`. Throws a `FleetError`, with `dist/` as it was, on a fault or a refusal. */
export async function synth(options: SynthOptions = {}): Promise<SynthResult> {
  return (require('./synth') as typeof import('./synth')).synth(options);
}

/** Says whether `dist/` is what a synth would write, and with `base` runs the deletion guard. It writes nothing. */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  return (require('./check') as typeof import('./check')).check(options);
}
