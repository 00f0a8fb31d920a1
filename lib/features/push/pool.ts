import { FleetError, messageOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import type { CommandOptions } from '../../project/options';

export interface Pool extends Pick<CommandOptions, 'onProgress'> {
  readonly concurrency: number;
}

/**
 * Works on a few items at a time. After a failure it starts no more and waits for the rest, so that nothing is still
 * under way when it throws. The error opens with `aftermath`, and holds the problems of every failure.
 */
export async function inPool<Item>(
  { concurrency, onProgress }: Pool,
  task: string,
  items: readonly Item[],
  work: (item: Item) => Promise<void>,
  aftermath: () => Problem,
): Promise<void> {
  const failures: unknown[] = [];
  let next = 0;
  let done = 0;
  async function worker(): Promise<void> {
    while (next < items.length && failures.length === 0) {
      try {
        await work(items[next++] as Item);
        onProgress?.({ task, done: ++done, total: items.length });
      } catch (thrown) {
        failures.push(thrown);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, worker));
  if (failures.length === 0) return;
  const problems = failures.flatMap((thrown) =>
    FleetError.isFleetError(thrown) ? thrown.problems : [error(messageOf(thrown))],
  );
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  const refused = failures.every((thrown) => FleetError.isFleetError(thrown) && thrown.refused);
  throw new FleetError([aftermath(), ...distinct.values()], { refused, cause: failures[0] });
}
