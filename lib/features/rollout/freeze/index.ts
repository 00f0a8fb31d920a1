import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath, displaySource } from '../../../core/call-site';
import { compareText, type StringMap } from '../../../core/data';
import { digestOf } from '../../../core/digest';
import { fail } from '../../../core/errors';
import { withUnixLineEnds } from '../../../formats/text';
import type { Project } from '../../../project/project';
import { BUNDLE, digestOfAll, FILES, RELEASE_FORMAT, type ReleaseRecord } from '../../../resolve/releases/format';
import { releasesFolderOf } from '../../../resolve/releases/names';
import { installedVersion, SHARED_PACKAGES } from '../../../resolve/releases/package-versions';
import { verifyRelease } from '../../../resolve/releases/verify';
import { bundleTemplate } from './bundle';
import { readFolderFiles } from './folder-files';

const ENTRIES = ['index.ts', 'index.mts', 'index.cts', 'index.js', 'index.mjs', 'index.cjs'];

/** A release in memory. */
export interface Frozen {
  readonly record: ReleaseRecord;
  /** By path in the release's folder. */
  readonly content: ReadonlyMap<string, Buffer>;
}

/** Freezes a template's working copy, and writes nothing. */
export async function freeze(project: Project, template: string): Promise<Frozen> {
  const root = fs.realpathSync.native(project.root);
  const home = path.join(root, 'apps', template);
  const definedAt = project.fleet.templates.find(({ name }) => name === template)?.locate();
  const entry = ENTRIES.map((name) => path.join(home, name)).find((file) => fs.existsSync(file));
  const bundle = entry === undefined ? undefined : await bundleTemplate(root, entry);
  if (bundle === undefined || (definedAt && !bundle.inputs.includes(fs.realpathSync.native(definedAt.file)))) {
    fail(`the template "${template}" is not defined by apps/${template}/index.ts, which is what a release freezes`, {
      ...displaySource(root, definedAt),
      hint: `Move the definition there, as that file's default export, and import it into the fleet.`,
    });
  }

  // Imported JSON may be read as a file as well.
  const bundled = new Set(bundle.inputs.filter((file) => /\.[cm]?[jt]sx?$/.test(file)));
  const files = [...readFolderFiles(root, template, bundled)].map(
    ([name, data]) => [`${FILES}/${name}`, data] as const,
  );
  const sources = bundle.inputs.map((file) => {
    return [`sources/${displayPath(root, file).normalize()}`, withUnixLineEnds(fs.readFileSync(file))] as const;
  });
  const content = new Map([[BUNDLE, Buffer.from(bundle.code)], ...files]);
  const digests = digestsOf([...content]);
  const versions = [...new Set([...SHARED_PACKAGES, ...bundle.packages])].sort(compareText).flatMap((name) => {
    const version = installedVersion(name, home);
    return version === undefined ? [] : [[name, version]];
  });
  const record = {
    version: RELEASE_FORMAT,
    digest: digestOfAll(digests),
    sources: digestOfAll(digestsOf([...sources, ...files])),
    packages: Object.fromEntries(versions),
    content: digests,
  };
  return { record, content };
}

/** The record of a release that is in its place, once its files have been checked. */
export function savedRecord({ root }: Project, template: string, release: string): ReleaseRecord {
  const shown = `${releasesFolderOf(template)}/${release}`;
  return verifyRelease(path.join(root, shown), shown).record;
}

/** Whether the template's working copy has the sources that a release was made from. */
export async function isWorkingCopy(project: Project, template: string, release: string): Promise<boolean> {
  return savedRecord(project, template, release).sources === (await freeze(project, template)).record.sources;
}

function digestsOf(files: readonly (readonly [string, Buffer])[]): StringMap {
  return Object.fromEntries(files.map(([name, bytes]) => [name, digestOf(bytes)]));
}
