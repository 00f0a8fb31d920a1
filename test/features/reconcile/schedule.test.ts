import { nameOf } from '../../../lib/features/reconcile/lane';
import { type LaneName, Schedule } from '../../../lib/features/reconcile/schedule';
import type { Task } from '../../../lib/features/reconcile/steps';

const [A, B]: Task[] = ['a', 'b'].map((source) => ({ step: 'discover', source }));
const TASKS: Task[] = [{ step: 'expire' }, A, B, { step: 'promote' }, { step: 'publish' }];
const HOUR = 3_600_000;

/** Every task has run once, at the time 1. */
function started(deadlines: { at: number; source?: string }[] = []) {
  const schedule = new Schedule(HOUR);
  schedule.update({ tasks: TASKS, deadlines }, 1);
  const run = (lane: LaneName, now: number, isFault = false) =>
    schedule.due(lane, now).map((task) => {
      expect(schedule.start(task, lane, now)).toBe(true);
      schedule.finish(task, isFault, now);
      return nameOf(task);
    });
  expect(run('urgent', 1)).toEqual(['expire', 'publish']);
  expect(run('routine', 1)).toEqual(['discover a', 'discover b', 'promote']);
  return { schedule, run };
}

test('a deadline runs expire and the source of that instance, once', () => {
  const { schedule, run } = started([{ at: 9000 }, { at: 5000, source: 'b' }]);
  expect(schedule.nextAt('urgent')).toBe(5000);
  expect(run('urgent', 5000)).toEqual(['expire', 'discover b']);
  expect(run('urgent', 9000)).toEqual(['expire']);
  expect(schedule.nextAt('urgent')).toBe(9000 + HOUR);
});

test('a source still runs for a deadline that expire has already removed, and the commit is published', () => {
  const { schedule, run } = started([{ at: 5000, source: 'b' }]);
  schedule.start(TASKS[0], 'urgent', 5000);
  schedule.finish(TASKS[0], false, 5050);
  schedule.update({ tasks: TASKS, deadlines: [] }, 5100);
  expect(run('urgent', 5100)).toEqual(['discover b', 'publish']);
});

test('a change during a run gives one more run, and no two lanes have the same task', () => {
  const { schedule, run } = started();
  expect(schedule.start(A, 'routine', HOUR + 1)).toBe(true);
  for (const now of [2, 3, 4]) schedule.want(A, HOUR + now);
  expect(schedule.start(A, 'urgent', HOUR + 5)).toBe(false);
  schedule.finish(A, false, HOUR + 5);
  expect(run('urgent', HOUR + 100)).toEqual(['expire', 'discover a']);
  expect(run('urgent', HOUR + 200)).toEqual([]);
});

test('a failing source backs off to five minutes in the routine lane, until a change or a commit comes', () => {
  const { schedule, run } = started();
  schedule.want(A, 2);
  run('urgent', 2, true);
  const waits: number[] = [];
  let now = 2;
  for (let tries = 0; tries < 10; tries++) {
    waits.push(schedule.nextAt('routine') - now);
    now = schedule.nextAt('routine');
    expect(run('routine', now, true)).toEqual(['discover a']);
  }
  [2, 4, 8, 16, 32, 64, 128, 256, 300, 300].forEach((seconds, index) => {
    expect(waits[index]).toBeGreaterThan(seconds * 799);
    expect(waits[index]).toBeLessThan(seconds * 1001);
  });
  schedule.want(A, now);
  schedule.want(B, now);
  expect(run('urgent', now)).toEqual(['discover b']);
  expect(schedule.nextAt('routine')).toBe(now + 10_000);
  schedule.retryNow(now);
  expect(run('routine', now)).toEqual(['discover a']);
});
