import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Fleet } from '../config/fleet';
import { displayPath, displaySource, userFrameOf } from '../core/call-site';
import { FleetError, fail, failOnErrors, messageOf } from '../core/errors';
import { error, type Source } from '../core/problem';
import { type Conditions, whileLoading } from './conditions';
import { loadModule, type UnsavedFiles } from './loader/load-module';
import { refuseOtherApps } from './loader/other-apps';
import { mapStack } from './loader/stack-traces';
import { findProject, type Project, toProject } from './project';

interface LoadOptions extends Conditions {
  readonly unsaved?: UnsavedFiles | undefined;
}

/** Loads the fleet that `clusters/index.ts` exports, from a folder or the nearest one above it. Nothing is cached. */
export async function loadProject(cwd: string = process.cwd(), options: LoadOptions = {}): Promise<Project> {
  const { unsaved, now, overlay, stagedReleases, kubernetesVersion } = options;
  const since = Date.now();
  const { root, entry } = findEntry(cwd);
  const loading = { root, now, overlay, stagedReleases, kubernetesVersion, problems: [] };
  try {
    refuseOtherApps(entry);
    const { exports, ...loaded } = await whileLoading(loading, () => loadModule(entry, root, unsaved));
    const exported = exports.default;
    if (exported === undefined) {
      fail('there is no default export', { hint: 'End the file with: export default defineFleet({ … });' });
    }
    const code = unsaved?.size ? undefined : { folder: root, ...loaded, since };
    const project = { ...toProject(exported as Fleet, root), code };
    if (project.hooksFor === undefined) return { ...project, parsedLists: new Map() };
    return { ...project, reload: (conditions) => loadProject(root, { unsaved, ...conditions }) };
  } catch (thrown) {
    // The code may have failed only because it looked for an instance that did not render.
    failOnErrors(loading.problems);
    const source = displaySource(root, placeOf(thrown)) ?? { file: displayPath(root, entry), line: 1 };
    if (!FleetError.isFleetError(thrown)) {
      const hint = 'Fix the code at this line, or what it reads.';
      throw new FleetError([error(`loading the fleet threw: ${messageOf(thrown)}`, { ...source, hint })], {
        cause: thrown,
      });
    }
    const located = thrown.problems.map((problem) => (problem.file ? problem : { ...problem, ...source }));
    throw new FleetError(located, { refused: thrown.refused, cause: thrown });
  }
}

/** Where the loaded code threw. The frames below the loader's own belong to whoever called it. */
function placeOf(thrown: unknown): Source | undefined {
  const [stack = ''] = String(Object(thrown).stack).split(/^\s*at .*\bload(?:Module|Project) \(/m);
  return userFrameOf({ stack: mapStack(stack) });
}

export function findEntry(cwd: string): { root: string; entry: string } {
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    fail(`there is no folder ${cwd}`, { hint: "Give the project's folder, or one inside it." });
  }
  return (
    findProject(cwd) ??
    fail(`found no clusters/index.ts in ${path.resolve(cwd)} or above it`, {
      hint: 'Run this in a fleet\'s project, name its folder with --cwd, or start one with "cdk8s-fleet init".',
    })
  );
}
