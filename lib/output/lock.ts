import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { codeOf, fail, messageOf } from '../core/errors';
import { refuseLinks } from '../core/files';

// The lock is the folder .fleet/lock with one file in it, named after its owner. A rename onto a folder that holds a
// file fails, so one contender wins; and a dead owner is removed by its own name, so no live one is removed by mistake.

const PATIENCE_MS = 600_000;
const CLAIM = 'claim-';
const heldHere = new Set<string>();
/** Owner files of this process that could not be deleted. */
const abandoned = new Set<string>();

/** Runs `work` as the project's only writer, after waiting for its turn. The lock is not re-entrant. */
export async function withLock<T>(root: string, work: () => T | Promise<T>): Promise<T> {
  const lock = new Lock(root);
  while (!lock.tryTake()) await new Promise((resolve) => setTimeout(resolve, pause()));
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** The same for synchronous work. It blocks the thread while it waits. */
export function withLockSync<T>(root: string, work: () => T): T {
  const lock = new Lock(root);
  if (heldHere.has(lock.folder)) {
    fail('another command of this process is writing to the project', { hint: 'Await that command first.' });
  }
  while (!lock.tryTake()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause());
  try {
    return work();
  } finally {
    lock.release();
  }
}

function pause(): number {
  return 10 + Math.random() * 40;
}

class Lock {
  readonly folder: string;
  private owner = '';
  private waitingFor = { owner: '', since: Date.now() };

  constructor(root: string) {
    refuseLinks(root, '.fleet/lock');
    this.folder = path.resolve(root, '.fleet', 'lock');
  }

  tryTake(): boolean {
    let holder: string | undefined;
    try {
      holder = this.liveHolder();
      if (holder === undefined && this.claim()) return true;
    } catch (thrown) {
      fail(`the project cannot be locked: ${messageOf(thrown)}`, {
        hint: 'Make sure that .fleet/ is writable and that the disk has room.',
      });
    }
    if (holder !== undefined && holder !== this.waitingFor.owner)
      this.waitingFor = { owner: holder, since: Date.now() };
    if (Date.now() - this.waitingFor.since > PATIENCE_MS) {
      fail(`${describeOwner(this.waitingFor.owner)} has held the project's lock for ten minutes`, {
        hint: 'Let it finish or end it. If it is not a cdk8s-fleet command, delete .fleet/lock.',
      });
    }
    return false;
  }

  release(): void {
    heldHere.delete(this.folder);
    try {
      this.evict(this.owner);
    } catch {
      // The command's own outcome matters more, and the next command clears the lock.
      abandoned.add(this.owner);
    }
  }

  private liveHolder(): string | undefined {
    const owners = unless(['ENOENT'], () => fs.readdirSync(this.folder)) ?? [];
    const holder = owners.find((owner) => !abandoned.has(owner) && isAlive(owner));
    if (holder === undefined) this.evict(...owners);
    return holder;
  }

  private evict(...owners: string[]): void {
    for (const owner of owners) fs.rmSync(path.join(this.folder, owner), { force: true });
    unless(['ENOENT', 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(this.folder));
  }

  private claim(): boolean {
    this.owner = newOwner();
    const parent = path.dirname(this.folder);
    const remove = (name: string): void => fs.rmSync(path.join(parent, name), { recursive: true, force: true });
    const claim = path.join(parent, CLAIM + this.owner);
    fs.mkdirSync(claim, { recursive: true });
    try {
      for (const name of fs.readdirSync(parent)) {
        if (name.startsWith(CLAIM) && !isAlive(name.slice(CLAIM.length))) remove(name);
      }
      fs.writeFileSync(path.join(claim, this.owner), '');
      const isTaken = unless(['ENOTEMPTY', 'EEXIST', 'EPERM'], () => {
        fs.renameSync(claim, this.folder);
        return true;
      });
      if (isTaken) heldHere.add(this.folder);
      return isTaken === true;
    } finally {
      remove(CLAIM + this.owner);
    }
  }
}

/** Gives nothing for the errors that mean that another contender was faster. */
function unless<T>(codes: readonly string[], step: () => T): T | undefined {
  try {
    return step();
  } catch (thrown) {
    if (codes.includes(codeOf(thrown) ?? '')) return undefined;
    throw thrown;
  }
}

/** A process on another machine or in another container cannot be asked whether it lives. */
const FOREIGN_LIFETIME_MS = 120_000;

/** A name for one attempt to take the lock: `<pid>_<process start>_<time>_<random>_<host>`. */
export function newOwner(): string {
  const random = Math.random().toString(36).slice(2);
  return [process.pid, statusOf(process.pid)?.start ?? '', Date.now(), random, hostName()].join('_');
}

export function isAlive(owner: string): boolean {
  const [pid, start, time, , host] = owner.split('_');
  if (host !== hostName()) return Math.abs(Date.now() - Number(time)) < FOREIGN_LIFETIME_MS;
  try {
    process.kill(Number(pid), 0);
  } catch (thrown) {
    if (codeOf(thrown) !== 'EPERM') return false;
  }
  // The id may have gone to a newer process, or belong to one that was killed and not yet collected.
  const status = statusOf(Number(pid));
  return status === undefined || (status.start === start && status.state !== 'Z');
}

function describeOwner(owner: string): string {
  const [pid, , , , host] = owner.split('_');
  return `process ${pid} on ${host}`;
}

function hostName(): string {
  return os.hostname().replace(/[^A-Za-z0-9.-]/g, '-');
}

/** Known on Linux only. */
function statusOf(pid: number): { state?: string; start?: string } | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { state: fields[0], start: fields[19] };
  } catch {
    return undefined;
  }
}
