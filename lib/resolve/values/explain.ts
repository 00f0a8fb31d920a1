import type { Cluster } from '../../config/cluster';
import type { ClusterWithFacts } from '../../config/context';
import { displaySource } from '../../core/call-site';
import { type FieldPath, formatPath, isMap, valueAt } from '../../core/data';
import { maskedValues } from '../../secrets/values';
import type { ResolvedInstance, ValueLayer } from '../model';
import { originOf } from './layering';

/**
 * A layer that sets a value, and where. `schema` is the template's default, which has a file and no line. `template` is
 * what `release --set` stored.
 */
export interface ValueOrigin {
  readonly layer: 'schema' | 'fleet' | 'template' | 'cluster' | 'instance';
  readonly file?: string;
  readonly line?: number;
}

export interface ExplainedValue extends ValueOrigin {
  /** Such as `replicas` or `env.BATCH_SIZE`. A list is one value, since a layer replaces it whole. */
  readonly path: string;
  readonly value: unknown;
  /** The lower layers that set it too, highest first. */
  readonly overrides: readonly ValueOrigin[];
  /** Set if a patch replaces it in the objects. `value` is absent if the patch removes the field. */
  readonly patched?: { readonly value?: unknown; readonly file?: string; readonly line?: number };
}

/** Each of an instance's values, with the layer that set it. */
export function explainValues(instance: ResolvedInstance, folder: string): ExplainedValue[] {
  const { layers, template } = instance;
  return leavesOf(maskedValues(instance), []).map(([path, value]) => {
    const describe = ({ layer, locate }: ValueLayer): ValueOrigin => ({
      layer,
      ...displaySource(folder, locate(['values', ...path])),
    });
    const top = originOf(layers, path);
    // A `null` that the schema does not take removes the key, so its default applies.
    const origin = top && (value === null || valueAt(top.values, path) !== null) ? top : undefined;
    const overridden = layers.filter((layer) => layer !== origin && valueAt(layer.values, path) !== undefined);
    const source = origin ? describe(origin) : { layer: 'schema' as const, file: fileOf(template, folder) };
    return { path: formatPath(path), value, ...source, overrides: overridden.reverse().map(describe) };
  });
}

export interface ExplainedFact {
  /** Such as `domain` or `network.mtu`. */
  readonly path: string;
  readonly value: unknown;
  /** Set if the cluster leaves it to the template's default. `file` is then the template's, with no line. */
  readonly isDefault?: true;
  readonly file?: string;
  readonly line?: number;
}

/** Each fact that an instance's template declares. */
export function explainFacts({ template, cluster }: ResolvedInstance, given: Cluster, folder: string): ExplainedFact[] {
  if (template.props.facts === undefined) return [];
  return leavesOf((cluster as ClusterWithFacts).facts, []).map(([path, value]) => {
    const place =
      valueAt(given.facts, path) == null
        ? { isDefault: true as const, file: fileOf(template, folder) }
        : displaySource(folder, given.locate(['facts', ...path]));
    return { path: formatPath(path), value, ...place };
  });
}

/** A schema does not record its lines, and that of `defineTemplate` would point at the wrong one. */
function fileOf(template: ResolvedInstance['template'], folder: string): string | undefined {
  return displaySource(folder, template.locate())?.file;
}

function leavesOf(value: unknown, path: FieldPath): [FieldPath, unknown][] {
  if (!isMap(value) || (path.length > 0 && Object.keys(value).length === 0)) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : leavesOf(item, [...path, key])));
}
