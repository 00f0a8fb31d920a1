import { definedKinds, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';
import type { KindOrigin } from './engine';
import { engineNamed } from './index';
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
