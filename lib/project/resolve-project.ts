import type { ResolvedFleet } from '../resolve/model';
import { resolveFleet } from '../resolve/resolve-fleet';
import { requireOwn } from './loader/packages';
import { type CommandOptions, clockOf } from './options';
import type { Project } from './project';

/** Reads a project's data files, with its unsaved edits, and places the instances. */
export function resolveProject(project: Project, options: Pick<CommandOptions, 'now'>): ResolvedFleet {
  return resolveFleet(project.fleet, clockOf(options), { ...project, requireOwn });
}
