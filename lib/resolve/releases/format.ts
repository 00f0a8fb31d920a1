import { compareText, isMap, type StringMap } from '../../core/data';
import { digestOf } from '../../core/digest';
import { fail } from '../../core/errors';
import { withoutBom } from '../../formats/text';

// This is a stored format: releases made by any earlier version must stay loadable.
export const RELEASE_FORMAT = 1;
export const RECORD = 'release.json';
export const BUNDLE = 'template.cjs';
export const FILES = 'files';
/** The function by which a bundled source learns its place in `files/`. */
export const PLACE = '__fleetPlace';
/** A file that marks a release until its command has written everything else. */
export const UNFINISHED = '.unfinished';

/** What `release.json` says. */
export interface ReleaseRecord {
  readonly version: number;
  /** Of `content`. */
  readonly digest: string;
  /** Of what was frozen, before bundling. */
  readonly sources: string;
  /** The versions that were installed, by name. */
  readonly packages: StringMap;
  /** The digests of the bundle and of each file in `files/`, by path. */
  readonly content: StringMap;
}

/** One digest for many files' digests, whatever their order. */
export function digestOfAll(digests: StringMap): string {
  return digestOf(JSON.stringify(Object.entries(digests).sort(([a], [b]) => compareText(a, b))));
}

export function parseRecord(text: string, file: string, hint: string): ReleaseRecord {
  let data: unknown;
  try {
    data = JSON.parse(withoutBom(text));
  } catch {
    fail(/^<{7} /m.test(text) ? 'the file has merge conflict marks' : 'the file is not JSON', { file, hint });
  }
  const { version, digest, sources, packages, content } = isMap(data) ? data : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > RELEASE_FORMAT) {
    fail(`the release has version ${version}, and this cdk8s-fleet reads only up to version ${RELEASE_FORMAT}`, {
      file,
      hint: 'Upgrade cdk8s-fleet to the version that made the release.',
    });
  }
  const isWhole = version === RELEASE_FORMAT && typeof sources === 'string' && isTexts(packages) && isTexts(content);
  if (!isWhole || digest !== digestOfAll(content)) fail('the file was edited after the release', { file, hint });
  return { version, digest, sources, packages, content };
}

function isTexts(value: unknown): value is StringMap {
  return isMap(value) && Object.values(value).every((one) => typeof one === 'string');
}
