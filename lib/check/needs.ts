import type { AnyTemplate } from '../config/template';
import { displaySource } from '../core/call-site';
import { append } from '../core/data';
import { error, type Problem, type ProblemDetails } from '../core/problem';
import { listSome, suggest } from '../core/text';
import { declaredNeeds, type Need, needsAmong } from '../delivery/needs';
import type { RenderedCluster, RenderedInstance } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';

/** A need, or the use of a Namespace that another template renders. */
interface Link extends Need {
  readonly namespace?: string;
}

/** Finds a need that the fleet or a cluster lacks. It needs no rendering, so it sees the whole fleet. */
export function checkNeedsArePresent({ clusters, templates, folder }: ResolvedFleet): Problem[] {
  const problems = new Map<string, { clusters: string[]; template: AnyTemplate; needed: string }>();
  const note = (template: AnyTemplate, needed: string, on: readonly string[]): void => {
    const key = `${template.name} ${needed}`;
    problems.set(key, { template, needed, clusters: [...(problems.get(key)?.clusters ?? []), ...on] });
  };
  for (const { name, instances } of clusters) {
    const versions = new Set(instances.map(({ template }) => template));
    const present = new Set([...versions].map((template) => template.name));
    for (const template of versions) {
      for (const needed of declaredNeeds(template)) if (!present.has(needed)) note(template, needed, [name]);
    }
  }
  for (const template of templates.values()) {
    for (const needed of declaredNeeds(template)) if (!templates.has(needed)) note(template, needed, []);
  }
  return [...problems.values()].map(({ clusters: lacking, template, needed }) => {
    const place = placeOf(template, folder);
    if (!templates.has(needed)) {
      const hint = `Add it to the fleet's templates. ${suggest(needed, templates.keys())}`;
      return error(`"${template.name}" needs the template "${needed}", which the fleet does not have`, {
        ...place,
        hint,
      });
    }
    const names = listSome([...new Set(lacking)]);
    const hint = `Add an instance of "${needed}" there, or remove those of "${template.name}".`;
    return error(`"${template.name}" needs "${needed}", which has no instance on ${names}`, { ...place, hint });
  });
}

/** Finds templates that would wait for each other. */
export function checkCycles({ cluster, instances }: RenderedCluster, { fleet }: RenderRun): Problem[] {
  const isSplit = cluster.delivery?.split !== undefined;
  // One unit applies all its CRDs and Namespaces first, so there only declared needs can form a cycle.
  const needs = needsAmong(instances).filter(({ kind }) => isSplit || kind === undefined);
  if (needs.length === 0) return [];
  const links = new Map<string, Link[]>();
  for (const link of [...needs, ...(isSplit ? namespaceLinks(instances) : [])]) append(links, link.template, link);
  for (const need of needs) {
    const cycle = pathTo(need.template, [need], links, new Set());
    const template = instances.find(({ instance }) => instance.template.name === need.template)?.instance.template;
    if (cycle === undefined || template === undefined) continue;
    const message = `on ${cluster.name}, the order of the templates has a cycle: ${cycle.map(describe).join(', and ')}`;
    const hint = cycle.every(({ kind, namespace }) => !kind && !namespace)
      ? 'Remove one of these needs.'
      : 'Move what one of them waits for, or the objects that wait for it, to a template of their own.';
    return [error(message, { ...placeOf(template, fleet.folder), hint })];
  }
  return [];
}

function pathTo(
  goal: string,
  path: readonly Link[],
  links: ReadonlyMap<string, Link[]>,
  seen: Set<string>,
): readonly Link[] | undefined {
  const { needed } = path.at(-1) as Link;
  if (needed === goal) return path;
  if (seen.has(needed)) return undefined;
  seen.add(needed);
  for (const next of links.get(needed) ?? []) {
    const found = pathTo(goal, [...path, next], links, seen);
    if (found) return found;
  }
  return undefined;
}

/** These give no order, since a retry finds the Namespace. But it never comes if its template waits for the user. */
function namespaceLinks(instances: readonly RenderedInstance[]): Link[] {
  const makers = new Map<string | undefined, string>();
  for (const { instance, objects } of instances) {
    for (const { kind, metadata } of objects)
      if (kind === 'Namespace') makers.set(metadata.name, instance.template.name);
  }
  return instances.flatMap(({ instance: { template }, objects }) =>
    objects.flatMap(({ metadata: { namespace } }) => {
      const needed = makers.get(namespace) ?? template.name;
      return needed === template.name ? [] : [{ template: template.name, needed, namespace }];
    }),
  );
}

function describe({ template, needed, kind, namespace }: Link): string {
  if (kind) return `"${template}" has a ${kind}, whose CRD is in "${needed}"`;
  return namespace ? `"${template}" uses the Namespace ${namespace} of "${needed}"` : `"${template}" needs "${needed}"`;
}

function placeOf(template: AnyTemplate, folder: string): ProblemDetails {
  return { ...displaySource(folder, template.locate()), field: 'needs' };
}
