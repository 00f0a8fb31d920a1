// The commands that edit one instance, in a repository with CSV lists whose dist/ is committed.
import assert from 'node:assert/strict';
import type { Contender } from '../contender';
import { assertExpectedObjects } from '../equivalence';
import { type ClusterList, FIRST_WORKER, type WorkerEntry } from '../workload';
import { fleetCommand, runUntimed } from './project';
import { git, prepareCommitted } from './repository';

const { cluster: CLUSTER, ...LISTED } = FIRST_WORKER;
const ADDED = { name: 'added-worker', queue: 'added', replicas: 2 };

const add = ({ name, queue, replicas }: WorkerEntry): string[] => {
  return ['add', `${CLUSTER}/worker/${name}`, '--set', `queue=${queue}`, '--set', `replicas=${replicas}`];
};
const remove = ({ name }: WorkerEntry): string[] => ['remove', `${CLUSTER}/worker/${name}`];
const scale = (replicas: number): string[] => ['set', `${CLUSTER}/worker/${LISTED.name}`, `replicas=${replicas}`];

export const addOne = edit(add(ADDED), remove(ADDED), (workers) => [...workers, ADDED]);
export const setOne = edit(scale(7), scale(LISTED.replicas), (workers) => workers.with(0, { ...LISTED, replicas: 7 }));
export const removeOne = edit(remove(LISTED), add(LISTED), (workers) => workers.slice(1));

function edit(
  args: readonly string[],
  opposite: readonly string[],
  edited: (workers: ClusterList['workers']) => WorkerEntry[],
): Contender {
  const contender: Contender = {
    name: args[0] as string,
    processes: 1,
    keeps: ['dist', '.fleet'],
    prepare(folder, workload) {
      prepareCommitted(folder, workload);
      return [fleetCommand(...args)];
    },
    undo(folder, workload) {
      const changed = git(folder, 'status', '--porcelain', '--', 'dist');
      assert.match(changed, /^.. dist\/cluster-0\/worker\/[\w-]+\.yaml\n$/, `${args[0]} changed in dist/:\n${changed}`);
      const expected = workload.map((it) => (it.name === CLUSTER ? { ...it, workers: edited(it.workers) } : it));
      assertExpectedObjects(folder, expected, contender, true);
      runUntimed(folder, fleetCommand(...opposite));
    },
  };
  return contender;
}
