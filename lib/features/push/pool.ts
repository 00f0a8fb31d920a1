import pMap from 'p-map';
import { FleetError, messageOf } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import type { CommandOptions } from '../../project/options';

export interface Pool extends Pick<CommandOptions, 'onProgress'> {
  readonly concurrency: number;
}

/**
 * Works on a few items at a time. After a failure it starts no more and waits for the rest, so that nothing is still
 * under way when it throws. The error opens with `summary`, and holds the problems of every failure.
 */
export async function inPool<Item, Result>(
  { concurrency, onProgress }: Pool,
  task: string,
  items: readonly Item[],
  summary: () => Problem,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const failures: unknown[] = [];
  let done = 0;
  // p-map would reject at the first failure, without waiting for the others.
  const attempt = async (item: Item): Promise<Result[]> => {
    if (failures.length > 0) return [];
    try {
      const result = await work(item);
      onProgress?.({ task, done: ++done, total: items.length });
      return [result];
    } catch (thrown) {
      failures.push(thrown);
      return [];
    }
  };
  const results = await pMap(items, attempt, { concurrency: Math.min(concurrency, Number.MAX_SAFE_INTEGER) });
  if (failures.length === 0) return results.flat();

  const problems = failures.flatMap((thrown) =>
    FleetError.isFleetError(thrown) ? thrown.problems : [error(messageOf(thrown))],
  );
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  const refused = failures.every((thrown) => FleetError.isFleetError(thrown) && thrown.refused);
  throw new FleetError([summary(), ...distinct.values()], { refused, cause: failures[0] });
}
