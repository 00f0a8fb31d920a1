import { type FieldPath, isMap, valueAt } from '../../../core/data';
import { nodeOf } from '../../../core/schema-node';
import { isOfEarlierFormat } from '../../../formats/header';
import type { Difference } from '../../../kubernetes/diff-values';
import type { KubeObject } from '../../../kubernetes/objects';
import { markedInInput } from '../../../secrets/find-marked';
import { isSecret } from '../../../secrets/objects';
import { HIDDEN, secretTexts } from '../../../secrets/values';
import type { PlanChange } from '../model';
import type { ChangedFile, ChangedPair } from './changed-file';
import { type FormerNames, formerNames } from './former-names';

/** What must be hidden in one instance's changes. */
export interface InstanceSecrets {
  /** The secret texts that are known, longest first. */
  readonly texts: readonly string[];
  /**
   * The secrets that the baseline was rendered from, which no header records. `none`: it had none. `same`: they are
   * today's, as far as can be told. `unknown`: any old text may be one.
   */
  readonly earlier: 'none' | 'same' | 'unknown';
  readonly former: FormerNames;
}

/** A shorter secret could be in the old text by chance. */
const MIN_SECRET_LENGTH = 6;
const NO_NAMES: FormerNames = new Map();

export function secretsOf(file: ChangedFile, pairs: readonly ChangedPair[]): InstanceSecrets {
  const { instance, oldText } = file;
  const [oldValues, newValues] = [file.oldHeader?.values, file.newHeader?.values];
  const root = instance && nodeOf(instance.template.values);
  const today = root ? secretTexts(root, instance.values) : [];
  // A value that has just been marked as secret is in the old header in clear text.
  const inOldHeader = root && oldValues !== newValues ? secretTexts(root, oldValues) : [];
  const unmarked = inOldHeader.filter((text) => text !== HIDDEN && !today.includes(text));
  const texts = [...today, ...unmarked].sort((a, b) => b.length - a.length);
  const oldPaths = oldText.includes(HIDDEN) ? secretPaths(oldValues) : [];
  if (oldPaths.length === 0) return { texts, earlier: 'none', former: NO_NAMES };

  const isInOldText = (path: FieldPath): boolean => {
    const value = valueAt(instance?.values, path);
    if (typeof value !== 'string' || value.length < MIN_SECRET_LENGTH || valueAt(newValues, path) !== HIDDEN)
      return false;
    return oldText.includes(value) || oldText.includes(Buffer.from(value).toString('base64'));
  };
  const newTexts = pairs.flatMap(({ before, after, differences }) => [
    before ? undefined : after?.metadata.name,
    ...differences.map((it) => [it.after, it.action === 'added' ? it.path : undefined]),
  ]);
  const isSame = oldPaths.every(isInOldText) && !containsSecret(newTexts, texts);
  const former = isSame || staysInSecrets(file, oldPaths) ? NO_NAMES : formerNames(file, pairs, texts);
  return { texts, earlier: isSame ? 'same' : 'unknown', former };
}

/** Whether each of the values has the mark `secret`, which keeps it out of every name and key. */
function staysInSecrets({ template, oldText, oldHeader }: ChangedFile, paths: readonly FieldPath[]): boolean {
  if (template === undefined || isOfEarlierFormat(oldText)) return false;
  const marked = markedInInput(template.values, oldHeader?.values);
  return paths.every((path) => marked.some((it) => it.mark === 'secret' && String(it.path) === String(path)));
}

/** The paths of the secret values in a header. */
export function secretPaths(value: unknown, path: FieldPath = []): FieldPath[] {
  if (value === HIDDEN) return [path];
  if (!isMap(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => secretPaths(item, [...path, key]));
}

export function containsSecret(value: unknown, secrets: readonly string[]): boolean {
  return secrets.length > 0 && leavesOf(value).some((leaf) => secrets.some((secret) => leaf.includes(secret)));
}

/** The old texts that `shown` hides, so that messages can hide them too. One or two characters reveal nothing. */
export function hiddenTexts(differences: readonly Difference[], shown: readonly PlanChange[]): string[] {
  const isHidden = (change: PlanChange | undefined): boolean =>
    change?.before === HIDDEN || change?.diff?.includes(`-${HIDDEN}`) === true;
  return differences
    .flatMap(({ before }, index) => (isHidden(shown[index]) ? leavesOf(before) : []))
    .flatMap((text) => (text.length > 2 ? [text, JSON.stringify(text).slice(1, -1)] : []))
    .sort((a, b) => b.length - a.length);
}

/** The strings and numbers in a value, as text. */
function leavesOf(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

/** Whether a field is a Secret's data, or the annotation that holds a copy of it. */
export function isSecretData(object: KubeObject, field: FieldPath): boolean {
  if (!isSecret(object)) return false;
  return field[0] === 'data' || field[0] === 'stringData' || String(field[2]).endsWith('/last-applied-configuration');
}
