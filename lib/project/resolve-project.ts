import type { ResolvedFleet } from '../resolve/model';
import { Releases } from '../resolve/releases';
import { resolveFleet } from '../resolve/resolve-fleet';
import { Journal } from './journal';
import { brokenTemplates, withStoredInstances } from './left-alone';
import { requireOwn } from './loader/packages';
import { type CommandOptions, clockOf } from './options';
import type { Project } from './project';

/** Reads a project's data files, with its unsaved edits, and places the instances. */
export function resolveProject(project: Project, options: Pick<CommandOptions, 'now'>): ResolvedFleet {
  const fleet = resolveFleet(project.fleet, clockOf({ now: options.now ?? project.now }), withReleaseOptions(project));
  return project.leftAlone?.size ? withStoredInstances(fleet, project) : fleet;
}

/** The project with those templates left alone whose data files or releases have errors. */
export function withoutBrokenTemplates(project: Project, now: Date, except: readonly string[]): Project {
  const { problems } = resolveProject(project, { now });
  return { ...project, leftAlone: new Set(brokenTemplates(project, problems, except)) };
}

export function releasesOf(project: Project): Releases {
  return new Releases(project.root, withReleaseOptions(project));
}

function withReleaseOptions(project: Project): Project {
  return {
    ...project,
    requireOwn,
    reads: project.code?.reads,
    interruptedRelease: (template) => new Journal(project.root).task('release', template),
  };
}
