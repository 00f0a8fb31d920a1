import { groupOf, type KubeObject } from '../../../kubernetes/objects';
import { isClusterScoped } from '../../../kubernetes/scope';
import type { Expression, Original } from '../model';
import { tally } from './cells';
import { CONTENT_HASH, splitAtWord } from './words';

/** What a template knows of an instance without any value. */
export interface Identity {
  readonly name: string;
  readonly namespace: string;
}

/** An instance lives where most of its objects do. */
export function identityOf({ name, objects }: Original): Identity {
  const namespaced = objects.filter((object) => !isClusterScoped(object));
  // Any other namespace would move this object. A custom kind may be cluster-scoped, so it says nothing.
  const isUnplaced = ({ apiVersion, metadata }: KubeObject): boolean =>
    !metadata.namespace && !groupOf(apiVersion).includes('.');
  if (namespaced.some(isUnplaced)) return { name, namespace: 'default' };
  const used = namespaced.flatMap(({ metadata }) => metadata.namespace || []);
  const held = namespaced.length > 0 ? undefined : objects.find(({ kind }) => kind === 'Namespace');
  return { name, namespace: tally(used).value ?? held?.metadata.name ?? 'default' };
}

/** The rule that gives the most instances their namespace: one for all, or text around the name. */
export function namespaceRule(identities: readonly Identity[]): Expression {
  const fixed = tally(identities.map(({ namespace }) => namespace));
  const patterns = identities.map(({ name, namespace }) => splitAtWord(namespace, name));
  const pattern = tally(patterns.filter((pieces) => pieces.length > 1));
  if (pattern.count < fixed.count) return { type: 'literal', value: fixed.value };
  const name = { type: 'name' } as const;
  const parts = pattern.value.flatMap((piece) => [name, piece]).slice(1);
  return pattern.value.join('') === '' && parts.length === 3
    ? name
    : { type: 'text', parts: parts.filter((part) => part !== '') };
}

/** A name without what is the instance's own, so that counterparts in other instances give the same. */
export function anonymous(text: string, { name }: Identity): string {
  return splitAtWord(text.replace(CONTENT_HASH, ''), name).join('*');
}
