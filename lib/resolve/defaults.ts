import type { Cluster } from '../config/cluster';
import type { Fleet } from '../config/fleet';
import type { Defaults } from '../config/instance';
import { isMap } from '../core/data';
import type { Problems } from '../core/field';
import { matches, type Selector } from '../kubernetes/selector';
import { isDefined } from './definitions';
import { Inspection } from './findings';
import type { PlacedInstance, ValueLayer } from './model';
import { type Templates, templateOf } from './placing';

/** A `defaults` entry whose selector has been read. */
export interface DefaultsLayer extends ValueLayer {
  readonly template: string;
  readonly selector: Selector;
}

export function readDefaults(
  owner: Fleet | Cluster,
  layer: 'fleet' | 'cluster',
  templates: Templates,
  problems: Problems,
): DefaultsLayer[] {
  const isDefaults = (item: Defaults): boolean => isDefined(item) && 'values' in item && 'template' in item;
  const entries = new Inspection(problems.about(owner)).list(
    ['defaults'],
    owner.defaults,
    isDefaults,
    'the result of template.defaults()',
  );
  return entries.flatMap((entry) => {
    const inspect = new Inspection(problems.about(entry));
    inspect.keys([], entry, ['template', 'values', 'where']);
    templateOf(entry, templates, inspect);
    inspect.expect(['values'], entry.values ?? null, isMap(entry.values), 'a map of values');
    const selector = inspect.selector(['where'], entry.where) ?? [];
    const { template, values, locate } = entry;
    return inspect.isValid ? [{ layer, template, selector, values, locate }] : [];
  });
}

/** The layers of an instance's values, lowest first. */
export function layersOf(instance: PlacedInstance, defaults: readonly DefaultsLayer[]): ValueLayer[] {
  const layers: ValueLayer[] = defaults.filter(
    ({ template, selector }) =>
      template === instance.template.name && matches(selector, instance.cluster.labels, instance.labels),
  );
  const { declared } = instance;
  const { values } = declared.props;
  if (values !== undefined) layers.push({ layer: 'instance', values, locate: (field) => declared.locate(field) });
  return layers;
}
