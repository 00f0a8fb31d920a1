import { pathToFileURL } from 'node:url';
import { readCheckout, whyNotPublishable } from '../../../lib/features/push/checkout';
import { tempProject } from '../../support';

const FILES = { 'clusters/a/web.yaml': '[]\n', 'dist/a/x.yaml': '', 'lib/common.ts': '' };
const why = ({ root }, branch?: string) =>
  whyNotPublishable(readCheckout({ root } as never), branch)
    .map(({ message, hint }) => `${message}. ${hint}`)
    .join('\n');

// main: first - second - merge. `merged` is the merge's second parent, and `open` is not merged.
const server = tempProject(FILES);
const first = server.commit();
server.git('checkout', '--quiet', '-b', 'merged');
server.commit('Merged');
server.git('checkout', '--quiet', '-b', 'open');
server.commit('Open');
server.git('checkout', '--quiet', 'main');
server.commit('Second');
server.git('merge', '--quiet', '--no-edit', 'merged');

/** As CI does it: detached, with no origin/HEAD. */
function checkOut(ref: string, branches = '*', ...flags: string[]) {
  const clone = tempProject();
  clone.git('init', '--quiet');
  clone.git('remote', 'add', 'origin', pathToFileURL(server.root).href);
  clone.git('fetch', '--quiet', ...flags, 'origin', `+refs/heads/${branches}:refs/remotes/origin/${branches}`);
  clone.git('checkout', '--quiet', '--force', '--detach', ref);
  return clone;
}

test('only the commits that the branch itself has been at are published', () => {
  const clone = checkOut('origin/main');
  const at = (ref: string, branch?: string) => {
    clone.git('checkout', '--quiet', '--detach', ref);
    return why(clone, branch);
  };
  expect([at('origin/main'), at(first), at('origin/open', 'open')]).toEqual(['', '', '']);
  expect(at('origin/open')).toMatch(/not on "origin\/main".*Merge it.*--force/);
  expect(at('origin/merged')).toContain('It was merged');
  expect(at('origin/main', 'open')).toContain('not on "origin/open"');
  expect(at('origin/main', 'mian')).toContain('"origin/mian", which this clone does not have');
});

test('a local branch or tag named main counts for nothing beside a remote', () => {
  const clone = checkOut('origin/main');
  clone.git('checkout', '--quiet', '-b', 'main');
  clone.commit('Never pushed');
  clone.git('tag', 'origin/main');
  expect(why(clone)).toContain('not on "origin/main"');
  clone.git('remote', 'rename', 'origin', 'company');
  expect(why(clone)).toContain('not on "company/main"');
  clone.git('remote', 'add', 'fork', server.root);
  expect(why(clone)).toContain('which of the remotes');
});

test("the default branch is the remote's HEAD, and is not guessed among two", () => {
  const clone = checkOut('origin/main');
  clone.git('update-ref', 'refs/remotes/origin/master', first);
  expect(why(clone)).toMatch(/both "main" and "master".*guard\.branch/);
  clone.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/open');
  expect(why(clone)).toContain('not on "origin/open"');
});

test('a shallow clone of one branch is published only if that is the default one', () => {
  expect(why(checkOut('origin/main', 'main', '--depth=1'))).toBe('');
  expect(why(checkOut('origin/open', 'open', '--depth=1'))).toContain('the default branch is not known');
});

test('changed files and new sources are uncommitted, and what CI leaves around is not', () => {
  const project = tempProject(FILES);
  expect(why(project)).toContain('no git history');
  project.commit();
  project.write({ 'pushed.json': '', 'dist/a/.DS_Store': '', 'clusters/a/web.yaml~': '' });
  expect(why(project)).toBe('');
  project.write({ 'lib/common.ts': 'x', 'clusters/b/web.yaml': '' }).remove('dist/a/x.yaml');
  expect(why(project)).toContain('uncommitted changes: dist/a/x.yaml, lib/common.ts, clusters/b/web.yaml');
});
