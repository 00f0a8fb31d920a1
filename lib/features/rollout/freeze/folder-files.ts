import * as fs from 'node:fs';
import * as path from 'node:path';
import { fail } from '../../../core/errors';
import { findGitFolder, uncommittedPaths } from '../../../exec/git';
import { verbatimFiles } from '../../../exec/git-attributes';
import { withUnixLineEnds } from '../../../formats/text';
import { LITTER } from '../../../resolve/releases/verify';

const OWN = ['releases', 'rollout.yaml'];
/** Git's settings would act on the frozen copies too. */
const SKIPPED = [...LITTER, '.git', '.gitignore', '.gitattributes', 'node_modules', '__tests__', '__snapshots__'];
/** Tests, editors' backups, and TypeScript: what is not bundled holds only types, or is not used. */
const NOT_DATA = /\.(?:test|spec)\.[cm]?jsx?$|\.[cm]?tsx?$|\.snap$|\.sw[op]$|~$|^\.#/;

/** What git says of the files under one real folder, by absolute path. */
interface GitView {
  readonly ignored: ReadonlySet<string>;
  readonly verbatim: ReadonlySet<string>;
}

/** The files of a template's folder that a release keeps, by relative path. `bundled` holds real paths. */
export function readFolderFiles(root: string, template: string, bundled: ReadonlySet<string>): Map<string, Buffer> {
  const files = new Map<string, Buffer>();

  function addFolder(folder: string, prefix: string, git: GitView, above: readonly string[]): void {
    for (const name of fs.readdirSync(folder).sort()) {
      const entry = path.join(folder, name);
      if (SKIPPED.includes(name) || git.ignored.has(entry) || (prefix === '' && OWN.includes(name))) continue;
      const file = `apps/${template}/${prefix}${name}`;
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
  const home = fs.realpathSync.native(path.join(root, 'apps', template));
  addFolder(home, '', askGit(home), []);
  return files;
}

function askGit(folder: string): GitView {
  const git = findGitFolder(folder);
  const absolute = (names: readonly string[]): Set<string> => new Set(names.map((name) => path.resolve(folder, name)));
  if (git === undefined) return { ignored: new Set(), verbatim: new Set() };
  // A folder that is ignored as a whole is listed as itself, which hides none of its entries.
  return { ignored: absolute(uncommittedPaths(git).ignored), verbatim: absolute(verbatimFiles(git)) };
}
