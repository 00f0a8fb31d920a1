import type { InstanceProps } from '../../config/instance';
import { append, type FieldPath, formatPath } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import { hasErrors, type Problem, warning } from '../../core/problem';
import { nodeOf } from '../../core/schema-node';
import type { Draft } from '../../fleet/change-sources';
import type { KubeObject } from '../../kubernetes/objects';
import { entriesOf } from '../../project/entries';
import { resolveProject } from '../../project/resolve-project';
import { renderCluster } from '../../render/render-cluster';
import { RenderRun } from '../../render/render-run';
import type { PlacedInstance, ResolvedCluster } from '../../resolve/model';
import { withoutOurs } from './differences';
import { fitEntries } from './fit';
import { propsOf } from './list-text';
import type { ImportedEntry } from './model';
import type { PlacedOriginal } from './place';

/** Entries with which a template that the fleet has gives the originals, each from the release that its wave runs. */
export function fitExisting(
  draft: Draft,
  template: string,
  originals: readonly PlacedOriginal[],
  notes: Problem[],
): ImportedEntry[] {
  // Bare entries are placed first, to learn their waves.
  const project = draft.edited();
  const overlay = new Map(project.overlay);
  for (const { id } of originals) overlay.set(`clusters/${id}.yaml`, 'values: {}\n');
  const fleet = resolveProject({ ...project, overlay }, draft);
  failOnErrors(fleet.problems);
  const run = new RenderRun(fleet);
  const placed = entriesOf(fleet);
  const ids = new Set(originals.map(({ id }) => id));
  const examples = [...placed.values()]
    .filter((one) => one.template.name === template && !ids.has(one.id))
    .flatMap((one) => fleet.resolveInstance(one, []) ?? [])
    .map(({ values }) => values);

  function render(like: PlacedInstance, entry: ImportedEntry): KubeObject[] | undefined {
    const { name } = entry;
    const declared = { template, name, props: propsOf(entry) as InstanceProps, locate: like.declared.locate };
    const instance = { ...like, id: `${like.cluster.name}/${template}/${name}`, name, declared };
    const cluster = fleet.clusters.find((one) => one.name === like.cluster.name) as ResolvedCluster;
    const problems: Problem[] = [];
    const [rendered] = renderCluster({ ...cluster, instances: [instance] }, run, problems).instances;
    const wanted = originals.find(({ id }) => id === instance.id)?.objects ?? [];
    const namesake = ({ kind, metadata }: KubeObject): KubeObject | undefined =>
      wanted.find((one) => one.kind === kind && one.metadata.name === metadata.name);
    return hasErrors(problems) ? undefined : rendered?.objects.map((one) => withoutOurs(one, namesake(one)));
  }

  const groups = new Map<string, PlacedOriginal[]>();
  for (const original of originals) {
    append(groups, `${original.cluster}/${placed.get(original.id)?.stage.release}`, original);
  }
  return [...groups.values()].flatMap((group) => {
    const like = placed.get((group[0] as PlacedOriginal).id) as PlacedInstance;
    const schema = nodeOf(like.template.values);
    const onGuess = (name: string, path: FieldPath): void => {
      const instance = `${like.cluster.name}/${template}/${name}`;
      const hint = "It changes nothing today. Put the right one in the instance's entry before the template uses it.";
      const message =
        'the original does not show this required value, so it was made up or copied from another instance';
      notes.push(warning(message, { instance, field: formatPath(path), hint }));
    };
    return fitEntries(group, { name: template, schema, examples, render: (entry) => render(like, entry) }, onGuess);
  });
}
