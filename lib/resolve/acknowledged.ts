import type { Acknowledgement } from '../config/acknowledgement';
import type { AnyTemplate } from '../config/template';
import { displaySource } from '../core/call-site';
import { isMap } from '../core/data';
import { idMatcher, isIdGlob } from '../core/id-glob';
import type { Problem } from '../core/problem';
import { headlineOf } from '../core/problem-report';
import type { ResolvedFleet } from './model';

type Scopes = Pick<ResolvedFleet, 'definition' | 'templates' | 'clusters' | 'folder'>;

/**
 * Leaves out the warnings that their template, their cluster or the fleet acknowledges. A template's working copy speaks
 * for its releases too, since nobody can edit those. `cluster` is the one that the problems were found on, if known.
 */
export function withoutAcknowledged(problems: readonly Problem[], fleet: Scopes, cluster?: string): Problem[] {
  const clusters = new Map(problems.length === 0 ? [] : fleet.clusters.map((one) => [one.name, one.definition]));
  return problems.filter((problem) => {
    if (problem.severity === 'error') return true;
    const id = problem.instance ?? cluster;
    const lists = [
      fleet.definition.acknowledge,
      clusters.get(id?.split('/')[0] ?? '')?.acknowledge,
      ...templatesOf(problem, fleet).map(({ props }) => props.acknowledge),
    ];
    return !lists.flat().some((entry) => covers(entry, problem, id));
  });
}

/** That of the problem's instance, or else those whose files it is about. */
function templatesOf({ instance, file }: Problem, { templates, folder }: Scopes): AnyTemplate[] {
  if (instance !== undefined) return [templates.get(instance.split('/')[1] ?? '') ?? []].flat();
  if (file === undefined) return [];
  return [...templates.values()].filter(
    ({ name, locate }) => file.startsWith(`apps/${name}/`) || file === displaySource(folder, locate())?.file,
  );
}

function covers(entry: Acknowledgement | undefined, problem: Problem, id: string | undefined): boolean {
  // The check of the settings reports an entry that is not valid.
  if (!isMap(entry) || typeof entry.warning !== 'string' || !headlineOf(problem).includes(entry.warning)) return false;
  if (entry.id === undefined) return true;
  return id !== undefined && typeof entry.id === 'string' && isIdGlob(entry.id) && idMatcher([entry.id])(id);
}
