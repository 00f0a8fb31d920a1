import { isMap } from '../../../core/data';
import type { Difference } from '../../../kubernetes/diff-values';
import type { KubeObject } from '../../../kubernetes/objects';
import { maskObject } from '../../../secrets/objects';
import { HIDDEN, hideSecrets } from '../../../secrets/values';
import type { PlanChange } from '../model';
import { diffLines } from './diff-lines';
import { holdsSecret, isSecretData, type Secrecy } from './secrecy';

export type Shown = Pick<PlanChange, 'path' | 'action' | 'before' | 'after' | 'diff'>;

const HASH = '<hash>';
/** Annotations that hold a digest of other objects: ours, and those that Helm charts use. */
const HASH_KEY = /^(?:cdk8s-fleet\/config-hash$|checksum\/)/;
/** Fields whose old value is worth showing even where the old secrets are unknown. */
const NEVER_SECRET = /^apiVersion$|^spec\.replicas$|[cC]ontainers\[[^\]]*\]\.(?:image$|resources\.)/;

/** A difference as a plan may show it: with no secret, old or new, no digest, and only the changed lines of a text. */
export function showDifference(difference: Difference, owner: KubeObject | undefined, secrecy: Secrecy): Shown {
  const { field, action, before, after } = difference;
  const { texts, earlier } = secrecy;
  const path = hideSecrets(difference.path, texts);
  const standIn = (text: string): Shown => ({
    path,
    action,
    before: before === undefined ? undefined : text,
    after: after === undefined ? undefined : text,
  });
  if (owner && isSecretData(owner, field)) return standIn(HIDDEN);
  if (field.at(-2) === 'annotations' && HASH_KEY.test(String(field.at(-1)))) return standIn(HASH);

  const mayBeSecret =
    earlier !== 'none' &&
    action !== 'reordered' &&
    (action === 'removed' || (earlier === 'unknown' && !NEVER_SECRET.test(path)));
  const hidesBefore = mayBeSecret || holdsSecret(after, texts) || holdsSecret(before, texts);
  if (typeof before === 'string' && typeof after === 'string' && (before.includes('\n') || after.includes('\n'))) {
    const lines = diffLines(hideSecrets(before, texts), hideSecrets(after, texts));
    const diff = hidesBefore ? lines.map((line) => (line.startsWith('-') ? `-${HIDDEN}` : line)) : lines;
    return diff.length > 0 ? { path, action, diff } : standIn(HIDDEN);
  }
  const isHidden = hidesBefore && before !== undefined && typeof before !== 'boolean';
  return { path, action, before: isHidden ? HIDDEN : masked(before, texts), after: masked(after, texts) };
}

/** A new object as a plan may show it. */
export function showObject(object: KubeObject, { texts }: Secrecy): unknown {
  return masked(maskObject(object, texts), []);
}

function masked(value: unknown, secrets: readonly string[]): unknown {
  if (typeof value === 'string') return hideSecrets(value, secrets);
  if (typeof value === 'number') return secrets.includes(String(value)) ? HIDDEN : value;
  if (Array.isArray(value)) return value.map((item) => masked(item, secrets));
  if (!isMap(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((key) => [hideSecrets(key, secrets), HASH_KEY.test(key) ? HASH : masked(value[key], secrets)]);
  return Object.fromEntries(entries);
}
