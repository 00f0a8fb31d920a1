import assert from 'node:assert/strict';
import { type Contender, readSource } from '../contender';
import { fleetFromCsv } from './fleet';
import { editSource, fleetCommand, runUntimed, TEMPLATE } from './project';
import { commitAll, createRepository, git } from './repository';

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
    createRepository(folder);
    editSource(folder, TEMPLATE, 'queue: z.string(),', "$& logLevel: z.string().default('info'),");
    editSource(folder, TEMPLATE, "LOG_LEVEL: 'info'", 'LOG_LEVEL: values.logLevel');
    VERSIONS.forEach(([tag, level], index) => {
      const [oldTag, oldLevel] = VERSIONS.at(index - 1) ?? [];
      editSource(folder, TEMPLATE, `worker:${oldTag}`, `worker:${tag}`);
      editSource(folder, TEMPLATE, `default('${oldLevel}')`, `default('${level}')`);
      runUntimed(folder, fleetCommand('synth'));
      commitAll(folder, `Run ${tag} at the level ${level}`);
    });
    // A clone has its objects in a pack.
    git(folder, 'repack', '-adq');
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
