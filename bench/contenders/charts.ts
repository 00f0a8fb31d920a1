import fs from 'node:fs';
import path from 'node:path';
import { type Contender, toolPath } from '../contender';
import { fleetFromCsv } from './fleet';
import { CHART } from './helm';
import { TEMPLATE } from './project';

/** A synth with an empty cache, in which every instance is a Helm release with values of its own. */
export const fleetOfCharts: Contender = {
  name: 'charts',
  processes: 1,
  prepare(folder, workload) {
    const commands = fleetFromCsv.prepare(folder, workload);
    fs.cpSync(path.join(__dirname, '../chart-template.ts'), path.join(folder, TEMPLATE));
    fs.cpSync(CHART, path.join(folder, TEMPLATE, '../chart'), { recursive: true });
    const env = { PATH: [path.dirname(toolPath('helm')), process.env.PATH].join(path.delimiter) };
    return commands.map((command) => ({ ...command, env }));
  },
};
