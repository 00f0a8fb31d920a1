import * as fs from 'node:fs';
import * as path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stampOf } from '../core/files';

/** What some code has read. It is plain data, so it can come from another thread or from an earlier synth. */
export interface Reads {
  /** By absolute path, a text that changes whenever the file does. A folder that was listed ends with a separator. */
  readonly stamps: Map<string, string>;
  /** False if the code had an input that no stamp shows, such as a program's output. */
  isComplete: boolean;
}

type Call = (...args: unknown[]) => unknown;
type Note = (reads: Reads, args: readonly unknown[]) => void;

const OWN_STATE = `${path.sep}.fleet${path.sep}`;
const { readdirSync, statSync } = fs;
let current: Reads | undefined;
let taps: ReturnType<typeof makeTaps> | undefined;

export function noReads(): Reads {
  return { stamps: new Map(), isComplete: true };
}

/** Adds what `work` reads to `reads`, in whichever package it does so. With no `reads`, nothing of it is noted. */
export function notingReads<Result>(reads: Reads | undefined, work: () => Result): Result {
  const outer = current;
  taps ??= makeTaps();
  const toPlace = reads === undefined ? [] : taps.filter(({ owner, name, plain }) => owner[name] === plain);
  for (const { owner, name, tapped } of toPlace) owner[name] = tapped;
  current = reads;
  try {
    return work();
  } finally {
    current = outer;
    for (const { owner, name, plain, tapped } of toPlace) if (owner[name] === tapped) owner[name] = plain;
  }
}

export function addReads(reads: Reads, more: Reads): void {
  reads.isComplete &&= more.isComplete;
  for (const [file, stamp] of more.stamps) {
    // The two may have read different versions of a file.
    reads.isComplete &&= (reads.stamps.get(file) ?? stamp) === stamp;
    reads.stamps.set(file, stamp);
  }
}

/** Whether reading it all again would give the same. */
export function areCurrent(reads: Reads): boolean {
  return reads.isComplete && changedRead(reads) === undefined;
}

/** The first path that has changed since it was read, of those that matter. */
export function changedRead({ stamps }: Reads, matters = (_read: string): boolean => true): string | undefined {
  return [...stamps].find(([read, stamp]) => matters(read) && stampAt(read) !== stamp)?.[0];
}

/** Code may keep a function that it finds in a module, so each has one stand-in, which is idle while nothing is noted. */
function makeTaps(): { owner: Record<string, Call>; name: string; plain: Call; tapped: Call }[] {
  const file: Note = (reads, [target]) => noteRead(reads, target);
  const open: Note = (reads, args) => void (/^[aw]/.test(String(args[1])) || file(reads, args));
  const unknown: Note = (reads) => {
    reads.isComplete = false;
  };
  const folder: Note = (reads, args) =>
    Object(args[1]).recursive ? unknown(reads, args) : noteRead(reads, args[0], path.sep);
  const notes: [module: string, names: string[], note: Note][] = [
    ['node:fs', ['readFileSync', 'existsSync', 'accessSync', 'statSync', 'lstatSync'], file],
    ['node:fs', ['openSync'], open],
    ['node:fs', ['readdirSync', 'opendirSync'], folder],
    ['node:fs', ['globSync'], unknown],
    ['node:child_process', ['execSync', 'execFileSync', 'spawnSync'], unknown],
  ];
  return notes.flatMap(([module, names, note]) => {
    const owner = require(module) as Record<string, Call>;
    return names.flatMap((name) => {
      const plain = owner[name];
      if (plain === undefined) return [];
      const tapped: Call = (...args) => {
        if (current) note(current, args);
        return plain.apply(owner, args);
      };
      return { owner, name, plain, tapped };
    });
  });
}

function noteRead({ stamps }: Reads, target: unknown, suffix = ''): void {
  if (typeof target === 'number') return;
  const given = String(target);
  const file = path.resolve(given.startsWith('file:///') ? fileURLToPath(given) : given) + suffix;
  if (!stamps.has(file) && !(file + path.sep).includes(OWN_STATE)) stamps.set(file, stampAt(file));
}

function stampAt(file: string): string {
  try {
    if (file.endsWith(path.sep)) return readdirSync(file).join('/');
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isDirectory() ? 'folder' : stampOf(stats);
  } catch {
    return '/';
  }
}
