import os from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import type { Measurement } from './measure';
import { nameOf, runTimings } from './run-timings';
import { createScenarios } from './scenarios';

interface Options {
  readonly size?: number;
  readonly runs: number;
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

function printTable(head: readonly string[], rows: readonly (readonly string[])[]): void {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  console.log(['', line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n'));
}

function cell(value: number, digits: number): string {
  return Number.isNaN(value) ? '' : value.toFixed(digits);
}

async function bench(names: readonly string[], { size, runs }: Options): Promise<void> {
  const scenarios = createScenarios(size);
  const known = Object.keys(scenarios);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`there is no scenario "${unknown}". There are: ${known.join(', ')}`);
  const rows = Object.entries(scenarios).flatMap(([name, its]) => (!names.length || names.includes(name) ? its : []));

  const load = os.loadavg()[0]?.toFixed(1);
  console.log(`${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, load ${load}, Node ${process.version}`);
  const timings = rows.flatMap((row) => row.timings);
  const results = await runTimings(timings, runs);
  console.log('All gave the expected objects.');
  printTable(
    ['Contender, instances on clusters', 'Seconds', 'CPU seconds', 'Peak MB'],
    [...results].map(([name, it]) => [name, cell(it.seconds, 2), cell(it.cpuSeconds, 2), cell(it.megabytes, 0)]),
  );

  const lines = rows.map(({ name, target, judge }) => {
    const { measured, isMet } = judge((timing) => results.get(nameOf(timing)) as Measurement);
    if (target === undefined) return [name, measured, 'none', ''];
    if (size !== undefined) return [name, measured, target, 'not judged'];
    if (!isMet) process.exitCode = 2;
    return [name, measured, target, isMet ? 'met' : '**missed**'];
  });
  printTable(['Work, instances on clusters', 'Measured', 'Target', 'Result'], lines);
}

new Command('npm run bench --')
  .argument('[names...]', 'run only these scenarios')
  .option('--size <instances>', 'instead of 10,000; no target is judged', parseCount)
  .option('--runs <count>', 'how often each contender is timed, but for the slow ones', parseCount, 3)
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
