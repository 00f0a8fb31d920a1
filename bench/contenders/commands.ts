// The commands other than a first, full synth. All use the project with CSV lists.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { type Contender, readSource, writeSource } from '../contender';
import { workersOf } from '../equivalence';
import type { Workload } from '../workload';
import { fleetFromCsv } from './fleet';
import { editSource, fleetCommand, runUntimed, TEMPLATE } from './project';

const MAX_PLAN_LINES = 30;
const ONE_CLUSTER = 'cluster-0';

export const synthOfOneCluster: Contender = {
  name: 'synth --cluster',
  processes: 1,
  prepare(folder, workload) {
    fleetFromCsv.prepare(folder, workload);
    return [fleetCommand('synth', '--cluster', ONE_CLUSTER)];
  },
  expected: (cluster) => (cluster.name === ONE_CLUSTER ? workersOf(cluster) : ''),
};

export const unchangedCheck = withNothingChanged('check', 'check');
export const unchangedSynth = withNothingChanged('unchanged synth', 'synth');

/** `cdk8s-fleet plan`, after a synth and a new image in the template. */
export const planOfTemplateChange: Contender = {
  name: 'plan',
  processes: 1,
  keeps: ['dist'],
  prepare(folder, workload) {
    prepareOutput(folder, workload);
    editSource(folder, TEMPLATE, ':1.4.2', ':1.5.0');
    return [{ ...fleetCommand('plan'), stdoutFile: 'plan.txt' }];
  },
  verify(folder, workload) {
    const plan = readSource(folder, 'plan.txt');
    const instances = workload.flatMap((cluster) => cluster.workers).length.toLocaleString('en-US');
    assert(plan.includes('1.5.0') && plan.includes(`${instances} instance`), `the plan misses the change:\n${plan}`);
    assert(plan.trimEnd().split('\n').length <= MAX_PLAN_LINES, `the plan has over ${MAX_PLAN_LINES} lines:\n${plan}`);
  },
};

function withNothingChanged(name: string, command: string): Contender {
  return {
    name,
    processes: 1,
    keeps: ['dist'],
    prepare(folder, workload) {
      prepareOutput(folder, workload);
      writeSource(folder, 'stamps.txt', stampsOf(folder).join('\n'));
      return [fleetCommand(command)];
    },
    verify(folder) {
      const before = readSource(folder, 'stamps.txt').split('\n');
      const after = stampsOf(folder);
      const touched = before.find((stamp, index) => stamp !== after[index]) ?? after[before.length];
      assert(touched === undefined, `it touched ${touched}`);
    },
  };
}

/** The project with CSV lists, after a synth. */
export function prepareOutput(folder: string, workload: Workload): void {
  for (const command of fleetFromCsv.prepare(folder, workload)) runUntimed(folder, command);
}

/** The inode and the time of the last change of every file and folder in dist/. A folder's shows a temporary file. */
function stampsOf(folder: string): string[] {
  const dist = path.join(folder, 'dist');
  return ['', ...fs.readdirSync(dist, { recursive: true, encoding: 'utf8' }).sort()].map((file) => {
    const { ino, mtimeNs } = fs.statSync(path.join(dist, file), { bigint: true });
    return `dist/${file} (inode ${ino}, mtime ${mtimeNs})`;
  });
}
