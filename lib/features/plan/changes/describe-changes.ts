import type { Header } from '../../../formats/header';
import { type Difference, diffValues } from '../../../kubernetes/diff-values';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { RELEASE_ANNOTATION } from '../../../resolve/releases/names';
import type { Stage } from '../../../resolve/rollout/model';
import { HIDDEN, hideSecrets } from '../../../secrets/values';
import type { PlanChange } from '../model';
import type { ObjectPair } from './pair-objects';
import { type Secrecy, secretPaths } from './secrecy';
import { showDifference, showObject } from './show-difference';

/** The fields that differ. Those of an object that moves belong to the id that receives it. */
export function differencesOf({ before, after, to }: ObjectPair, id: string): Difference[] {
  return before && after && to === id ? diffValues(before, after, after) : [];
}

/** Whether an object's annotation only repeats what the headers say of the release. */
export function echoesRelease({ field, before, after }: Difference, old?: Header, now?: Header): boolean {
  const isAnnotation = field.length === 3 && field[0] === 'metadata' && field[2] === RELEASE_ANNOTATION;
  return isAnnotation && old !== undefined && before === old.release && after === now?.release;
}

/** A changed release, with what decides it. */
export function describeRelease(
  old: Header | undefined,
  now: Header | undefined,
  stage: Stage | undefined,
): PlanChange[] {
  const [before, after] = [old?.release, now?.release];
  if (before === after) return [];
  const action = before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
  const cause = { wave: stage?.wave, held: stage?.isHeld || undefined };
  return [{ kind: 'header', object: '', path: 'release', action, before, after, ...cause }];
}

/** What happens to one object, as the instance `id` sees it. Its differences come first, in their order. */
export function describePair(
  { before, after, from, to, differences }: ObjectPair & { readonly differences: readonly Difference[] },
  id: string,
  secrecy: Secrecy,
): PlanChange[] {
  const subject = (after ?? before) as KubeObject;
  const { kind } = subject;
  const object = hideSecrets(objectName(subject), secrecy.texts);
  if (before === undefined) return [{ kind, object, path: '', action: 'added', after: showObject(subject, secrecy) }];
  if (after === undefined) return [{ kind, object, path: '', action: 'removed' }];
  const changes = differences.map((it): PlanChange => ({ kind, object, ...showDifference(it, subject, secrecy) }));
  if (from !== to)
    changes.push({ kind, object, path: '', action: 'moved', ...(id === to ? { before: from } : { after: to }) });
  return changes;
}

/** A changed expiry. Where no object changes, also the values, or else that only the layout differs. */
export function describeHeader(
  before: Header | undefined,
  after: Header | undefined,
  isAlone: boolean,
  { texts }: Secrecy,
): PlanChange[] {
  const fieldsOf = (header: Header | undefined): object => ({
    expiresAt: header?.expiresAt,
    values: isAlone ? header?.values : undefined,
  });
  const differences = before === after ? [] : diffValues(fieldsOf(before), fieldsOf(after));
  const changes = differences.map((difference): PlanChange => {
    // A value that has only now become secret is in the old header in clear.
    const isNowSecret = secretPaths(difference.after).length > 0 && difference.before !== undefined;
    const safe = isNowSecret ? { ...difference, before: HIDDEN } : difference;
    return { kind: 'header', object: '', ...showDifference(safe, undefined, { texts, earlier: 'none' }) };
  });
  const isLayout = isAlone && changes.length === 0 && before?.release === after?.release;
  return isLayout ? [{ kind: 'file', object: '', path: '', action: 'changed' }] : changes;
}
