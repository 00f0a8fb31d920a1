import { isProtectedFromPruning } from '../../delivery';
import { isDeliveryObject } from '../../delivery/layout';
import { isGenerated } from '../../formats/header';
import { groupKindOf, type KubeObject, objectName } from '../../kubernetes/objects';
import { type FormerFile, isInstanceId } from '../../output/compare';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';
import { losesUnit } from './units';

const JOB = 'Job.batch';

/** The objects that count towards the limits: those of instances and hand-written files, unless they have expired. */
export function removals(change: ChangeSet): Finding[] {
  const lost = lostObjects(change).filter(({ from }) => !change.expired.has(from.id));
  const counted = lost.filter(({ from }) => isInstanceId(from.id) || !isGenerated(from.text));
  // Shared files follow from the instances. They count only for a cluster that leaves with nothing else.
  const shown = change.hasLeftFleet && change.expired.size + counted.length === 0 ? lost : counted;
  return shown.map((it) => toFinding('removal', it, change, 'would be removed'));
}

/**
 * Objects that go together with their sync object. An expiry allows deleting them, but not leaving them running. One that
 * is protected would have stayed anyway.
 */
export function unprunedRemovals(change: ChangeSet): Finding[] {
  const isOrphaned = losesUnit(change);
  const message = 'its sync object goes or is renamed in the same change, so what is removed may be left running';
  const hint = 'First deliver the removal. Then remove the template, rename the fleet or change `split`.';
  return lostObjects(change)
    .filter(({ before, from }) => isOrphaned(from) && !isProtectedFromPruning(before))
    .map((it) => ({ ...toFinding('unpruned', it, change, message), hint }));
}

interface Lost {
  readonly before: KubeObject;
  readonly from: FormerFile;
}

function lostObjects({ pairs }: ChangeSet): Lost[] {
  // A Job cannot change, so a new one in its place is how it is updated.
  const withNewJob = new Set(
    pairs.flatMap(({ before, after, to }) => (!before && after && groupKindOf(after) === JOB ? [to?.id] : [])),
  );
  return pairs.flatMap(({ before, after, from }) => {
    // Deleting a sync object deletes nothing else.
    if (!before || !from || after || isDeliveryObject(before)) return [];
    return groupKindOf(before) === JOB && withNewJob.has(from.id) ? [] : [{ before, from }];
  });
}

function toFinding(type: Finding['type'], { before, from }: Lost, { gone }: ChangeSet, message: string): Finding {
  const kind = gone.has(from.id) ? undefined : before.kind;
  return { type, needs: 'delete', id: from.id, kind, object: objectName(before), message };
}
