import * as fs from 'node:fs';
import * as path from 'node:path';
import { messageOf } from '../core/errors';
import { type Problem, warning } from '../core/problem';
import { findGitFolder, gitOutput } from '../exec/git';
import { findProject } from '../project/project';

/**
 * `cdk8s synth` deletes its output folder before it starts the app, and by default that is `dist/`. If it has, this
 * brings back what git holds there, hand-written files included.
 */
export function restoreDist(dist: string): Problem[] {
  const asked = process.env.CDK8S_OUTDIR;
  if (!asked || path.resolve(asked) !== dist || fs.existsSync(dist)) return [];
  const deleted = '"cdk8s synth" deleted dist/, which is its output folder';
  const details = { file: 'cdk8s.yaml', hint: 'Set "output: .fleet/synth", so that it leaves dist/ alone.' };
  const folder = findGitFolder(dist);
  if (folder === undefined) return [warning(`${deleted}, with any files of your own in it`, details)];
  try {
    // From the index, which also has what is staged. It is only read.
    const files = gitOutput(folder, ['ls-files', '-z', '--', folder.prefix]).toString();
    gitOutput(folder, ['checkout-index', '-z', '--stdin'], files);
    return [warning(`${deleted}, and only the files that git holds were restored`, details)];
  } catch (thrown) {
    return [warning(`${deleted}, and it could not be restored: ${messageOf(thrown)}`, details)];
  }
}

/** For an app that failed before it could call `synthFleet`. The output of any other cdk8s app is left alone. */
export function restoreDistOfProject(cwd: string): void {
  const root = findProject(cwd)?.root;
  if (root !== undefined) restoreDist(path.join(root, 'dist'));
}
