import { valueAt } from '../../core/data';
import type { Update } from '../engine';

const FORCE = 'kustomize.toolkit.fluxcd.io/force';

/** Flux tries the update first, and deletes the object only if the server refuses it. */
export function recreates({ object: { metadata }, isRefused, syncObject }: Update): boolean {
  const isForced = [metadata.annotations?.[FORCE], metadata.labels?.[FORCE]].some((it) => /^enabled$/i.test(`${it}`));
  return isRefused && (isForced || valueAt(syncObject, ['spec', 'force']) === true);
}
