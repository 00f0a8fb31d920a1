import { displaySource } from '../core/call-site';
import { Field, Problems } from '../core/field';
import type { Problem } from '../core/problem';
import { ENGINE_NAMES, engineNamed } from '../delivery';
import { checkSizes } from '../delivery/sizes';
import { objectName } from '../kubernetes/objects';
import type { OutputFile, RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';
import { withoutSecrets } from '../secrets/values';
import { checkOwnedFields } from './owned-fields';
import { checkSyncPatches } from './sync-patches';

/** Has each engine check its clusters against each other, and tries the patches of their sync objects. */
export function checkDeliveries(fleet: ResolvedFleet): Problem[] {
  const problems = new Problems(fleet.folder);
  for (const engine of ENGINE_NAMES) {
    const clusters = fleet.clusters.flatMap(({ name, delivery, definition }) =>
      delivery?.engine === engine ? [{ name, delivery, field: problems.about(definition).at('delivery') }] : [],
    );
    engineNamed(engine).checkClusters?.(clusters);
  }
  return [...problems.list, ...checkSyncPatches(fleet)];
}

/** Finds the objects that a cluster's engine cannot deliver, and the sync objects that would be too large for it. */
export function checkDeliveredFiles(
  { cluster: { name, delivery }, instances }: RenderedCluster,
  { fleet }: RenderRun,
  files: readonly OutputFile[],
): Problem[] {
  if (delivery === undefined) return [];
  const engine = engineNamed(delivery.engine);
  const ofObjects = files.flatMap(({ id, objects }) => {
    const problems: Problem[] = [];
    for (const object of objects) {
      const field = Field.into(problems, () => ({ object: objectName(object) }));
      engine.checkObject(object, field, delivery.settings);
      checkOwnedFields(object, field, delivery);
    }
    if (problems.length === 0) return [];
    const instance = instances.find((rendered) => rendered.instance.id === id)?.instance;
    const place = { ...displaySource(fleet.folder, instance?.declared.locate()), instance: id };
    return (instance ? withoutSecrets(problems, instance) : problems).map((problem) => ({ ...place, ...problem }));
  });
  return [...ofObjects, ...checkSizes(name, delivery, files)];
}
