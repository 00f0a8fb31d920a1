import type { FieldPath } from '../../../core/data';
import type { KubeObject } from '../../../kubernetes/objects';
import { camelCase } from './words';

/** Where something stands in an object. */
export interface Place {
  readonly object: Pick<KubeObject, 'apiVersion' | 'kind'>;
  /** What the object's name says of its job. May be empty. */
  readonly role: string;
  readonly path: FieldPath;
  /** The names of the list items on the way, such as a container's and a variable's. */
  readonly items: readonly string[];
}

/** What a parameter could be called. */
export interface Hint {
  readonly word: string;
  /** Of a parameter's several places, the highest rank names it. */
  readonly rank: number;
  /** Words that may go in front, to tell it from another. */
  readonly qualifiers: readonly string[];
}

const VAGUE = /^(?:name|value|enabled?|type|key|kind|mode|path|create|size|namespace)$/;
const USERS_KEYS = /^(?:labels|matchLabels|selector|annotations|data|stringData|nodeSelector)$/;

export function keysOf({ path }: Place): string[] {
  return path.filter((key) => typeof key === 'string');
}

/** Patches find their object by these fields, so no patch may be needed to get them right. */
export function isIdentity({ path }: Place): boolean {
  return path.length <= 2 && /^(?:apiVersion|kind|metadata(?:\/name|\/namespace)?)$/.test(path.join('/'));
}

export function hintAt(place: Place, word?: string, rank = 3): Hint {
  const { object, role, items } = place;
  const [, parent = '', grandparent = ''] = keysOf(place).reverse();
  const qualifiers = [items[0] ?? '', role, parent, object.kind, grandparent, `${role} ${object.kind}`];
  const [ownWord, ownRank] = word === undefined ? wordAt(place) : [word, rank];
  return { word: camelCase(ownWord), rank: ownRank, qualifiers };
}

function wordAt(place: Place): [word: string, rank: number] {
  const { object, role, path, items } = place;
  const [key = '', parent = ''] = keysOf(place).reverse();
  const item = items.at(-1) ?? '';
  if (path.length === 0) return [object.kind === 'HorizontalPodAutoscaler' ? 'autoscaling' : object.kind, 4];
  if (typeof path.at(-1) === 'number') {
    if (/^(?:hosts|hostnames|dnsNames)$/.test(key)) return ['host', 2];
    if (item !== '' && /^(?:env|args|command|containers|initContainers)$/.test(key)) return [item, 3];
    return [`${/^(?:volumes|volumeMounts|ports)$/.test(key) ? item : ''} ${key.replace(/s$/, '')}`, 1];
  }
  if (key === 'value' && typeof path.at(-2) === 'number' && item !== '') return [item, 3];
  if (parent === 'limits' || parent === 'requests') return [`${key} ${parent.slice(0, -1)}`, 2];
  if (USERS_KEYS.test(parent)) {
    const word = key.slice(key.lastIndexOf('/') + 1);
    return word === 'name' ? ['app name', 2] : [word, 3];
  }
  if (parent === 'metadata' && VAGUE.test(key)) return [`${key === 'name' ? '' : role} ${object.kind} ${key}`, 1];
  if (VAGUE.test(key)) return [`${parent === 'spec' ? object.kind : parent.replace(/s$/, '')} ${key}`, 0];
  return [key, key === 'port' || key === 'host' ? 3 : 2];
}
