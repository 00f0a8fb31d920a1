import { isGenerated } from '../../../formats/header';
import type { Compared } from '../../../gate/baselines';
import type { ClusterComparison } from '../../../output/compare';

/**
 * The generated files and the hand-written ones, since the engine applies both. Unlike `whole`, it leaves out generated
 * files that only the last commit still has.
 */
export function withOwnFiles(compared: Compared, isInFleet: boolean): ClusterComparison {
  const { cluster, unchanged, fresh, former, whole } = compared;
  // A folder that never had generated files is no cluster's.
  if (whole.former === former || (!isInFleet && former.length === 0)) return compared;
  const isOwn = ({ text }: { readonly text: string }): boolean => !isGenerated(text);
  return {
    cluster,
    unchanged: [...unchanged, ...whole.unchanged.filter(isOwn)],
    fresh: [...fresh, ...whole.fresh.filter(isOwn)],
    former: [...former, ...whole.former.filter(isOwn)],
  };
}
