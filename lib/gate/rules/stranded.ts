import { followedBy, isMoved, syncFileOf } from '../../delivery/followed';
import { SHARED_FOLDER } from '../../delivery/layout';
import { isGenerated } from '../../formats/header';
import { objectName } from '../../kubernetes/objects';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';
import { readFormer } from '../pair-objects';

/** Only a cluster on a hub has this file. */
const HUB_MARKER = `${SHARED_FOLDER}/marker.yaml`;

/**
 * A cluster learns of a new source only through its old one, and cannot come back from a wrong one. A hub changes the
 * sync objects of its clusters from outside, so they are at risk only when they leave it.
 */
export function strandedCluster({ cluster, former, files, hasLeftFleet }: ChangeSet): Finding[] {
  const own = syncFileOf(cluster);
  const from = former.find(
    ({ path, text, isGone }) => (path === own || (path === HUB_MARKER && isGone)) && isGenerated(text),
  );
  if (from === undefined || hasLeftFleet || files.some(({ path }) => path === HUB_MARKER)) return [];
  const objects = readFormer(from) ?? [];
  const [before, after] = [followedBy(objects), followedBy(files.find(({ path }) => path === own)?.objects ?? [])];
  const object = before?.root ?? objects[0];
  if (object === undefined || (before && !isMoved(before, after))) return [];

  const message = `the cluster would stop syncing: it uses ${before?.text ?? 'its hub'}, and would have to use ${after?.text ?? 'nothing'}`;
  const hint = after
    ? `Restore the delivery. To move the cluster, approve this, publish it, and then apply what "cdk8s-fleet bootstrap <cluster>" prints.`
    : 'Restore the delivery. Without one, its workloads keep running, and no change reaches them.';
  const place = { id: from.id, kind: undefined, object: objectName(object) };
  return [{ type: 'outage', needs: 'hazard', ...place, message, hint, outcome: after?.text }];
}
