import { isMap } from '../../../core/data';
import type { Header } from '../../../formats/header';
import type { ObjectPair } from '../../../gate/pair-objects';
import { type Difference, diffValues } from '../../../kubernetes/diff-values';
import { type KubeObject, objectName } from '../../../kubernetes/objects';
import { OBJECTS_ANNOTATION, RELEASE_ANNOTATION } from '../../../resolve/releases/names';
import { maskObject } from '../../../secrets/objects';
import { HIDDEN, hideSecrets } from '../../../secrets/values';
import type { PlanChange } from '../model';
import type { ChangedFile, ChangedPair } from './changed-file';
import { hideFormer } from './former-names';
import { containsSecret, type InstanceSecrets, isSecretData, secretPaths } from './secrets';

type Shown = Pick<PlanChange, 'path' | 'action' | 'before' | 'after' | 'diff'>;

const HASH = '<hash>';
/** Annotations that hold a digest of other objects: ours, and those that Helm charts use. */
const HASH_KEY = /^(?:cdk8s-fleet\/config-hash$|checksum\/)/;
/** Fields whose old value is shown even if the old secrets are unknown. */
const NEVER_SECRET = /^apiVersion$|^spec\.replicas$|[cC]ontainers\[[^\]]*\]\.(?:image$|resources\.)/;
/** Bounds the time of a line diff, which grows with the square of the number of edits. */
const MAX_LINE_EDITS = 4000;

/** The fields that differ. If the object moves, they are shown for the id that receives it. */
export function differencesOf({ before, after, to }: ObjectPair, file: ChangedFile): Difference[] {
  if (!before || !after || to?.id !== file.id) return [];
  return diffValues(before, after, after).filter((difference) => !repeatsRelease(difference, file));
}

/** Whether an object's annotation only repeats what the headers say of the release. */
function repeatsRelease({ field, before, after }: Difference, { oldHeader, newHeader }: ChangedFile): boolean {
  const annotation = field.length === 3 && field[0] === 'metadata' ? field[2] : undefined;
  // The count repeats that objects come or go, or that the wave is pinned.
  if (annotation === OBJECTS_ANNOTATION)
    return (before !== undefined && after !== undefined) || oldHeader?.release !== newHeader?.release;
  const isAnnotation = annotation === RELEASE_ANNOTATION;
  return isAnnotation && oldHeader !== undefined && before === oldHeader.release && after === newHeader?.release;
}

/** The change of release, if any, with the wave or hold that causes it. */
export function describeRelease({ instance, oldHeader, newHeader }: ChangedFile): PlanChange[] {
  const [before, after] = [oldHeader?.release, newHeader?.release];
  if (before === after) return [];
  const action = before === undefined ? 'added' : after === undefined ? 'removed' : 'changed';
  const cause = { wave: instance?.stage.wave, held: instance?.stage.isHeld || undefined };
  return [{ kind: 'header', object: '', path: 'release', action, before, after, ...cause }];
}

/** What happens to one object, as the instance `id` sees it. The result starts with its differences, in order. */
export function describePair(
  { before, after, from, to, differences }: ChangedPair,
  id: string,
  secrets: InstanceSecrets,
): PlanChange[] {
  const subject = (after ?? before) as KubeObject;
  const { kind } = subject;
  const name = objectName(subject);
  const object = hideSecrets(after ? name : hideFormer(name, secrets.former), secrets.texts);
  if (before === undefined) {
    return [{ kind, object, path: '', action: 'added', after: masked(maskObject(subject, secrets.texts), []) }];
  }
  if (after === undefined) return [{ kind, object, path: '', action: 'removed' }];
  const changes = differences.map((it): PlanChange => ({ kind, object, ...showDifference(it, subject, secrets) }));
  if (from?.id !== to?.id)
    changes.push({
      kind,
      object,
      path: '',
      action: 'moved',
      ...(id === to?.id ? { before: from?.id } : { after: to?.id }),
    });
  return changes;
}

