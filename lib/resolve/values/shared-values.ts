import { isDeepStrictEqual } from 'node:util';
import { memoize, ownValue } from '../../core/data';
import { FleetError } from '../../core/errors';
import { nodeOf, type SchemaNode } from '../../core/schema-node';
import type { DefaultsLayer, PlacedInstance } from '../model';
import type { HeldDefaults, Releases } from '../releases';
import type { StoredEntry } from '../releases/stored-defaults';
import type { Rollout } from '../rollout/model';
import { knownTo, splitMarked } from './split-values';
import type { TemplateFiles } from './template-files';

/** The values that one template's instances share: as the sources give them today, and as its releases hold them. */
export class SharedValues {
  /** The fleet's `defaults` today. */
  readonly fleet: readonly DefaultsLayer[];
  /** Each cluster's `defaults` today. */
  readonly clusters = new Map<string, readonly DefaultsLayer[]>();
  readonly #layers = new Map<string, readonly DefaultsLayer[]>();

  constructor(
    readonly rollout: Rollout,
    fleetDefaults: readonly DefaultsLayer[],
    readonly files: TemplateFiles,
    private readonly releases: Releases,
  ) {
    this.fleet = this.#own(fleetDefaults);
  }

  addCluster(name: string, defaults: readonly DefaultsLayer[]): void {
    this.clusters.set(name, this.#own(defaults));
  }

  /** The entries that may select an instance, lowest first. */
  layersFor({ cluster, stage }: PlacedInstance): readonly DefaultsLayer[] {
    const release = stage.frozenFolder === undefined ? undefined : stage.release;
    const key = `${cluster.name}/${release}`;
    let layers = this.#layers.get(key);
    if (layers === undefined) {
      layers = this.#layersOn(cluster.name, release);
      this.#layers.set(key, layers);
    }
    return layers;
  }

  /** The entries that the working copy reads on a cluster, lowest first. */
  todayOn(cluster: string): DefaultsLayer[] {
    return [...this.fleet, ...this.files.values, ...(this.clusters.get(cluster) ?? [])];
  }

  /** The schemas of the releases that a rollback would return to. Their keys may stay in the lists. */
  readonly formerSchemas = (): readonly SchemaNode[] =>
    Object.values(this.rollout.state?.waves ?? {}).flatMap(({ previous }) =>
      previous === undefined || this.rollout.pinned.has(previous) ? [] : this.#schemaOf(previous),
    );

  readonly #schemaOf = memoize((release: string): SchemaNode[] => {
    try {
      return [nodeOf(this.releases.load(this.rollout.template.name, release, []).template.values)];
    } catch (thrown) {
      // Nothing runs it, so it must not stop a synth.
      if (FleetError.isFleetError(thrown)) return [];
      throw thrown;
    }
  });

  #own(defaults: readonly DefaultsLayer[]): DefaultsLayer[] {
    return defaults.filter(({ template }) => template === this.rollout.template.name);
  }

  #layersOn(cluster: string, release: string | undefined): DefaultsLayer[] {
    const ofCluster = this.clusters.get(cluster) ?? [];
    const loaded = release === undefined ? undefined : this.rollout.pinned.get(release);
    if (loaded === undefined) return this.todayOn(cluster);
    const held = loaded.defaults ?? this.files.ofOldReleases;
    if (held === undefined) return [...this.fleet, ...ofCluster];

    const { values: schema } = loaded.template;
    const marking = [schema, this.rollout.template.values];
    const markedOf = (entries: readonly DefaultsLayer[]): DefaultsLayer[] =>
      entries.flatMap((entry) => {
        const { marked, paths } = splitMarked(entry.values, marking, held.stored.withheld);
        return paths.length === 0 ? [] : [{ ...entry, values: marked, isMarkedPart: true }];
      });
    const frozen = (layer: DefaultsLayer['layer'], entries: readonly StoredEntry[]): DefaultsLayer[] =>
      entries.map((entry) => this.#frozen(layer, entry, held, nodeOf(schema)));

    const known = ownValue(held.stored.clusters, cluster);
    const ofFleet = frozen('fleet', held.stored.fleet);
    return [
      ...markedOf(this.fleet),
      ...(known ? ofFleet : withNewEntries(ofFleet, this.fleet)),
      ...markedOf(this.files.values),
      ...frozen('template', [{ selector: [], values: held.stored.template }]),
      ...(known ? [...markedOf(ofCluster), ...frozen('cluster', known)] : ofCluster),
    ].filter(({ values }) => Object.keys(values).length > 0);
  }

  #frozen(layer: DefaultsLayer['layer'], entry: StoredEntry, { file }: HeldDefaults, root: SchemaNode): DefaultsLayer {
    const { name: template } = this.rollout.template;
    const values = knownTo(root, entry.values);
    return { layer, template, selector: entry.selector, values, isFrozen: true, locate: () => ({ file }) };
  }
}

/** For a cluster that a release does not know: an entry that came later may have been written for it. */
function withNewEntries(frozen: readonly DefaultsLayer[], today: readonly DefaultsLayer[]): DefaultsLayer[] {
  const left = [...frozen];
  const ordered = today.flatMap((entry) => {
    const at = left.findIndex(({ selector }) => isSameSelector(selector, entry.selector));
    return at < 0 ? entry : left.splice(at, 1);
  });
  return [...left, ...ordered];
}

function isSameSelector(a: StoredEntry['selector'], b: StoredEntry['selector']): boolean {
  const [first, second] = [a, b].map((one) =>
    one.map(({ key, operator, values = [] }) => `${key} ${operator} ${values}`),
  );
  return isDeepStrictEqual(first?.sort(), second?.sort());
}
