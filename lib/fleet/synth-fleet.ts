import * as fs from 'node:fs';
import * as path from 'node:path';
import { reportIfUncaught, reportWarnings } from '../cli/app-report';
import type { Fleet } from '../config/fleet';
import { FleetError, fail, messageOf } from '../core/errors';
import type { Problem } from '../core/problem';
import { withLockSync } from '../output/lock';
import { distOf, toProject } from '../project/project';
import type { ClusterFleet } from './cluster-fleet';
import { restoreDist } from './restore-dist';
import { type SynthOptions, type SynthResult, synthProject } from './synth';

const LINK = path.join(path.sep, '.fleet', 'synth');

export function synthFleet(fleet: Fleet | ClusterFleet, options: SynthOptions = {}): SynthResult {
  const asked = process.env.CDK8S_OUTDIR ? path.resolve(process.env.CDK8S_OUTDIR) : undefined;
  const notes: Problem[] = [];
  try {
    const project = toProject(fleet, path.resolve(options.cwd ?? '.'), { isForWriting: !options.dryRun });
    const dist = distOf(project);
    const link = asked?.endsWith(LINK) ? asked : undefined;
    const output = link === undefined && asked !== undefined ? asked : dist;
    notes.push(...restoreDist(dist));

    const work = (): SynthResult => {
      const result = synthProject(project, options, output);
      if (link !== undefined && !options.dryRun) linkTo(dist, link);
      return result;
    };
    const result = options.dryRun ? work() : withLockSync(project.root, work);
    const problems = [...result.problems, ...notes];
    if (asked !== undefined) reportWarnings(problems);
    return { ...result, problems };
  } catch (thrown) {
    if (!FleetError.isFleetError(thrown)) throw thrown;
    const { problems, refused } = thrown;
    const failure = notes.length === 0 ? thrown : new FleetError([...problems, ...notes], { refused, cause: thrown });
    reportIfUncaught(failure);
    throw failure;
  }
}

/** `cdk8s synth` lists and validates its output folder afterwards. Next time it deletes the link, and not `dist/`. */
function linkTo(dist: string, link: string): void {
  try {
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.rmSync(link, { recursive: true, force: true });
    const target = path.relative(fs.realpathSync(path.dirname(link)), fs.realpathSync(dist));
    // On Windows a junction needs no privilege; elsewhere the type is ignored.
    fs.symlinkSync(target, link, 'junction');
  } catch (thrown) {
    fail(`dist/ is written, but .fleet/synth cannot be linked to it: ${messageOf(thrown)}`, {
      hint: 'Run "cdk8s-fleet synth", which needs no link.',
    });
  }
}
