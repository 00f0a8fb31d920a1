import { formatDuration } from '../../core/duration';
import { faultOf, Lane, nameOf, type Position, type Run, unchanged } from './lane';
import { serveMonitor } from './monitor';
import { backOff, type LaneName, Schedule } from './schedule';
import type { Notice } from './steps';

/** A timer does not count the time that a machine sleeps, so the clock is read this often. */
const LONGEST_SLEEP_MS = 1000;

/** Runs two lanes until it is stopped, so that a slow poll or a failing source delays no request and no deadline. */
export class Watch {
  private readonly schedule: Schedule;
  private readonly lanes: Readonly<Record<LaneName, Lane>>;
  private readonly sleepers = new Set<() => void>();
  private readonly turnedAt = { urgent: Date.now(), routine: Date.now() };
  /** What the schedule was made from. */
  private position: Position | undefined;
  /** The routine lane has seen a commit that the urgent one has not. */
  private isBehind = false;
  private lastProblem = '';
  private fatal: { readonly thrown: unknown } | undefined;

  constructor(private readonly run: Run) {
    this.schedule = new Schedule(run.settings.intervalMs);
    this.lanes = { urgent: new Lane(run, (notice) => this.onNotice(notice)), routine: new Lane(run) };
    run.stopping.addEventListener('abort', () => this.wake());
  }

  async untilStopped(): Promise<void> {
    const { log, settings } = this.run;
    const lanes = Object.values(this.lanes);
    const server =
      settings.address &&
      (await serveMonitor(settings.address, {
        log,
        isStuck: () => Date.now() - Math.min(...Object.values(this.turnedAt)) > 2 * settings.timeoutMs + 600_000,
        workerMemory: () => lanes.reduce((sum, lane) => sum + lane.workerMemory, 0),
      }));
    log.say('watch', `started, and polls every ${formatDuration(settings.intervalMs)}`);
    if (server) log.say('watch', `serves /healthz, /readyz and /metrics at ${server.url}`);
    const loop = (name: LaneName): Promise<void> =>
      this.loop(name).catch((thrown) => {
        this.fatal ??= { thrown };
        this.run.stop();
      });
    await Promise.all([loop('urgent'), loop('routine')]);
    server?.close();
    for (const lane of lanes) await lane.close();
    if (this.fatal) throw this.fatal.thrown;
    log.say('watch', 'stopped');
  }

  private get isStopping(): boolean {
    return this.run.stopping.aborted;
  }

  private async loop(name: LaneName): Promise<void> {
    const { log, settings } = this.run;
    // The urgent lane also fetches when nothing is due, to learn of new sources and deadlines.
    let fetchAt = name === 'urgent' ? 0 : Infinity;
    let failures = 0;
    let notBefore = 0;
    while (!this.isStopping) {
      const now = Date.now();
      this.turnedAt[name] = now;
      const isBehind = name === 'urgent' && this.isBehind;
      const at = Math.max(notBefore, isBehind ? 0 : Math.min(fetchAt, this.schedule.nextAt(name)));
      if (at > now) {
        await this.sleep(at - now);
        continue;
      }
      if (name === 'urgent') [fetchAt, this.isBehind] = [now + settings.intervalMs, false];
      try {
        await this.pass(name);
        failures = 0;
      } catch (thrown) {
        const fault = faultOf('fetch', thrown);
        const retryMs = backOff(++failures, settings.intervalMs);
        notBefore = Date.now() + retryMs;
        if (name === 'urgent') fetchAt = notBefore;
        if (!this.isStopping) log.finished(fault, now, retryMs);
      }
    }
  }

  private async pass(name: LaneName): Promise<void> {
    const { schedule, run } = this;
    const lane = this.lanes[name];
    const began = Date.now();
    this.arrive(name, await lane.fetch());
    run.log.finished(unchanged('fetch'), began);
    for (const task of schedule.due(name, Date.now())) {
      const startedAt = Date.now();
      if (this.isStopping || !schedule.start(task, name, startedAt)) continue;
      this.turnedAt[name] = startedAt;
      const { result, shouldBackOff } = await lane.perform(task);
      const retryMs = schedule.finish(task, shouldBackOff, Date.now());
      run.log.finished(result, startedAt, this.isStopping ? undefined : retryMs);
      this.wake();
      if (!this.isStopping) this.arrive(name, await lane.rest());
    }
    run.log.counts.passes++;
  }

  /** Only the urgent lane sets the schedule, since the other may be on an older commit. */
  private arrive(name: LaneName, position: Position): void {
    if (position.head === this.position?.head) return;
    if (name === 'urgent') {
      const { branch, log } = this.run;
      this.schedule.update(position, Date.now());
      log.keepOnly(['fetch', ...position.tasks.map(nameOf)]);
      if (!branch.hasOnlyOwnCommits(this.position?.head, position.head)) {
        log.say('fetch', `${branch.remote}/${branch.name} is at ${position.head.slice(0, 12)}`);
        this.schedule.retryNow(Date.now());
      }
      this.position = position;
    } else this.isBehind = true;
    this.wake();
  }

  private onNotice(notice: Notice): void {
    if ('changed' in notice) {
      this.schedule.want({ step: 'discover', source: notice.changed }, Date.now());
      this.wake();
    } else if (notice.problem.message !== this.lastProblem) {
      this.lastProblem = notice.problem.message;
      this.run.log.say('watch', 'a source cannot be watched, and is polled meanwhile', [notice.problem]);
    }
  }

  private sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(ms, LONGEST_SLEEP_MS));
      this.sleepers.add(wake);
    });
  }

  private wake(): void {
    for (const wake of this.sleepers) wake();
  }
}
