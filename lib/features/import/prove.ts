import { error, hasErrors, type Problem } from '../../core/problem';
import type { KubeObject } from '../../kubernetes/objects';
import { renderCluster } from '../../render/render-cluster';
import { RenderRun } from '../../render/render-run';
import type { ResolvedFleet } from '../../resolve/model';
import { differences } from './differences';
import type { PlacedOriginal } from './place';

export type ObjectsById = ReadonlyMap<string, readonly KubeObject[]>;

/** What each instance of a template renders, on every cluster. */
export function renderTemplate(fleet: ResolvedFleet, template: string, problems: Problem[]): ObjectsById {
  const run = new RenderRun(fleet);
  const rendered = fleet.clusters.flatMap((cluster) => {
    const instances = cluster.instances.filter((one) => one.template.name === template);
    return instances.length === 0 ? [] : renderCluster({ ...cluster, instances }, run, problems).instances;
  });
  return new Map(rendered.map(({ instance, objects }) => [instance.id, objects]));
}

/** Why the edited fleet does not give the originals, or changes the template's earlier instances. */
export function disproofs(
  fleet: ResolvedFleet,
  template: string,
  originals: readonly PlacedOriginal[],
  earlier: ObjectsById,
): Problem[] {
  const problems = [...fleet.problems];
  const rendered = renderTemplate(fleet, template, problems);
  if (hasErrors(problems)) return problems.filter(({ severity }) => severity === 'error');
  const ofNew = originals.flatMap(({ id, path, objects }) =>
    differences(objects, rendered.get(id) ?? []).map((problem) => ({ ...problem, file: path, instance: id })),
  );
  const ofEarlier = [...earlier].flatMap(([instance, objects]) =>
    differences(objects, rendered.get(instance) ?? []).map(({ object, field }) =>
      error('the import would change this instance, which is there already', { instance, object, field }),
    ),
  );
  return [...ofNew, ...ofEarlier];
}
