import { canonicalJson } from '../../core/canonical-json';
import { groupBy, memoize } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { count, listSome } from '../../core/text';
import { readHeader } from '../../formats/header';
import { objectName } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import type { PlacedInstance } from '../../resolve/model';
import type { ChangeSet } from '../change-set';
import type { ClusterFindings, Finding } from '../findings';
import { restartsPods } from '../hazards';
import { type Excess, idsOf, templateOf } from '../limits';

const MOST_INSTANCES = 3;
const MOST_PERCENT = 10;

/** Restarts in later waves that no move of a pin explains, whatever their cause. */
export function unstagedRestarts({ instances, pairs }: ChangeSet): Finding[] {
  const later = new Set(instances.filter(isInLaterWave).map(({ id }) => id));
  if (later.size === 0) return [];
  const headerOf = memoize(({ text, path }: { text: string; path: string }) => readHeader(text, path));
  return pairs.flatMap(({ before, after, from, to }): Finding[] => {
    if (!from || !to || !after || !later.has(to.id) || !restartsPods(before, after)) return [];
    const [was, is] = [headerOf(from), headerOf(to)];
    // Previews follow their commits, and no wave waits for them.
    if (was?.ephemeral) return [];
    // A first release pins every wave at once, so it stages nothing.
    if (was?.release !== undefined && was.release !== is?.release) return [];
    const isUnreleased = was?.release === undefined && canonicalJson(was?.values) === canonicalJson(is?.values);
    return [
      {
        type: isUnreleased ? 'unreleased' : 'unstaged',
        needs: 'unstaged',
        id: to.id,
        kind: after.kind,
        object: objectName(after),
        message: 'would restart ahead of its wave',
        outcome: sha256Hex(canonicalJson(podOf(after)?.spec) ?? ''),
      },
    ];
  });
}

/** A few instances may restart for their own entries. `restarts` are the unapproved ones on all of `clusters`. */
export function unstagedExcesses(restarts: readonly Finding[], clusters: readonly ClusterFindings[]): Excess[] {
  return groupBy(restarts, ({ id }) => templateOf(id)).flatMap((findings): Excess[] => {
    const template = templateOf((findings[0] as Finding).id);
    const outOf = clusters
      .flatMap(({ context }) => context.instances)
      .filter((instance) => instance.template.name === template && isInLaterWave(instance)).length;
    const ids = idsOf(findings);
    const unreleased = idsOf(findings.filter(({ type }) => type === 'unreleased'));
    const isOver = ids.length > MOST_INSTANCES && ids.length * 100 > MOST_PERCENT * outOf;
    if (!isOver && unreleased.length < outOf) return [];
    const amount = `${count(ids.length, 'instance')} of ${outOf} in the later waves of "${template}"`;
    const cause = unreleased.length > 0 ? 'since no earlier release holds them back' : 'with no promotion';
    const hint =
      unreleased.length > 0
        ? `Undo the edit, run "cdk8s-fleet release ${template}", and then make the edit again.`
        : 'Make the change in the template or its defaults and release it, or make it for a few instances at a time.';
    return [{ message: `${amount} would restart at once, ${cause}: ${listSome(ids)}`, hint, findings }];
  });
}

/** A wave that follows the head is meant to get every edit. */
function isInLaterWave({ stage: { wave, rollout } }: PlacedInstance): boolean {
  return rollout.waves.some(({ name, followsHead }, index) => name === wave && index > 0 && !followsHead);
}
