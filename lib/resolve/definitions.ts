import type { Cluster } from '../config/cluster';
import type { Fleet } from '../config/fleet';
import { clusterSchema, fleetSchema, isDefined, policySchema, templateSchema } from '../config/schemas';
import type { AnyTemplate, Wave } from '../config/template';
import { isMap } from '../core/data';
import type { Field, Located, Problems } from '../core/field';
import { checkSettings } from '../core/settings';
import { parseSelector } from '../kubernetes/selector';
import type { ResolvedPolicy } from './model';

/** The items of a list that can be used. Its schema reports the others, and the rest is still checked. */
export function usableItems<Item>(list: readonly Item[] | undefined, isUsable: (item: unknown) => boolean): Item[] {
  return Array.isArray(list) ? list.filter(isUsable) : [];
}

/** Types catch most of these problems, but synth runs without the type checker. */
export function checkFleet(fleet: Fleet, problems: Problems): void {
  const { locate: _locate, ...props } = fleet;
  const root = problems.about(fleet);
  checkSettings(fleetSchema, props, root);
  checkWaves(fleet.waves, root.at('waves'));
  eachWithEarlier(fleet.discovery, root.at('discovery'), (source, earlier, field) => {
    if (earlier.some(({ name }) => name === source.name)) {
      field.at('name').error(`two sources are named "${source.name}"`, 'Rename one of them.');
    }
    if ('template' in source && isMap(source.template) && ![fleet.templates].flat().includes(source.template)) {
      field.at('template').error("this is not one of the fleet's `templates`", 'Add it to them.');
    }
  });
}

function checkWaves(waves: readonly Wave[] | undefined, list: Field): void {
  eachWithEarlier(waves, list, (wave, earlier, field) => {
    if (earlier.some(({ name }) => name === wave.name)) {
      field.at('name').error(`there are two waves named "${wave.name}"`, 'Rename one of them.');
    }
    if (wave.follow === 'head' && wave.window !== undefined) {
      const hint = 'Remove `window`, or remove `follow` so that the wave waits for a promotion.';
      field.at('window').error('a wave that follows the head gets every edit at once, at any time', hint);
    }
    if (wave.follow === 'head' && earlier.some(({ follow }) => follow !== 'head')) {
      const hint = 'Put the waves that follow the head first.';
      field.at('follow').error('this wave would get a change before the one ahead of it', hint);
    }
  });
}

function eachWithEarlier<Item>(
  list: readonly Item[] | undefined,
  field: Field,
  check: (item: Item, earlier: readonly Item[], field: Field) => void,
): void {
  if (!Array.isArray(list)) return;
  list.forEach((item: Item, index) => {
    if (isMap(item)) check(item, list.slice(0, index).filter(isMap) as Item[], field.at(index));
  });
}

/** The fleet's templates by name. One with errors maps to undefined, so that its instances add no further noise. */
export function validTemplates(fleet: Fleet, problems: Problems): Map<string, AnyTemplate | undefined> {
  const templates = withDistinctNames(usableItems(fleet.templates, isDefined), 'template', problems);
  return new Map(templates.map((one) => [one.name, isValidTemplate(one, problems) ? one : undefined]));
}

export function isValidTemplate(template: AnyTemplate, problems: Problems): boolean {
  const field = problems.about(template);
  checkSettings(templateSchema, template.props, field);
  checkWaves(template.props?.waves, field.at('waves'));
  return field.isValid;
}

/** A cluster with errors is kept if its instances can still be checked. */
export function usableClusters(clusters: readonly Cluster[], problems: Problems): Cluster[] {
  return withDistinctNames(clusters, 'cluster', problems).filter((cluster) => {
    const { locate: _locate, ...props } = cluster;
    checkSettings(clusterSchema, props, problems.about(cluster));
    return typeof cluster.name === 'string' && (cluster.labels === undefined || isMap(cluster.labels));
  });
}

export function validPolicies(fleet: Fleet, problems: Problems): ResolvedPolicy[] {
  return withDistinctNames(usableItems(fleet.policies, isDefined), 'policy', problems).flatMap((definition) => {
    const { locate: _locate, ...props } = definition;
    const field = problems.about(definition);
    checkSettings(policySchema, props, field);
    if ([props.object, props.cluster, props.fleet].every((check) => check === undefined)) {
      field.error('the policy checks nothing', 'Give it an `object`, `cluster` or `fleet` function.');
    }
    return field.isValid ? [{ definition, selector: parseSelector(props.where) }] : [];
  });
}

function withDistinctNames<Item extends Located & { readonly name: string }>(
  items: readonly Item[],
  noun: string,
  problems: Problems,
): Item[] {
  const byName = new Map<string, Item>();
  for (const item of items) {
    const first = byName.get(item.name);
    if (first === undefined) byName.set(item.name, item);
    else {
      const message = `the ${noun} "${item.name}" is in the fleet twice: here and at ${problems.placeOf(first)}`;
      problems.about(item).at('name').error(message, 'Remove one of them, or rename it.');
    }
  }
  return [...byName.values()];
}
