import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Fleet } from '../config/fleet';
import { fail } from '../core/errors';
import type { Reads } from '../exec/read-log';
import type { RenderHooks } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';
import type { ResolveOptions } from '../resolve/resolve-fleet';
import type { Conditions } from './conditions';

/** Where a project's code came from. */
export interface LoadedCode {
  /** Loading it again gives the same project. */
  readonly folder: string;
  /** The absolute paths of all that it imports. */
  readonly files: readonly string[];
  /** Those of them that are the main files of packages. */
  readonly packages: readonly string[];
  /** What the code has read while it loaded. Each build adds what its templates read. */
  readonly reads: Reads;
  /** When the loading began, as `Date.now()` gives it. */
  readonly since: number;
}

/** A fleet with the folder that it lives in. */
export interface Project extends ResolveOptions {
  readonly fleet: Fleet;
  /** Absent if the code is not all on disk, or was not loaded by a command. */
  readonly code?: LoadedCode | undefined;
  /** Templates that have errors. What `dist/` holds of them stands in for their instances, and stays as it is. */
  readonly leftAlone?: ReadonlySet<string> | undefined;
  /** The time that a `ClusterFleet` was made for. */
  readonly now?: Date | undefined;
  /** Makes a run take its objects from the charts of a `ClusterFleet`. It throws if they are not this fleet's. */
  readonly hooksFor?: ((fleet: ResolvedFleet) => RenderHooks) | undefined;
  /** Runs the code that made the `ClusterFleet` again. */
  readonly reload?: (conditions: Conditions) => Promise<Project>;
}

/**
 * The project with unsaved edits, or for another time or version. Use it before a build: the user's changes to the
 * charts of a `ClusterFleet` are code, which must run again to reach the instances that the conditions bring.
 */
export async function projectUnder(project: Project, conditions: Conditions): Promise<Project> {
  const { overlay, stagedReleases, kubernetesVersion, now } = project;
  const all = { overlay, stagedReleases, kubernetesVersion, now, ...conditions };
  return { ...project, ...(await project.reload?.(all)), ...all };
}

/** The method by which a `ClusterFleet`, perhaps of another installed copy, gives its project. */
export const AS_PROJECT: unique symbol = Symbol.for('cdk8s-fleet.asProject');

/** Makes a project of a fleet's definition or of a `ClusterFleet`. */
export function toProject(
  source: Fleet | { readonly definition: Fleet },
  fallbackRoot: string,
  { isForWriting = false } = {},
): Project {
  type Source = { [AS_PROJECT]?: (isForWriting: boolean) => Omit<Project, 'root'> } | undefined;
  const built = (source as Source)?.[AS_PROJECT]?.(isForWriting);
  const project = built ?? { fleet: source as Fleet };
  if (typeof project.fleet?.locate !== 'function' || !('templates' in project.fleet)) {
    fail('this is not a fleet', { hint: 'Give the result of defineFleet(), with its `templates`, or a ClusterFleet.' });
  }
  return { ...project, root: typeof project.fleet.root === 'string' ? project.fleet.root : fallbackRoot };
}

/** The code of a project whose every cluster can be rendered by itself. A `ClusterFleet` renders as its code runs. */
export function separableCodeOf({ code, hooksFor }: Project): LoadedCode | undefined {
  return hooksFor ? undefined : code;
}

export function distOf(project: Project): string {
  return path.join(project.root, 'dist');
}

const ENTRIES = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `clusters/index.${extension}`);

/** The nearest folder at or above `cwd` that has a `clusters/index.ts`, and that file. */
export function findProject(cwd: string): { root: string; entry: string } | undefined {
  if (!fs.existsSync(cwd)) return undefined;
  for (let root = fs.realpathSync(cwd); ; root = path.dirname(root)) {
    const entry = ENTRIES.map((name) => path.join(root, name)).find((file) => fs.existsSync(file));
    if (entry !== undefined) return { root, entry };
    if (root === path.dirname(root)) return undefined;
  }
}
