import type { ResolvedFleet } from '../resolve/model';
import { Releases } from '../resolve/releases';
import { resolveFleet } from '../resolve/resolve-fleet';
import { Journal } from './journal';
import { requireOwn } from './loader/packages';
import { type CommandOptions, clockOf } from './options';
import type { Project } from './project';

/** Reads a project's data files, with its unsaved edits, and places the instances. */
export function resolveProject(project: Project, options: Pick<CommandOptions, 'now'>): ResolvedFleet {
  return resolveFleet(project.fleet, clockOf({ now: options.now ?? project.now }), withReleaseOptions(project));
}

export function releasesOf(project: Project): Releases {
  return new Releases(project.root, withReleaseOptions(project));
}

function withReleaseOptions(project: Project): Project {
  return {
    ...project,
    requireOwn,
    interruptedRelease: (template) => new Journal(project.root).task('release', template),
  };
}
