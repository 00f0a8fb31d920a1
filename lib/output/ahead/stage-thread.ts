// The script of the thread that `StageAhead` starts.
import { workerData } from 'node:worker_threads';
import { succeeds } from '../../core/files';
import { claim, type ThreadData } from '../../core/threads';
import { stageFiles } from '../stage-files';
import { type Batch, DONE, FAILED, type StageWork } from './stage-ahead';

const { work, port } = workerData as ThreadData<StageWork>;
port.on('message', ({ contents, state }: Batch) => {
  if (!claim(state, 0)) return;
  Atomics.store(state, 0, succeeds(() => stageFiles(work.folder, contents)) ? DONE : FAILED);
  Atomics.notify(state, 0);
});
