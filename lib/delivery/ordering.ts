import type { KubeMetadata, KubeObject } from '../kubernetes/objects';

/** A `declared` need is in a template's `needs`. An `inferred` one follows from a CRD and its user. */
type NeedSource = 'declared' | 'inferred';

/** Where a unit stands among those of its cluster, and what its own objects wait for. */
export interface UnitOrder {
  /** The units that it needs. */
  readonly after: readonly { readonly name: string; readonly isDeclared: boolean }[];
  /** Set if another unit needs it. */
  readonly awaited: NeedSource | undefined;
  /** The kinds that the server refuses until the rest of the unit exists, or runs. */
  readonly lateKinds: readonly { readonly group: string; readonly kind: string }[];
  readonly hasAwaitedJob: boolean;
  readonly hasCustomResources: boolean;
}

/** How an engine applies one thing after another. */
export interface Ordering {
  /** Whether one object that fails its dry run on the server keeps all others of its unit from being applied. */
  readonly triesWholeUnitFirst: boolean;
  /** The sync objects that take the place of a unit's own, which has its patches already. */
  arrange(sync: KubeObject, order: UnitOrder): KubeObject[];
  /** What a unit's marker must hold besides. */
  markerObjects?(marker: KubeMetadata, order: UnitOrder): KubeObject[];
  /** The annotation, if any, with which an object makes its whole unit wait for health. */
  waitingAnnotation?(object: KubeObject): string | undefined;
  /** Whether an object is a Job that must succeed before the rest of its unit is applied. */
  isAwaitedJob?(object: KubeObject): boolean;
}
