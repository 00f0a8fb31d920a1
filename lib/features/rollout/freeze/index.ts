import * as fs from 'node:fs';
import * as path from 'node:path';
import { displayPath, displaySource } from '../../../core/call-site';
import { compareText, type StringMap } from '../../../core/data';
import { digestOf } from '../../../core/digest';
import { fail } from '../../../core/errors';
import { findGitFolder, ignoredPaths, verbatimFiles } from '../../../exec/git';
import { withUnixLineEnds } from '../../../formats/text';
import type { Project } from '../../../project/project';
import { releasesOf, resolveProject } from '../../../project/resolve-project';
import type { ResolvedFleet } from '../../../resolve/model';
import {
  BUNDLE,
  DEFAULTS,
  digestOfAll,
  FILES,
  LITTER,
  RELEASE_FORMAT,
  type ReleaseRecord,
  type VerifiedRelease,
  verifyRelease,
} from '../../../resolve/releases/format';
import { oldDefaultsFileOf, releasesFolderOf, rolloutFileOf, valuesFileOf } from '../../../resolve/releases/names';
import { installedVersion, SHARED_PACKAGES } from '../../../resolve/releases/package-versions';
import { type StoredDefaults, writeStoredDefaults } from '../../../resolve/releases/stored-defaults';
import { bundleTemplate } from './bundle';
import { hasTodaysDefaults } from './defaults';
import { ENTRIES, type OtherFolder } from './other-folders';

const OWN = [releasesFolderOf, rolloutFileOf, valuesFileOf, oldDefaultsFileOf].map((of) => path.basename(of('')));
/** Git's settings would act on the frozen copies too. */
const SKIPPED = [...LITTER, '.git', '.gitignore', '.gitattributes', 'node_modules', '__tests__', '__snapshots__'];
/** Tests, editors' backups, and TypeScript: what is not bundled holds only types, or is not used. */
const NOT_DATA = /\.(?:test|spec)\.[cm]?jsx?$|\.[cm]?tsx?$|\.snap$|\.sw[op]$|~$|^\.#/;

/** What git says of the files under one real folder, by absolute path. */
interface GitView {
  readonly ignored: ReadonlySet<string>;
  readonly verbatim: Pick<ReadonlySet<string>, 'has'>;
}

/** Git has no say in an installed package. */
const AS_INSTALLED: GitView = { ignored: new Set(), verbatim: { has: () => true } };

/** A release in memory. */
export interface Frozen {
  readonly record: ReleaseRecord;
  /** By path in the release's folder. */
  readonly content: ReadonlyMap<string, Buffer>;
}

/** Freezes the code and files of a template's working copy, and writes nothing. */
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
  const own: OtherFolder = { real: fs.realpathSync.native(home), frozen: '.', isPackage: false };
  const files = [own, ...bundle.folders].flatMap((folder) =>
    [...readFolderFiles(root, folder, bundled)].map(
      ([name, data]) => [path.posix.join(FILES, folder.frozen, name), data] as const,
    ),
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

/** A release of that code, with these defaults. */
export function withDefaults({ record, content }: Frozen, defaults: StoredDefaults): Frozen {
  const bytes = Buffer.from(writeStoredDefaults(defaults));
  const digests = { ...record.content, [DEFAULTS]: digestOf(bytes) };
  return {
    record: { ...record, digest: digestOfAll(digests), content: digests },
    content: new Map([...content, [DEFAULTS, bytes]]),
  };
}

/** A release that is in its place, once its files have been checked. */
export function savedRelease({ root }: Project, template: string, release: string): VerifiedRelease {
  const shown = `${releasesFolderOf(template)}/${release}`;
  return verifyRelease(path.join(root, shown), shown);
}

/** The newest release that has the same sources and defaults as the template's working copy. */
export async function releaseOfWorkingCopy(
  project: Project,
  template: string,
  fleet?: ResolvedFleet,
): Promise<string | undefined> {
  const releases = releasesOf(project).list(template);
  if (releases.length === 0) return undefined;
  const { sources } = (await freeze(project, template)).record;
  const resolved = fleet ?? resolveProject(project, {});
  return releases.findLast((release) => {
    const { record, defaults } = savedRelease(project, template, release);
    return record.sources === sources && hasTodaysDefaults(defaults, resolved, template);
  });
}

function digestsOf(files: readonly (readonly [string, Buffer])[]): StringMap {
  return Object.fromEntries(files.map(([name, bytes]) => [name, digestOf(bytes)]));
}

/** The files of a folder that a release keeps, by relative path. `bundled` holds real paths. */
function readFolderFiles(root: string, top: OtherFolder, bundled: ReadonlySet<string>): Map<string, Buffer> {
  const files = new Map<string, Buffer>();

  function addFolder(folder: string, prefix: string, git: GitView, above: readonly string[]): void {
    for (const name of fs.readdirSync(folder).sort()) {
      const entry = path.join(folder, name);
      if (SKIPPED.includes(name) || git.ignored.has(entry) || (prefix === '' && OWN.includes(name))) continue;
      const file = `${displayPath(root, top.real)}/${prefix}${name}`;
      const stats = fs.statSync(entry, { throwIfNoEntry: false });
      if (!stats?.isDirectory() && NOT_DATA.test(name)) continue;
      if (stats === undefined) fail('the link leads nowhere', { file, hint: 'Fix it, or delete it.' });
      const real = fs.realpathSync.native(entry);
      if (stats.isDirectory()) {
        if ([...above, folder].some((one) => (one + path.sep).startsWith(real + path.sep))) {
          fail('the link leads to a folder that holds it', { file, hint: 'Link only what the template reads.' });
        }
        const isElsewhere = real !== entry || fs.existsSync(path.join(real, '.git'));
        addFolder(real, `${prefix}${name}/`, isElsewhere ? askGit(real) : git, [...above, folder]);
      } else if (stats.isFile() && !bundled.has(real)) {
        const { verbatim } = real === entry ? git : askGit(path.dirname(real));
        const bytes = fs.readFileSync(real);
        files.set(`${prefix}${name}`.normalize(), verbatim.has(real) ? bytes : withUnixLineEnds(bytes));
      }
    }
  }
  addFolder(top.real, '', top.isPackage ? AS_INSTALLED : askGit(top.real), []);
  return files;
}

function askGit(folder: string): GitView {
  const git = findGitFolder(folder);
  const absolute = (names: readonly string[]): Set<string> => new Set(names.map((name) => path.resolve(folder, name)));
  if (git === undefined) return { ignored: new Set(), verbatim: new Set() };
  // A folder that is ignored as a whole is listed as itself, which hides none of its entries.
  return { ignored: absolute(ignoredPaths(git)), verbatim: absolute(verbatimFiles(git)) };
}
