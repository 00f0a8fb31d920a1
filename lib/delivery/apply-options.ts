import type { StringMap } from '../core/data';
import { definedKinds, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import type { KindOrigin } from './engine';
import { ENGINES, engineNamed } from './index';
import { isDeliveryObject } from './layout';
import type { ResolvedDelivery } from './settings';

type Objects = readonly KubeObject[];

/** Gives a function that adds to one file's objects how their engine is to apply them. `files` are all of the cluster's. */
export function applyOptionsFor(
  delivery: ResolvedDelivery | undefined,
  files: readonly { readonly objects: Objects }[],
): (objects: Objects) => Objects {
  const engine = delivery && engineNamed(delivery.engine);
  if (engine?.withApplyOptions === undefined) return (objects) => objects;
  const { withApplyOptions, syncKind } = engine;
  const defined = new Set(files.flatMap(({ objects }) => definedKinds(objects)));
  const originOf = (object: KubeObject): KindOrigin => {
    if (!isCustom(object) || (object.kind === syncKind && isDeliveryObject(object))) return 'built-in';
    return defined.has(groupKindOf(object)) ? 'output' : 'elsewhere';
  };
  return (objects) => objects.map((object) => withApplyOptions(object, originOf(object)));
}

/** Gives a function for the annotations that a hand-written object lacks, to be applied as these generated ones are. */
export function missingApplyOptions(generated: Objects): (object: KubeObject) => StringMap {
  // Every delivered cluster has a sync object or a marker, which shows whose options its objects have.
  const sample = generated.find(isDeliveryObject);
  const engine = sample && ENGINES.find(({ withApplyOptions }) => withApplyOptions?.(sample, 'built-in') === sample);
  return (object) => {
    const wanted = engine?.withApplyOptions?.(object, isCustom(object) ? 'output' : 'built-in').metadata.annotations;
    const given = object.metadata.annotations ?? {};
    return Object.fromEntries(Object.entries(wanted ?? {}).filter(([key, value]) => given[key] !== value));
  };
}
