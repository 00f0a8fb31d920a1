import * as fs from 'node:fs';
import * as path from 'node:path';
import { compareText, isMap, type StringMap } from '../../core/data';
import { digestOf } from '../../core/digest';
import { fail, failOnErrors } from '../../core/errors';
import { error } from '../../core/problem';
import { readText } from '../../formats/text';
import { releaseConflictHint } from './names';
import { readStoredDefaults, type StoredDefaults } from './stored-defaults';

// This is a stored format: releases made by any earlier version must stay loadable.
// The first has no defaults.
export const RELEASE_FORMAT = 2;
export const RECORD = 'release.json';
export const BUNDLE = 'template.cjs';
export const DEFAULTS = 'defaults.json';
export const FILES = 'files';
/** In `files/`: the files of the other templates and of the packages whose code is in the bundle. */
export const OTHER_APPS = '_apps';
export const OTHER_PACKAGES = '_packages';
/** The function by which a bundled source learns its place in `files/`. */
export const PLACE = '__fleetPlace';
/** What file managers leave in any folder that they open. */
export const LITTER: readonly string[] = ['.DS_Store', 'Thumbs.db', 'desktop.ini'];

/** What `release.json` says. */
export interface ReleaseRecord {
  readonly version: number;
  /** The digest of `content`. */
  readonly digest: string;
  /** The digest of the code and files that were frozen, before bundling. */
  readonly sources: string;
  /** The versions that were installed, by name. */
  readonly packages: StringMap;
  /** The digests of the bundle, of the defaults and of each file in `files/`, by path. */
  readonly content: StringMap;
}

export interface VerifiedRelease {
  readonly record: ReleaseRecord;
  readonly code: string;
  readonly defaults: StoredDefaults | undefined;
}

/** Checks that a release's folder holds what was frozen and no more. `shown` is its path in messages. */
export function verifyRelease(folder: string, shown: string): VerifiedRelease {
  const hint = `A release never changes. Restore ${shown}/ from git; to change the template, edit its working copy and release that.`;
  const found = new Map(filesIn(folder, '').map((name) => [name.normalize(), path.join(folder, name)]));
  const missing = 'the file is missing from its release';
  const recordFile = found.get(RECORD) ?? fail(missing, { file: `${shown}/${RECORD}`, hint });
  const record = parseRecord(fs.readFileSync(recordFile), `${shown}/${RECORD}`, hint);

  let code = '';
  let defaults: string | undefined;
  const problems = Object.entries(record.content).flatMap(([name, digest]) => {
    const details = { file: `${shown}/${name}`, hint };
    const file = found.get(name);
    if (file === undefined) return [error(missing, details)];
    const bytes = fs.readFileSync(file);
    if (name === BUNDLE) code = bytes.toString();
    if (name === DEFAULTS) defaults = bytes.toString();
    if (digestOf(bytes) === digest) return [];
    const isConverted = digestOf(bytes.toString().replaceAll('\r\n', '\n')) === digest;
    return [error(`the file ${isConverted ? 'got CRLF line ends' : 'was edited'} after the release`, details)];
  });
  for (const name of found.keys()) {
    if (!name.startsWith(`${FILES}/`) || Object.hasOwn(record.content, name)) continue;
    const details = { file: `${shown}/${name}`, hint: "Delete it, or move it to the template's working copy." };
    problems.push(error('the file was added after the release', details));
  }
  failOnErrors(problems);
  return {
    record,
    code,
    defaults: defaults === undefined ? undefined : readStoredDefaults(defaults, `${shown}/${DEFAULTS}`),
  };
}

/** One digest for many files' digests, whatever their order. */
export function digestOfAll(digests: StringMap): string {
  return digestOf(JSON.stringify(Object.entries(digests).sort(([a], [b]) => compareText(a, b))));
}

function parseRecord(bytes: Buffer, file: string, hint: string): ReleaseRecord {
  const text = readText(bytes, file, hint);
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    if (!/^<{7} /m.test(text)) fail('the file is not JSON', { file, hint });
    fail('the file has merge conflict marks', { file, hint: releaseConflictHint(file.split('/')[1] as string) });
  }
  const { version, digest, sources, packages, content } = isMap(data) ? data : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > RELEASE_FORMAT) {
    fail(`the release has version ${version}, and this cdk8s-fleet reads only up to version ${RELEASE_FORMAT}`, {
      file,
      hint: 'Upgrade cdk8s-fleet to the version that made the release.',
    });
  }
  const isValid =
    (version === 1 || version === RELEASE_FORMAT) &&
    typeof sources === 'string' &&
    isTexts(packages) &&
    isTexts(content);
  if (!isValid || digest !== digestOfAll(content)) fail('the file was edited after the release', { file, hint });
  return { version, digest, sources, packages, content };
}

function isTexts(value: unknown): value is StringMap {
  return isMap(value) && Object.values(value).every((one) => typeof one === 'string');
}

function filesIn(root: string, folder: string): string[] {
  if (!fs.statSync(path.join(root, folder), { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.posix.join(folder, entry.name);
    if (LITTER.includes(entry.name)) return [];
    return entry.isDirectory() ? filesIn(root, name) : [name];
  });
}
