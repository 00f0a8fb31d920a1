import assert from 'node:assert/strict';
import { type Contender, readSource } from '../contender';
import { fleetFromCsv } from './fleet';
import { editSource, fleetCommand, runUntimed, TEMPLATE } from './project';
import { createRepository, git, importCommits } from './repository';

/** The image's tag and the default log level in each commit. The last are those that every contender must give. */
const VERSIONS = [
  ['1.1.0', 'trace'],
  ['1.2.0', 'trace'],
  ['1.2.0', 'debug'],
  ['1.3.0', 'debug'],
  ['1.3.0', 'warn'],
  ['1.4.2', 'warn'],
  ['1.4.2', 'info'],
] as const;

/** `history` with no id. The first commit adds every instance, and six more change the objects or the values of all. */
export const historyOfFleet: Contender = {
  name: 'history',
  processes: 1,
  keeps: ['dist'],
  prepare(folder, workload) {
    fleetFromCsv.prepare(folder, workload);
    editSource(folder, TEMPLATE, 'queue: z.string(),', "$& logLevel: z.string().default('info'),");
    editSource(folder, TEMPLATE, "LOG_LEVEL: 'info'", 'LOG_LEVEL: values.logLevel');
    runUntimed(folder, fleetCommand('synth'));
    const files = workload
      .flatMap((cluster) => cluster.workers.map(({ name }) => `dist/${cluster.name}/worker/${name}.yaml`))
      .map((file) => [file, readSource(folder, file)] as const);
    createRepository(folder);
    // The earlier versions are made by replacing text, since seven synths and commits would take a minute.
    const commits = VERSIONS.map(([tag, level]) =>
      files.map(([file, text]) => [file, text.replace(':1.4.2', `:${tag}`).replace(/\binfo\b/g, level)] as const),
    );
    importCommits(folder, commits);
    // A clone has its objects in a pack, with the deltas that git itself picks.
    git(folder, 'repack', '-adfq');
    return [{ ...fleetCommand('history'), stdoutFile: 'history.txt' }];
  },
  verify(folder, workload) {
    const printed = readSource(folder, 'history.txt');
    const instances = workload.flatMap(({ workers }) => workers).length.toLocaleString('en-US');
    const timesOf = (text: string): number => printed.split(text).length - 1;
    const found = [`added ${instances} instances`, `changed ${instances} instances`, 'only its objects', '" → "'];
    assert.deepEqual(found.map(timesOf), [1, 6, 3, 3], `the history misses a change:\n${printed}`);
  },
};
