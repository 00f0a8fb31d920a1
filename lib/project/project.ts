import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Fleet } from '../config/fleet';
import { fail } from '../core/errors';
import type { RenderedCluster } from '../render/model';
import type { ResolveOptions } from '../resolve/resolve-fleet';

/** A fleet with the folder that it lives in. */
export interface Project extends ResolveOptions {
  readonly fleet: Fleet;
  /** Applies what the user changed in the charts of a `ClusterFleet` that they built. */
  readonly amend?: (rendered: RenderedCluster) => RenderedCluster;
}

/** The method by which a `ClusterFleet`, perhaps of another installed copy, gives its project. */
export const AS_PROJECT: unique symbol = Symbol.for('cdk8s-fleet.asProject');

/** Makes a project of a fleet's definition or of a `ClusterFleet`. */
export function toProject(source: Fleet | { readonly definition: Fleet }, fallbackRoot: string): Project {
  const built = (source as { [AS_PROJECT]?: () => Omit<Project, 'root'> } | undefined)?.[AS_PROJECT]?.();
  const project = built ?? { fleet: source as Fleet };
  if (typeof project.fleet?.locate !== 'function' || !('templates' in project.fleet)) {
    fail('this is not a fleet', { hint: 'Give the result of defineFleet(), with its `templates`, or a ClusterFleet.' });
  }
  return { ...project, root: typeof project.fleet.root === 'string' ? project.fleet.root : fallbackRoot };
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
