import type { KubeObject } from '../kubernetes/objects';
import { ENGINES } from './index';
import { SHARED_FOLDER } from './layout';

/** What a cluster follows, according to its sync objects. */
export interface Followed {
  readonly root: KubeObject;
  /** The engine, the address, the revision and the folder, in words. No `split` or fleet name changes it. */
  readonly text: string;
  /** Whether the address is in the domain that is kept for examples, as in a new project. */
  readonly isPlaceholder: boolean;
}

const EXAMPLE_DOMAIN = /^\w+:\/\/(?:[^/]*[.@])?example\.com(?:[:/]|$)/;

/** The file in the folder of `host` that has the sync objects of `cluster`. */
export function syncFileOf(cluster: string, host: string = cluster): string {
  return `${SHARED_FOLDER}/${cluster === host ? 'sync' : `sync-${cluster}`}.yaml`;
}

/** `objects` are those of one sync file, in which the root comes before the other units. */
export function followedBy(objects: readonly KubeObject[]): Followed | undefined {
  for (const engine of ENGINES) {
    const root = objects.find(({ kind }) => kind === engine.syncKind);
    if (root === undefined) continue;
    const { url, revision } = engine.addressOf({ object: root, source: engine.sourceOf?.(root, objects) });
    const parts = String(engine.pathOf(root)).split('/');
    const folder = parts.filter((part) => !['', '.', SHARED_FOLDER].includes(part)).join('/');
    const text = `${engine.title} on ${url.replace(/(?:\.git)?\/*$/, '')} at ${revision}${folder && `, in ${folder}`}`;
    return { root, text, isPlaceholder: EXAMPLE_DOMAIN.test(url) };
  }
  return undefined;
}

/** Whether a cluster that runs with `before` cannot be trusted to find its own way to `after`. */
export function isMoved(before: Followed, after: Followed | undefined): boolean {
  return before.text !== after?.text && !(before.isPlaceholder && !after?.isPlaceholder);
}
