import * as fs from 'node:fs';
import * as path from 'node:path';
import { FleetError } from '../../core/errors';
import { error } from '../../core/problem';
import { listSome } from '../../core/text';
import type { GitFolder } from '../../exec/git';
import { gitAsync } from '../../exec/git-async';
import { readText } from '../../formats/text';

const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'];

/** No retry helps: the process must end, so that whatever started it installs again. */
export class StalePackages extends FleetError {}

/** The packages are the clone's. Rendering a commit with other ones than its own would undo an upgrade in `dist/`. */
export async function requirePackagesOf(clone: GitFolder, commit: string): Promise<void> {
  const root = path.resolve(clone.top, clone.prefix);
  const lockfiles = upTo(clone.top, root).flatMap((folder) => LOCKFILES.map((name) => path.join(folder, name)));
  const manifests = lockfiles.some((file) => fs.existsSync(file)) ? [] : [path.join(root, 'package.json')];
  const paths = [...lockfiles, ...manifests, ...workspacesOf(clone.top, root)].map((file) => `:(literal)${file}`);
  const differing = await gitAsync(['diff', '--name-only', '--no-relative', commit, '--', ...paths], {
    cwd: clone.top,
  });
  if (differing === '') return;
  const message = `the installed packages are not those of commit ${commit.slice(0, 12)}`;
  throw new StalePackages([
    error(`${message}, which differs from this clone in ${listSome(differing.split('\n'))}`, {
      hint: 'Pull that commit, install its packages, and start again.',
    }),
  ]);
}

/** The repository's own packages that the project depends on. Their links in `node_modules` lead into the clone. */
function workspacesOf(top: string, root: string): string[] {
  const found = new Set([root]);
  for (const folder of found) {
    for (const name of dependenciesOf(folder)) {
      const link = upTo(top, folder)
        .map((above) => path.join(above, 'node_modules', name))
        .find((one) => fs.existsSync(one));
      const target = link && fs.realpathSync(link);
      const isOwn =
        target && isInside(top, target) && !path.relative(top, target).split(path.sep).includes('node_modules');
      if (isOwn && !isInside(target, root)) found.add(target);
    }
  }
  return [...found].slice(1);
}

function dependenciesOf(folder: string): string[] {
  const file = path.join(folder, 'package.json');
  if (!fs.existsSync(file)) return [];
  const { dependencies, devDependencies } = JSON.parse(readText(fs.readFileSync(file), file));
  return Object.keys({ ...dependencies, ...devDependencies });
}

function upTo(top: string, folder: string): string[] {
  return folder === top || folder === path.dirname(folder) ? [folder] : [folder, ...upTo(top, path.dirname(folder))];
}

function isInside(folder: string, file: string): boolean {
  return (file + path.sep).startsWith(folder + path.sep);
}
