import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { type Command, type Contender, readSource, toolPath, writeSource } from '../contender';
import { fleetFromCsv } from './fleet';
import { CHART } from './helm';
import { editSource, fleetCommand, runUntimed, TEMPLATE } from './project';

/** A synth with an empty cache, in which every instance is a Helm release with values of its own. */
export const fleetOfCharts: Contender = {
  name: 'charts',
  processes: 1,
  prepare(folder, workload) {
    const commands = fleetFromCsv.prepare(folder, workload);
    fs.cpSync(path.join(__dirname, '../chart-template.ts'), path.join(folder, TEMPLATE));
    fs.cpSync(CHART, path.join(folder, TEMPLATE, '../chart'), { recursive: true });
    return commands.map((command) => ({ ...command, env: withOnPath(path.dirname(toolPath('helm'))) }));
  },
};

/** `check` after a synth, with a secret value that each chart is given. Its helm notes each call. */
export const checkOfChartsWithSecret: Contender = {
  name: 'check of charts with a secret value',
  processes: 1,
  keeps: ['dist', '.fleet'],
  prepare(folder, workload) {
    const [synth] = fleetOfCharts.prepare(folder, workload);
    editSource(folder, TEMPLATE, 'queue: z.string(),', "$& token: z.string().default('t0k3n').meta({ secret: true }),");
    editSource(folder, TEMPLATE, 'cluster: cluster.name,', '$& token: values.token,');
    runUntimed(folder, synth as Command);
    writeSource(folder, 'calls.txt', '');
    writeSource(folder, 'spy/helm', `#!/bin/sh\necho "$1" >> calls.txt\nexec '${toolPath('helm')}' "$@"\n`);
    fs.chmodSync(path.join(folder, 'spy/helm'), 0o755);
    return [{ ...fleetCommand('check'), env: withOnPath(path.join(folder, 'spy')) }];
  },
  verify: (folder) => assert.doesNotMatch(readSource(folder, 'calls.txt'), /template/, 'helm rendered a chart again'),
};

function withOnPath(folder: string): Command['env'] {
  return { PATH: [folder, process.env.PATH].join(path.delimiter) };
}
