import * as fs from 'node:fs';
import * as path from 'node:path';
import { isDefined } from '../../config/schemas';
import type { AnyTemplate } from '../../config/template';
import { displaySource, userFrameOf } from '../../core/call-site';
import { fail, failOnErrors, messageOf } from '../../core/errors';
import { Problems } from '../../core/field';
import { type Problem, warning } from '../../core/problem';
import { notingReads, type Reads } from '../../exec/read-log';
import { isValidTemplate } from '../definitions';
import { BUNDLE, DEFAULTS, FILES, RECORD, verifyRelease } from './format';
import { isReleaseName, releaseNumber, releasesFolderOf, rolloutFileOf } from './names';
import { packageDrift } from './package-versions';
import { runBundle } from './run-bundle';
import type { StoredDefaults } from './stored-defaults';

export interface HeldDefaults {
  readonly stored: StoredDefaults;
  readonly file: string;
}

export interface LoadedRelease {
  readonly template: AnyTemplate;
  /** Undefined in a release of the first format. */
  readonly defaults: HeldDefaults | undefined;
  /** The absolute path of its frozen copy of the template's folder, where `file()` looks. */
  readonly folder: string;
}

export interface ReleaseOptions {
  /** Gets what a release's code reads as it loads. */
  readonly reads?: Reads | undefined;
  /** Releases that are not in their place yet: `<template>/v<N>`, and the absolute path that holds it for now. */
  readonly stagedReleases?: ReadonlyMap<string, string>;
  /** The release that an interrupted command was adding to a template. */
  readonly interruptedRelease?: (template: string) => string | undefined;
  /** Gives this installation's copy of a shared package, for a project that has none. */
  readonly requireOwn?: (name: string) => unknown;
}

/** The releases of a project's templates. */
export class Releases {
  constructor(
    private readonly root: string,
    private readonly options: ReleaseOptions,
  ) {}

  /** Oldest first. */
  list(template: string): string[] {
    const folder = path.join(this.root, releasesFolderOf(template));
    const staged = [...(this.options.stagedReleases?.keys() ?? [])].filter((key) => key.startsWith(`${template}/`));
    const hasRollout = fs.existsSync(path.join(this.root, rolloutFileOf(template)));
    const counts = (name: string): boolean => {
      const entries = fs.readdirSync(path.join(folder, name));
      // A first release counts once its pins are saved. Git can leave a folder of ignored files where one was.
      if (!hasRollout && name === this.options.interruptedRelease?.(template)) return false;
      return entries.some((entry) => !entry.startsWith('.'));
    };
    const saved = (fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [])
      .filter((entry) => isReleaseName(entry.name) && !entry.isFile() && counts(entry.name))
      .map(({ name }) => name);
    const names = new Set([...saved, ...staged.map((key) => path.posix.basename(key))]);
    return [...names].sort((a, b) => releaseNumber(a) - releaseNumber(b));
  }

  /** Checks a release's digest and runs its code. Errors are thrown, and warnings are added to `problems`. */
  load(template: string, release: string, problems: Problem[]): LoadedRelease {
    const shown = `${releasesFolderOf(template)}/${release}`;
    const folder = this.options.stagedReleases?.get(`${template}/${release}`) ?? path.resolve(this.root, shown);
    const { record, code, defaults: stored } = verifyRelease(folder, shown);
    const home = path.join(fs.realpathSync(this.root), 'apps', template);
    const drift = packageDrift(record.packages, home);
    if (drift.length > 0) {
      const message = `the release was made with ${drift.join(', ')}, and runs with what is installed now`;
      const hint = `See "cdk8s-fleet plan" for any effect. Then run "cdk8s-fleet release ${template}", and promote that.`;
      problems.push(warning(message, { file: `${shown}/${RECORD}`, hint }));
    }

    const places = { file: path.resolve(this.root, shown, BUNDLE), home, files: path.join(folder, FILES) };
    let exported: unknown[];
    try {
      exported = Object.values(notingReads(this.options.reads, () => runBundle(code, places, this.options.requireOwn)));
    } catch (thrown) {
      fail(`loading the release threw: ${messageOf(thrown).split('\nRequire stack:')[0]}`, {
        file: `${shown}/${BUNDLE}`,
        ...displaySource(this.root, userFrameOf(ownFrames(thrown))),
        hint: `Install the packages that its ${RECORD} lists, or pin another release in ${rolloutFileOf(template)}.`,
      });
    }
    const found = (exported as AnyTemplate[]).find((one) => one?.name === template && isDefined(one) && one.props);
    if (found === undefined) {
      fail(`the release exports no template named "${template}"`, {
        file: `${shown}/${BUNDLE}`,
        hint: 'A release belongs to the name that it was made under. To rename a template, start it without releases.',
      });
    }
    const ofTemplate = new Problems(this.root);
    isValidTemplate(found, ofTemplate);
    failOnErrors(ofTemplate.list);
    return { template: found, folder: places.files, defaults: stored && { stored, file: `${shown}/${DEFAULTS}` } };
  }
}

/** Keeps only the bundle's stack frames, so that an error does not point at the code that loaded the release. */
function ownFrames(thrown: unknown): { stack: string } {
  const lines = String(Object(thrown).stack).split('\n');
  return { stack: lines.filter((line) => line.includes(BUNDLE)).join('\n') };
}