/** A changed expiry. If no object changes (`isAlone`), also the changed values, or that only the layout differs. */
export function describeHeader(file: ChangedFile, isAlone: boolean, secrets: InstanceSecrets): PlanChange[] {
  const { oldHeader: before, newHeader: after } = file;
  const fieldsOf = (header: Header | undefined): object => ({
    expiresAt: header?.expiresAt,
    values: isAlone ? header?.values : undefined,
  });
  const differences = before === after ? [] : diffValues(fieldsOf(before), fieldsOf(after));
  const changes = differences.map((difference): PlanChange => {
    // A value that has just been marked as secret is in the old header in clear text.
    const isNowSecret = secretPaths(difference.after).length > 0 && difference.before !== undefined;
    const safe = isNowSecret ? { ...difference, before: HIDDEN } : difference;
    return { kind: 'header', object: '', ...showDifference(safe, undefined, { ...secrets, earlier: 'none' }) };
  });
  const isLayout = isAlone && changes.length === 0 && before?.release === after?.release;
  return isLayout ? [{ kind: 'file', object: '', path: '', action: 'changed' }] : changes;
}

/** Makes a difference safe to show: no old or new secret, no digest, and only the changed lines of a text. */
function showDifference(difference: Difference, owner: KubeObject | undefined, secrets: InstanceSecrets): Shown {
  const { field, action, before, after } = difference;
  const { texts, earlier, former } = secrets;
  const path = hideSecrets(action === 'removed' ? hideFormer(difference.path, former) : difference.path, texts);
  const replacedBy = (text: string): Shown => ({
    path,
    action,
    before: before === undefined ? undefined : text,
    after: after === undefined ? undefined : text,
  });
  if (owner && isSecretData(owner, field)) return replacedBy(HIDDEN);
  if (field.at(-2) === 'annotations' && HASH_KEY.test(String(field.at(-1)))) return replacedBy(HASH);

  const mayBeSecret =
    earlier !== 'none' &&
    action !== 'reordered' &&
    (action === 'removed' || (earlier === 'unknown' && !NEVER_SECRET.test(path)));
  const hidesBefore = mayBeSecret || containsSecret(after, texts) || containsSecret(before, texts);
  if (typeof before === 'string' && typeof after === 'string' && (before.includes('\n') || after.includes('\n'))) {
    const lines = diffLines(hideSecrets(before, texts), hideSecrets(after, texts));
    const diff = hidesBefore ? lines.map((line) => (line.startsWith('-') ? `-${HIDDEN}` : line)) : lines;
    return diff.length > 0 ? { path, action, diff } : replacedBy(HIDDEN);
  }
  const isHidden = hidesBefore && before !== undefined && typeof before !== 'boolean';
  return { path, action, before: isHidden ? HIDDEN : masked(before, texts), after: masked(after, texts) };
}

function masked(value: unknown, secrets: readonly string[]): unknown {
  // A plan is JSON, whose readers would round a bigint.
  if (typeof value === 'string' || typeof value === 'bigint') return hideSecrets(String(value), secrets);
  if (typeof value === 'number') return secrets.includes(String(value)) ? HIDDEN : value;
  if (Array.isArray(value)) return value.map((item) => masked(item, secrets));
  if (!isMap(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((key) => [hideSecrets(key, secrets), HASH_KEY.test(key) ? HASH : masked(value[key], secrets)]);
  return Object.fromEntries(entries);
}

/** The lines that differ between two texts, each after `-` or `+`. */
export function diffLines(before: string, after: string): string[] {
  const { diffArrays } = require('diff') as typeof import('diff');
  const [old, now] = [before.split('\n'), after.split('\n')];
  // Leave out the common start and end, so that a diff that gives up still shows only the part that changed.
  let start = 0;
  while (start < old.length && old[start] === now[start]) start++;
  while (old.length > start && now.length > start && old.at(-1) === now.at(-1)) {
    old.pop();
    now.pop();
  }
  const [from, to] = [old.slice(start), now.slice(start)];
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  const parts = diffArrays(from, to, { maxEditLength: MAX_LINE_EDITS });
  if (parts === undefined) return [...signed('-', from), ...signed('+', to)];
  return parts.flatMap(({ added, removed, value }) => (added || removed ? signed(added ? '+' : '-', value) : []));
}
