import { isDeliveryObject } from '../../delivery/layout';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';
import { findHazards, type Hazard, type HazardContext, hazardsOfMove } from '../hazards';
import { TakenAlong } from './taken-along';
import { leavesUnit, syncObjectFinder } from './units';

/** The hazards of each object that is changed, moved or removed. */
export function objectHazards(change: ChangeSet): Finding[] {
  const cluster = hazardContextOf(change);
  const isLeavingUnit = leavesUnit(change);
  const syncObjectOf = syncObjectFinder(change);
  const takenAlong = new TakenAlong(change);
  return change.pairs.flatMap((pair) => {
    const { before, after, from, to } = pair;
    if (!before || !from || isDeliveryObject(before)) return [];
    const { id } = to ?? from;
    const hazards = findHazards(before, after, cluster, to && syncObjectOf(to));
    if (to && isLeavingUnit(pair)) hazards.push(...hazardsOfMove(before, from.id, cluster));
    return hazards.flatMap((hazard): Finding[] => {
      const finding = toFinding(hazard, id, before);
      if (hazard.type === 'data-loss' && !after) return takenAlong.spread(finding, before);
      // What may be meant is meant by a deadline.
      return hazard.mayBeMeant && change.expired.has(id) ? [] : [finding];
    });
  });
}

export function unreadableFiles({ unreadable }: ChangeSet): Finding[] {
  return unreadable.map(({ id, source }) => ({
    type: 'data-loss',
    needs: 'data-loss',
    id,
    kind: undefined,
    object: source,
    message: 'this hand-written file does not parse, so it is not known what the change removes',
    hint: 'Compare the new file with the last version that the cluster applied.',
  }));
}

export function hazardContextOf({ kubernetesVersion, engine, installed, files, pairs }: ChangeSet): HazardContext {
  let objects: KubeObject[] | undefined;
  return {
    kubernetesVersion,
    engine,
    installed,
    // New sync objects may be those of a new engine, and then it is the old one that prunes.
    isEngineNew: pairs.some(({ before, after }) => !before && after && isDeliveryObject(after)),
    added: new Set(pairs.flatMap(({ before, after }) => (!before && after ? [after] : []))),
    get objects(): KubeObject[] {
      objects ??= files.flatMap((file) => file.objects);
      return objects;
    },
  };
}

function toFinding({ mayBeMeant, ...hazard }: Hazard, id: string, object: KubeObject): Finding {
  const needs = hazard.type === 'data-loss' ? 'data-loss' : mayBeMeant ? undefined : 'hazard';
  // The message tells two losses of one object apart, as when it is scaled down twice.
  const outcome = needs === 'data-loss' ? hazard.message : undefined;
  return { ...hazard, needs, outcome, id, kind: object.kind, object: objectName(object) };
}
